#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace manychain::backend {

/// Threads that start when they are first needed and end with this object, so that a later fork is safe.
class ThreadPool {
 public:
  using Task = std::function<void(std::size_t)>;

  /// The calling thread counts as one.
  explicit ThreadPool(int threads) : threads_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] int size() const { return threads_; }
  /// Calls `task(0)` to `task(count - 1)`, and passes on an exception of theirs. One call runs at a time.
  void run(std::size_t count, const Task& task);

 private:
  void hire(std::size_t helpers);
  void help();
  void work_through(std::unique_lock<std::mutex>& lock);
  template <class Condition>
  static void await(std::unique_lock<std::mutex>& lock, std::condition_variable& signal, const Condition& condition);

  int threads_;
  std::vector<std::thread> helpers_;
  std::mutex one_run_;
  std::mutex mutex_;  // for changes to all that follows
  std::condition_variable has_work_;
  std::condition_variable is_done_;
  const Task* task_ = nullptr;
  std::size_t next_ = 0;
  std::atomic<std::size_t> unclaimed_ = 0;
  std::atomic<std::size_t> unfinished_ = 0;
  std::atomic<bool> is_ending_ = false;
  std::exception_ptr failure_;
};

}  // namespace manychain::backend
