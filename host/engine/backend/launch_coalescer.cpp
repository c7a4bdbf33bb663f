#include "host/engine/backend/launch_coalescer.hpp"

#include <algorithm>

namespace manychain::backend {

Kernel LaunchCoalescer::join() {
  {
    const std::scoped_lock lock(mutex_);
    ++members_;
  }
  const std::shared_ptr<LaunchCoalescer> member(this, [kept = shared_from_this()](LaunchCoalescer*) { kept->leave(); });
  return [member](const kernels::Launch& launch) { member->submit(launch); };
}

void LaunchCoalescer::leave() {
  const std::scoped_lock lock(mutex_);
  --members_;
  has_changed_.notify_one();
}

/// Whoever finds no leader makes the launch for all.
void LaunchCoalescer::submit(const kernels::Launch& launch) {
  Request own{launch};
  std::unique_lock lock(mutex_);
  pending_.push_back(&own);
  has_changed_.notify_one();
  has_ended_.wait(lock, [&] { return own.is_done || !has_leader_; });
  if (!own.is_done) lead(lock, launch.team);
  if (own.failure) std::rethrow_exception(own.failure);
}

void LaunchCoalescer::lead(std::unique_lock<std::mutex>& lock, int team) {
  has_leader_ = true;
  while (pending_.size() < members_ && has_changed_.wait_for(lock, patience_) == std::cv_status::no_timeout) {
  }
  // Later requests are appended, so these keep their places while the lock is open.
  const auto taken = static_cast<std::size_t>(
      std::partition(pending_.begin(), pending_.end(), [&](const Request* one) { return one->launch.team == team; }) -
      pending_.begin());
  std::exception_ptr failure;
  try {
    std::vector<kernels::Launch> launches(taken);
    for (std::size_t i = 0; i < taken; ++i) launches[i] = pending_[i]->launch;
    lock.unlock();
    kernel_(launches);
  } catch (...) {
    failure = std::current_exception();
  }
  if (!lock) lock.lock();
  for (std::size_t i = 0; i < taken; ++i) {
    pending_[i]->is_done = true;
    pending_[i]->failure = failure;
  }
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(taken));
  has_leader_ = false;
  has_ended_.notify_all();
}

}  // namespace manychain::backend
