#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace manychain::system {

/// Threads that start when they are first needed and end with this object. In a forked process it starts new ones.
class ThreadPool {
 public:
  using Task = std::function<void(std::size_t)>;

  /// The calling thread counts as one.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] int size() const { return threads_; }
  /// Calls `task(0)` to `task(count - 1)`, and passes on an exception of theirs. One call runs at a time.
  void run(std::size_t count, const Task& task);

 private:
  class Workers;

  void leave_inherited_workers();

  int threads_;
  std::unique_ptr<Workers> workers_;
  int owner_;
};

}  // namespace manychain::system
