// The threads of one process that fit populations, and the devices and memory that they share.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <set>

#include "host/api/batch/slot.hpp"
#include "host/system/thread.hpp"

namespace manychain::api::batch {

class WorkerPool {
 public:
  /// For about `count` populations, which is at least 1. It opens the device, but calls no callback of `options`.
  /// A test may give a device to take for a GPU.
  WorkerPool(std::size_t count, const RunOptions& options, run::Devices::Pointer gpu = nullptr);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  /// Stops the threads and waits for them.
  ~WorkerPool() { stop(); }

  /// Each thread calls `next` with a fresh slot until it returns false, or throws, which stops all.
  void start(std::function<bool(Slot&)> next);
  /// Ends the runs under way at their next launch.
  void stop() { is_stopped_ = true; }

  [[nodiscard]] std::size_t size() const { return threads_.size(); }
  [[nodiscard]] bool is_stopped() const { return is_stopped_; }
  [[nodiscard]] std::exception_ptr failure() const;
  void post(const std::string& message);
  [[nodiscard]] std::vector<std::string> take_messages();

 private:
  [[nodiscard]] run::Devices::Pointer shared(run::Devices::Pointer device);
  [[nodiscard]] run::Devices::Pointer optional_gpu(std::optional<int> turn);
  void work(const Slot& own);
  void reserve(std::size_t& held, std::size_t bytes);

  std::size_t count_;
  std::atomic<std::size_t> begun_ = 0;
  std::atomic<bool> is_stopped_ = false;

  std::once_flag opens_gpu_;
  run::Devices::Pointer gpu_;
  std::exception_ptr no_gpu_;

  mutable std::mutex mutex_;  // for this group
  std::condition_variable has_memory_;
  std::size_t allowed_bytes_ = 0;
  std::size_t reserved_bytes_ = 0;
  std::set<std::string> said_;
  std::vector<std::string> messages_;
  std::exception_ptr failure_;

  std::vector<Slot> slots_;
  std::function<bool(Slot&)> next_;
  std::vector<system::Thread> threads_;  // last, so that they end first
};

}  // namespace manychain::api::batch
