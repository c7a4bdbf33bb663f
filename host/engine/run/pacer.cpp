#include "host/engine/run/pacer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/engine/run/stopwatch.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

constexpr double kMostSweepsAhead = 1e9;  // which keeps an estimate within an integer

}  // namespace

Pacer::Pacer(const Job& job, const RunOptions& options, Ensemble& chains, State& state, Recorder* recorder,
             Checkpoint* checkpoint)
    : job_(job), options_(options), chains_(chains), state_(state), recorder_(recorder), checkpoint_(checkpoint) {}

void Pacer::enter_stretch(bool warming_up, bool with_log_density) {
  if (stopped_) return;
  warming_up_ = warming_up;
  with_log_density_ = with_log_density;
  if (std::exchange(state_.is_in_stretch, true)) return;
  chains_.forget();
  state_.sampling.halfway = state_.sampling.later = {};
}

void Pacer::advance_to(std::int64_t draws) { advance(chains_, draws, draws, recorder_); }

void Pacer::advance_sequel(Ensemble& saved, std::int64_t draws) {
  expected_ = 0;
  advance(saved, draws, draws, recorder_);
}

void Pacer::observe_to(std::int64_t draws, std::int64_t goal) {
  if (state_.sampling.halfway.goal != goal && draws >= goal / 2) {
    advance(chains_, goal / 2, goal, recorder_);
    if (stopped_) return;
    note_halfway(goal);
  }
  advance(chains_, draws, goal, recorder_);
}

/// Where the chains are past the middle already, an earlier look stands in for it.
void Pacer::note_halfway(std::int64_t goal) {
  Halfway& halfway = state_.sampling.halfway;
  Halfway& later = state_.sampling.later;
  const auto is_near_middle = [&](std::int64_t draws) { return 5 * draws <= 3 * goal; };  // within 60%
  const auto now = [&] {
    return Halfway{goal, chains_.draws(), chains_.draws() > 0 ? judged_moments(job_, chains_) : Moments{}};
  };
  if (is_near_middle(chains_.draws()) || halfway.draws == 0) {
    halfway = now();
    later = {};
    return;
  }
  if (later.draws > 0 && is_near_middle(later.draws)) halfway = std::exchange(later, {});
  if (later.draws == 0) later = now();
  halfway.goal = goal;
}

Stretch Pacer::stretch() const {
  if (!stopped_ && !job_.faults.empty()) {
    const std::vector<double> tallies = chains_.mean_tallies();
    for (const Fault& fault : job_.faults) {
      if (tallies[fault.tally] > 0) text::fail(fault.message, {.help = fault.help});
    }
  }
  return read_stretch(job_, chains_, state_.sampling.halfway.moments, state_.sampling.halfway.draws);
}

void Pacer::advance(Ensemble& chains, std::int64_t draws, std::int64_t goal, Recorder* recorder) {
  constexpr double kLaunchSeconds = 0.1;
  constexpr double kMemorySeconds = 2;
  constexpr double kMostGrowth = 8;
  constexpr double kLongestLaunch = 1e6;
  const bool is_sequel = &chains != &chains_;
  const std::int64_t rows = std::int64_t{chains.shape().chains} * chains.shape().rows.count();
  if (std::exchange(paced_rows_, rows) != rows) {
    sweeps_per_launch_ = 1;
    recent_seconds_ = recent_sweeps_ = 0;
  }
  while (!stopped_ && chains.draws() < draws) {
    std::int64_t sweeps = std::min(sweeps_per_launch_, draws - chains.draws());
    if (recorder != nullptr) sweeps = std::min(sweeps, recorder->sweeps_until_due(chains, is_sequel));
    Stopwatch stopwatch;
    chains.advance(static_cast<int>(sweeps), with_log_density_, sweeps_ahead(goal - chains.draws()) - sweeps);
    const double seconds = stopwatch.lap();
    sweeps_per_launch_ = static_cast<std::int64_t>(
        std::clamp(kLaunchSeconds / seconds * static_cast<double>(sweeps), 1.0,
                   std::min(kMostGrowth * static_cast<double>(sweeps_per_launch_), kLongestLaunch)));
    const double fading = std::exp(-seconds / kMemorySeconds);
    recent_seconds_ = fading * recent_seconds_ + seconds;
    recent_sweeps_ = fading * recent_sweeps_ + static_cast<double>(sweeps);
    if (recorder != nullptr) recorder->look(chains, is_sequel);
    const Progress progress{warming_up_, chains.sweeps(),
                            static_cast<double>(chains.draws()) / static_cast<double>(goal),
                            seconds_left(goal - chains.draws())};
    stopped_ = options_.on_progress && !options_.on_progress(progress);
    if (checkpoint_ == nullptr || !(stopped_ || checkpoint_->is_due())) continue;
    if (is_sequel && recorder != nullptr) recorder->note_sequel(chains);
    checkpoint_->save(state_, chains_, stopped_);
  }
}

/// Those that are sure to come and half of the likely ones, or else those of a short run.
std::int64_t Pacer::sweeps_ahead(std::int64_t in_stretch) const {
  const std::int64_t likely =
      in_stretch + static_cast<std::int64_t>(std::min(expected_.value_or(0), kMostSweepsAhead) / 2);
  if (!warming_up_) return likely;
  constexpr std::int64_t kShortWarmup = 100;
  const auto fewest_draws =
      static_cast<std::int64_t>(std::min(options_.ess / chains_.shape().chains, kMostSweepsAhead));
  return std::max(likely, std::max(in_stretch, options_.warmup.value_or(kShortWarmup) - chains_.sweeps()) +
                              options_.draws.value_or(fewest_draws));
}

std::optional<double> Pacer::seconds_left(std::int64_t in_stretch) const {
  if (!expected_) return std::nullopt;
  if (warming_up_) in_stretch = std::max(in_stretch, options_.warmup.value_or(0) - chains_.sweeps());
  return (static_cast<double>(in_stretch) + *expected_) * recent_seconds_ / recent_sweeps_;
}

}  // namespace manychain::run
