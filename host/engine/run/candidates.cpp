#include "host/engine/run/candidates.hpp"

#include <algorithm>
#include <cmath>

#include "host/engine/run/hmc_tuning.hpp"
#include "host/engine/run/tuning.hpp"

namespace manychain::run {
namespace {

using kernels::HmcLayout;

/// The shortest rounds in which HMC is tuned. Later ones grow with the sweeps that it has made.
struct RoundPlan {
  Rounds first;
  Rounds recentring;
  Rounds last;
  Rounds as_only_update;
};

constexpr RoundPlan kRoundsOfFewChains{{4, 3}, {2, 6}, {2, 8, false}, {16, 16}};
constexpr RoundPlan kRoundsOfManyChains{{6, 2}, {3, 3}, {3, 4, false}, {16, 8}};

/// Each node's own update.
class OwnUpdates final : public Candidate {
 public:
  explicit OwnUpdates(const Job& job) : job_(job) {}

  [[nodiscard]] Guess guess() const override {
    constexpr double kUsualSweeps = 3;
    constexpr double kSweepsWithHiddenStates = 60;
    return {.sweeps_per_draw = job_.hmc && job_.hmc->frees_hidden_states ? kSweepsWithHiddenStates : kUsualSweeps};
  }
  [[nodiscard]] bool has_trajectories() const override { return false; }

  [[nodiscard]] std::vector<Rounds> rounds(std::int64_t sweeps_made, int /*chains*/) const override {
    constexpr Rounds kFirstRounds{.count = 4, .sweeps = 4};
    constexpr std::int64_t kShortestRound = 8;
    constexpr std::int64_t kSweepsPerRoundSweep = 24;
    const bool is_new = sweeps_made < kFirstRounds.count * kFirstRounds.sweeps;
    std::vector<Rounds> all;
    if (is_new) all.push_back(kFirstRounds);
    if (!job_.tunables.empty())
      all.push_back({.count = is_new ? 2 : 3, .sweeps = std::max(kShortestRound, sweeps_made / kSweepsPerRoundSweep)});
    return all;
  }

  void begin(std::span<double> /*settings*/) const override {}
  void configure(const Purpose& /*purpose*/, std::span<double> /*settings*/) const override {}
  bool retune(const Tallied& stretch, std::span<double> settings) const override {
    run::retune(job_.tunables, stretch.tallies, settings);
    return false;
  }

 private:
  const Job& job_;
};

/// HMC, and the own updates of the nodes that it does not move.
class Trajectories final : public Candidate {
 public:
  Trajectories(const Job& job, const Hmc& hmc, bool is_forced, double most_steps)
      : hmc_(hmc), is_forced_(is_forced), most_steps_(most_steps) {
    std::ranges::copy_if(job.tunables, std::back_inserter(outside_hmc_),
                         [](const Tunable& each) { return !each.yields; });
  }

  [[nodiscard]] Guess guess() const override {
    constexpr double kUsualGradients = 4;
    constexpr double kWorkBesideAlone = 0.1;  // of the own updates that still run
    constexpr double kWorkBesideOthers = 0.7;
    return {.work = kUsualGradients * hmc_.relative_cost + (hmc_.is_alone ? kWorkBesideAlone : kWorkBesideOthers),
            .sweeps_per_draw = 1.5,
            .surveys = 3,
            .ages = hmc_.is_alone,
            .is_forced = is_forced_,
            .is_trusted = hmc_.frees_hidden_states};
  }
  [[nodiscard]] bool has_trajectories() const override { return true; }

