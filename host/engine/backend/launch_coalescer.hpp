// Turns the launches of many threads, each with a population of its own, into one.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

#include "host/engine/backend/device.hpp"

namespace manychain::backend {

/// Which launches go together depends on timing, and no result does.
class LaunchCoalescer : public std::enable_shared_from_this<LaunchCoalescer> {
 public:
  /// A launch waits for the other members until none has come for that long.
  explicit LaunchCoalescer(JointKernel kernel, std::chrono::microseconds patience = std::chrono::milliseconds(1))
      : kernel_(std::move(kernel)), patience_(patience) {}

  /// The kernel of a new member, which leaves when all copies of that are gone. All in a launch get its exception.
  [[nodiscard]] Kernel join();

 private:
  struct Request {
    kernels::Launch launch;
    bool is_done = false;
    std::exception_ptr failure = nullptr;
  };

  void submit(const kernels::Launch& launch);
  void lead(std::unique_lock<std::mutex>& lock, int team);
  void leave();

  JointKernel kernel_;
  std::chrono::microseconds patience_;
  std::mutex mutex_;  // for all that follows
  std::condition_variable has_changed_;
  std::condition_variable has_ended_;
  std::size_t members_ = 0;
  std::vector<Request*> pending_;
  bool has_leader_ = false;
};

}  // namespace manychain::backend
