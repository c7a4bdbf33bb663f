#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "kernels/chain/launch.hpp"

namespace manychain::backend {

/// The threads that no chains need, in groups that each share the rows of some. Several threads may use it at once.
class SpareThreads {
 public:
  SpareThreads();
  SpareThreads(const SpareThreads&) = delete;
  SpareThreads& operator=(const SpareThreads&) = delete;
  ~SpareThreads();

  /// Calls `advance` with a launch that has so many helpers, the calling thread among them, or none for 1.
  void lend(int threads, kernels::Launch launch, const std::function<void(const kernels::Launch&)>& advance);

 private:
  class Group;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Group>> idle_;
};

}  // namespace manychain::backend
