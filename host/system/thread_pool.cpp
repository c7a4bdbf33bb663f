#include "host/system/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "host/system/process.hpp"
#include "host/system/thread.hpp"

namespace manychain::system {

class ThreadPool::Workers {
 public:
  Workers() = default;
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  void run(std::size_t threads, std::size_t count, const Task& task);

 private:
  void start(std::size_t helpers);
  void help();
  void work_through(std::unique_lock<std::mutex>& lock);
  template <class Condition>
  static void await(std::unique_lock<std::mutex>& lock, std::condition_variable& signal, const Condition& condition);

  std::vector<Thread> helpers_;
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

ThreadPool::ThreadPool(int threads) : threads_(threads), workers_(std::make_unique<Workers>()), owner_(process_id()) {}

ThreadPool::~ThreadPool() { leave_inherited_workers(); }

/// A fork copies no threads, so joining them or waking them could wait for ever.
void ThreadPool::leave_inherited_workers() {
  if (owner_ == process_id()) return;
  std::ignore = workers_.release();
  owner_ = process_id();
}

void ThreadPool::run(std::size_t count, const Task& task) {
  if (count <= 1 || threads_ == 1) {
    for (std::size_t i = 0; i < count; ++i) task(i);
    return;
  }
  leave_inherited_workers();
  if (!workers_) workers_ = std::make_unique<Workers>();
  workers_->run(threads_, count, task);
}

/// The next launch often comes sooner than a sleeping thread would wake, so it first looks for a moment.
template <class Condition>
void ThreadPool::Workers::await(std::unique_lock<std::mutex>& lock, std::condition_variable& signal,
                                const Condition& condition) {
  constexpr std::chrono::microseconds kMoment(100);
  lock.unlock();
  const auto end = std::chrono::steady_clock::now() + kMoment;
  while (!condition() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
  lock.lock();
  signal.wait(lock, condition);
}

ThreadPool::Workers::~Workers() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  has_work_.notify_all();
  helpers_.clear();
}

void ThreadPool::Workers::run(std::size_t threads, std::size_t count, const Task& task) {
  const std::scoped_lock one_run(one_run_);
  start(std::min(threads, count) - 1);
  std::unique_lock lock(mutex_);
  task_ = &task;
  next_ = 0;
  unfinished_ = count;
  unclaimed_ = count;
  has_work_.notify_all();
  work_through(lock);
  await(lock, is_done_, [&] { return unfinished_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::Workers::start(std::size_t helpers) {
  helpers_.reserve(helpers);
  try {
    while (helpers_.size() < helpers) helpers_.emplace_back([this] { help(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads give the same result
  }
}

void ThreadPool::Workers::help() {
  std::unique_lock lock(mutex_);
  while (!is_ending_) {
    await(lock, has_work_, [&] { return unclaimed_ > 0 || is_ending_; });
    work_through(lock);
  }
}

void ThreadPool::Workers::work_through(std::unique_lock<std::mutex>& lock) {
  while (unclaimed_ > 0) {
    --unclaimed_;
    const std::size_t claimed = next_++;
    std::exception_ptr failure;
    lock.unlock();
    try {
      (*task_)(claimed);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) failure_ = failure;
    if (--unfinished_ == 0) is_done_.notify_one();
  }
}

}  // namespace manychain::system
