#include "host/run/race.hpp"

#include <algorithm>

namespace manychain::run {

Race::Race(const Job& job, const RunOptions& options)
    : job_(job), is_forced_(options.sampler == Sampler::kHamiltonian) {}

int Race::period() const {
  if (is_forced_) return 0;
  int period = 1;
  while (period < 32 && period * contenders_[1].work < 10 * contenders_[0].work) period *= 2;
  return period;
}

void Race::spend(std::int64_t sweeps, double work) {
  Contender& contender = contenders_[flowing_ ? 1 : 0];
  contender.sweeps += sweeps;
  contender.work = work;
  work_ += static_cast<double>(sweeps) * work;
  if (flowing_) work_at_last_flow_ = work_;
  constexpr double kUsualGradients = 4;
  if (job_.flow && contenders_[1].sweeps == 0)
    contenders_[1].work = work * (kUsualGradients * job_.flow->relative_cost + (job_.flow->is_alone ? 0.1 : 0.7));
}

/// A chain that never moves still has an ESS of 1.
void Race::observe(std::int64_t sweeps, double ess, bool passed) {
  Contender& contender = contenders_[flowing_ ? 1 : 0];
  contender.sweeps_per_draw = std::max(static_cast<double>(sweeps) / std::max(ess - 1, 0.01), 0.1);
  contender.passed = passed;
}

/// One that has not been measured is given the benefit of the doubt, but must pay for its tuning.
double Race::work_to_reach(bool flowing, double ess) const {
  constexpr double kDrawsToSettle = 15;
  const Contender& contender = contenders_[flowing ? 1 : 0];
  if (contender.sweeps_per_draw == 0) return contender.work * ((flowing ? 1.5 : 3) * ess + 100);
  return contender.work * contender.sweeps_per_draw * (ess + (contender.passed ? 0 : kDrawsToSettle));
}

bool Race::should_switch(double ess) {
  constexpr double kClearGain = 0.8;
  if (!job_.flow) return false;
  if (is_forced_) return !flowing_;
  // One that was measured on chains far from the posterior gets another chance once they have moved on.
  Contender& other = contenders_[flowing_ ? 0 : 1];
  const bool is_stale = other.sweeps_per_draw > 0 && !other.passed && !has_retried_settled_;
  if (is_stale && flowing_ && has_settled()) {
    has_retried_settled_ = true;
    other.sweeps_per_draw = 0;
  } else if (is_stale && !flowing_ && job_.flow->is_alone && (has_settled() || work_ > 4 * work_at_last_flow_)) {
    has_retried_settled_ = has_settled();
    other = {};
    spend(0, contenders_[0].work);
  }
  return work_to_reach(!flowing_, ess) < kClearGain * work_to_reach(flowing_, ess);
}

}  // namespace manychain::run
