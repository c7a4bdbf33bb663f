#include "host/engine/run/sampler_selection.hpp"

#include <algorithm>

namespace manychain::run {

SamplerSelection::SamplerSelection(const Job& job, const RunOptions& options, State& state)
    : job_(job), is_forced_(options.sampler == Sampler::kHamiltonian || job.has_hmc_alone()), state_(state) {
  if (job.has_hmc_alone()) state_.uses_hmc = true;
}

int SamplerSelection::period() const {
  if (is_forced_) return 0;
  int period = 1;
  while (period < 32 && period * state_.contenders[1].work < 10 * state_.contenders[0].work) period *= 2;
  return period;
}

void SamplerSelection::spend(std::int64_t sweeps, double work) {
  Contender& contender = state_.contenders[state_.uses_hmc ? 1 : 0];
  contender.sweeps += sweeps;
  contender.work = work;
  state_.work += static_cast<double>(sweeps) * work;
  if (state_.uses_hmc) state_.work_at_last_hmc = state_.work;
  constexpr double kUsualGradients = 4;
  if (job_.hmc && state_.contenders[1].sweeps == 0)
    state_.contenders[1].work = work * (kUsualGradients * job_.hmc->relative_cost + (job_.hmc->is_alone ? 0.1 : 0.7));
}

/// A chain that never moves still has an ESS of 1.
void SamplerSelection::observe(std::int64_t sweeps, double ess, bool passed) {
  Contender& contender = state_.contenders[state_.uses_hmc ? 1 : 0];
  contender.sweeps_per_draw = std::max(static_cast<double>(sweeps) / std::max(ess - 1, 0.01), 0.1);
  contender.passed = passed;
}

/// One that has not been measured is given the benefit of the doubt, but must pay for its tuning.
double SamplerSelection::work_to_reach(bool uses_hmc, double ess) const {
  constexpr double kDrawsToSettle = 15;
  const Contender& contender = state_.contenders[uses_hmc ? 1 : 0];
  if (contender.sweeps_per_draw == 0) return contender.work * ((uses_hmc ? 1.5 : 3) * ess + 100);
  return contender.work * contender.sweeps_per_draw * (ess + (contender.passed ? 0 : kDrawsToSettle));
}

void SamplerSelection::forget_stale_rival() {
  if (!job_.hmc || is_forced_) return;
  Contender& other = state_.contenders[state_.uses_hmc ? 0 : 1];
  const bool is_stale = other.sweeps_per_draw > 0 && !other.passed && !state_.has_retried_settled;
  if (is_stale && state_.uses_hmc && has_settled()) {
    state_.has_retried_settled = true;
    other.sweeps_per_draw = 0;
  } else if (is_stale && !state_.uses_hmc && job_.hmc->is_alone &&
             (has_settled() || state_.work > 4 * state_.work_at_last_hmc)) {
    state_.has_retried_settled = has_settled();
    other = {};
    spend(0, state_.contenders[0].work);
  }
}

bool SamplerSelection::should_switch(double ess) const {
  constexpr double kClearGain = 0.8;
  if (!job_.hmc) return false;
  if (is_forced_) return !state_.uses_hmc;
  return work_to_reach(!state_.uses_hmc, ess) < kClearGain * work_to_reach(state_.uses_hmc, ess);
}

}  // namespace manychain::run
