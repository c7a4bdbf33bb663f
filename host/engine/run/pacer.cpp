#include "host/engine/run/pacer.hpp"

#include <algorithm>
#include <utility>

#include "host/engine/diagnostics/units.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/text/source.hpp"

namespace manychain::run {

Pacer::Pacer(const Job& job, const RunOptions& options, Ensemble& chains, State& state, Recorder* recorder,
             Checkpoint* checkpoint)
    : job_(job),
      options_(options),
      chains_(chains),
      state_(state),
      recorder_(recorder),
      checkpoint_(checkpoint),
      resumes_(chains.draws() > 0) {}

void Pacer::enter_stretch(bool warming_up, bool with_log_density) {
  if (stopped_) return;
  warming_up_ = warming_up;
  with_log_density_ = with_log_density;
  if (std::exchange(resumes_, false)) return;
  chains_.forget();
  state_.sampling.halfway = {};
}

void Pacer::enter_sampling(std::int64_t planned_draws) {
  constexpr std::int64_t kDrawsForTallies = 16;
  enter_stretch(false, false);
  if (checkpoint_ != nullptr && checkpoint_->has_draws_to_carry()) {
    advance_to(kDrawsForTallies);
    checkpoint_->carry_draws_over(state_.sampling, chains_);
  }
  if (state_.sampling.goal == 0 && recorder_ != nullptr) recorder_->begin_sampling(chains_, planned_draws);
  state_.sampling.set_first_goal(options_, planned_draws, chains_.draws());
}

void Pacer::advance_to(std::int64_t draws) { advance(draws, draws); }

Stretch Pacer::observe_to(std::int64_t draws) {
  Halfway& halfway = state_.sampling.halfway;
  if (halfway.goal != draws) {
    advance(draws / 2, draws);
    halfway = {draws, chains_.draws(), chains_.draws() > 0 ? judged_moments() : Moments{}};
  }
  advance(draws, draws);
  if (!stopped_) raise_faults();
  return {.earlier = halfway.moments,
          .earlier_draws = halfway.draws,
          .whole = judged_moments(),
          .draws = chains_.draws(),
          .log_densities = chains_.chain_means(job_.rows.watched - 1)};
}

void Pacer::finish() {
  if (checkpoint_ != nullptr && !stopped_) checkpoint_->offer(state_, chains_, true);
}

void Pacer::advance(std::int64_t draws, std::int64_t goal) {
  constexpr double kLaunchSeconds = 0.1;
  while (!stopped_ && chains_.draws() < draws) {
    std::int64_t sweeps = std::min(sweeps_per_launch_, draws - chains_.draws());
    if (recorder_ != nullptr) sweeps = std::min(sweeps, recorder_->sweeps_until_due(chains_));
    Stopwatch stopwatch;
    chains_.advance(static_cast<int>(sweeps), with_log_density_, sweeps_ahead(goal) - sweeps);
    const double fitting = kLaunchSeconds / stopwatch.lap() * static_cast<double>(sweeps);
    sweeps_per_launch_ = static_cast<std::int64_t>(
        std::clamp(fitting, 1.0, std::min(8.0 * static_cast<double>(sweeps_per_launch_), 1e6)));
    if (recorder_ != nullptr) recorder_->look(chains_);
    const Progress progress{warming_up_, chains_.sweeps(),
                            static_cast<double>(chains_.draws()) / static_cast<double>(goal)};
    stopped_ = options_.on_progress && !options_.on_progress(progress);
    if (checkpoint_ != nullptr) checkpoint_->offer(state_, chains_, stopped_);
  }
}

/// Those that are sure to come.
std::int64_t Pacer::sweeps_ahead(std::int64_t goal) const {
  const std::int64_t in_stretch = goal - chains_.draws();
  if (!warming_up_) return in_stretch;
  return std::max(in_stretch, options_.warmup.value_or(0) - chains_.sweeps()) + options_.draws.value_or(0);
}

/// Those of the monitors and the log density, without the predictions and likelihoods between them.
Moments Pacer::judged_moments() const {
  const auto monitors = static_cast<int>(job_.names.size());
  if (monitors + 1 == job_.rows.watched) return moments_in_units(chains_, 0, job_.rows.watched);
  Moments moments = moments_in_units(chains_, 0, monitors);
  moments.push_back(moments_in_units(chains_, job_.rows.watched - 1, 1)[0]);
  return moments;
}

void Pacer::raise_faults() const {
  if (job_.faults.empty()) return;
  const std::vector<double> tallies = chains_.mean_tallies();
  for (const Fault& fault : job_.faults) {
    if (tallies[fault.tally] > 0) text::fail(fault.message, {.help = fault.help});
  }
}

}  // namespace manychain::run