  [[nodiscard]] std::vector<Rounds> rounds(std::int64_t sweeps_made, int chains) const override {
    const RoundPlan& plan = chains < kChainsForShortRounds ? kRoundsOfFewChains : kRoundsOfManyChains;
    const auto lengthened = [](Rounds shortest, std::int64_t sweeps) {
      shortest.sweeps = std::max(shortest.sweeps, sweeps);
      return shortest;
    };
    std::vector<Rounds> all;
    if (hmc_.is_only_update) {
      // No other update has surveyed the target, and the step, the length and the metric depend on each other.
      constexpr Rounds kFirstRoundsAlone{.count = 32, .sweeps = 4};
      constexpr std::int64_t kSweepsPerRoundSweep = 128;
      if (sweeps_made == 0) all.push_back(kFirstRoundsAlone);
      all.push_back(lengthened(plan.as_only_update, sweeps_made / kSweepsPerRoundSweep));
      return all;
    }
    constexpr std::int64_t kSweepsPerRoundSweep = 16;
    if (sweeps_made == 0) all.push_back(plan.first);
    all.push_back(lengthened(plan.recentring, sweeps_made / kSweepsPerRoundSweep));
    all.push_back(lengthened(plan.last, sweeps_made / kSweepsPerRoundSweep));
    return all;
  }

  void begin(std::span<double> settings) const override { restart_trajectories(hmc_, settings.subspan(hmc_.first)); }

  void configure(const Purpose& purpose, std::span<double> settings) const override {
    constexpr int kLongPeriod = 13;  // odd, to meet all the times of the Halton sequence
    const std::span<double> own = settings.subspan(hmc_.first);
    own[HmcLayout::kMoving] = purpose.is_chosen ? 1 : 0;
    own[HmcLayout::kSurveying] = purpose.is_tuned ? 1 : 0;
    own[HmcLayout::kPeriod] = purpose.period;
    own[HmcLayout::kLongPeriod] = purpose.has_plateau && purpose.period > 0 ? kLongPeriod : 0;
    if (!purpose.is_chosen || !purpose.is_round) return;
    own[HmcLayout::kMostSteps] = std::min(steps_allowed_after(purpose.sweeps_made), most_steps_);
  }

  bool retune(const Tallied& stretch, std::span<double> settings) const override {
    if (settings[hmc_.first + HmcLayout::kMoving] != 0) run::retune(outside_hmc_, stretch.tallies, settings);
    const HmcRound round{stretch.draws, stretch.may_change_coordinates, stretch.has_own_updates};
    retune_hmc(hmc_, round, stretch.tallies.subspan(hmc_.first), settings.subspan(hmc_.first));
    return stop_integrating(hmc_, round, stretch.tallies.subspan(hmc_.first), settings.subspan(hmc_.first));
  }

 private:
  /// A poor metric must not waste long trajectories on the first rounds.
  [[nodiscard]] double steps_allowed_after(std::int64_t sweeps_made) const {
    constexpr double kMostStepsAlone = 1000;
    constexpr double kMostStepsBesideOthers = 512;
    const auto sweeps = static_cast<double>(sweeps_made);
    return hmc_.is_only_update ? std::clamp(std::floor(sweeps * sweeps / 32), kFirstMostSteps, kMostStepsAlone)
                               : std::clamp(std::floor(sweeps / 2), kFirstMostSteps, kMostStepsBesideOthers);
  }

  const Hmc& hmc_;
  bool is_forced_;
  double most_steps_;
  std::vector<Tunable> outside_hmc_;  // the updates that run in every sweep
};

}  // namespace

Candidates candidates_of(const Job& job, const RunOptions& options) {
  Candidates all;
  if (!job.has_hmc_alone()) all.push_back(std::make_unique<OwnUpdates>(job));
  if (job.hmc) {
    const bool is_forced = job.has_hmc_alone() || options.sampler == Sampler::kHamiltonian;
    // A script's sweep may cost no more than one of the own updates. Trajectories average half of the most steps, and
    // the rest of their sweep takes a quarter.
    constexpr double kWorkOfLongestTrajectory = 1.5;
    constexpr double kFewestUsefulSteps = 3;
    const double most_steps = options.is_scripted && !is_forced
                                  ? std::floor(kWorkOfLongestTrajectory / job.hmc->relative_cost)
                                  : kernels::kInfinity;
    if (most_steps >= kFewestUsefulSteps)
      all.push_back(std::make_unique<Trajectories>(job, *job.hmc, is_forced, most_steps));
  }
  return all;
}

}  // namespace manychain::run
