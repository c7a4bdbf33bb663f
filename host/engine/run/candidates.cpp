#include "host/engine/run/candidates.hpp"

#include <algorithm>
#include <cmath>

#include "host/engine/run/hmc_tuning.hpp"
#include "host/engine/run/tuning.hpp"

namespace manychain::run {
namespace {

using kernels::HmcLayout;

/// Each node's own update.
class OwnUpdates final : public Candidate {
 public:
  explicit OwnUpdates(const Job& job) : job_(job) {}

  [[nodiscard]] Guess guess() const override {
    return {.sweeps_per_draw = job_.hmc && job_.hmc->frees_hidden_states ? 60.0 : 3.0};
  }
  [[nodiscard]] bool has_trajectories() const override { return false; }

  [[nodiscard]] std::vector<Rounds> rounds(std::int64_t sweeps_made, int /*chains*/) const override {
    std::vector<Rounds> all;
    if (sweeps_made < 16) all.push_back({4, 4});
    if (!job_.tunables.empty()) all.push_back({sweeps_made < 16 ? 2 : 3, std::max<std::int64_t>(8, sweeps_made / 24)});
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
    std::ranges::copy_if(job.tunables, std::back_inserter(apart_), [](const Tunable& each) { return !each.yields; });
  }

  [[nodiscard]] Guess guess() const override {
    constexpr double kUsualGradients = 4;
    return {kUsualGradients * hmc_.relative_cost + (hmc_.is_alone ? 0.1 : 0.7),
            1.5,
            3,
            hmc_.is_alone,
            is_forced_,
            hmc_.frees_hidden_states};
  }
  [[nodiscard]] bool has_trajectories() const override { return true; }

  [[nodiscard]] std::vector<Rounds> rounds(std::int64_t sweeps_made, int chains) const override {
    std::vector<Rounds> all;
    if (hmc_.is_only_update) {
      // No other update has surveyed the target, and the step, the length and the metric depend on each other.
      if (sweeps_made == 0) all.push_back({32, 4});
      all.push_back({16, std::max<std::int64_t>(chains < 64 ? 16 : 8, sweeps_made / 128)});
      return all;
    }
    if (sweeps_made == 0) all.push_back({chains < 64 ? 4 : 6, chains < 64 ? 3 : 2});
    all.push_back({chains < 64 ? 2 : 3, std::max<std::int64_t>(chains < 64 ? 6 : 3, sweeps_made / 16)});
    all.push_back({chains < 64 ? 2 : 3, std::max<std::int64_t>(chains < 64 ? 8 : 4, sweeps_made / 16), false});
    return all;
  }

  void begin(std::span<double> settings) const override { restart_trajectories(hmc_, settings.subspan(hmc_.first)); }

  void configure(const Purpose& purpose, std::span<double> settings) const override {
    constexpr int kLongPeriod = 13;  // odd, to meet all the times of the Halton sequence
    const std::span<double> own = settings.subspan(hmc_.first);
    own[HmcLayout::kMoving] = purpose.is_chosen ? 1 : 0;
    own[HmcLayout::kSurveying] = purpose.is_tuned ? 1 : 0;
    own[HmcLayout::kPeriod] = purpose.period;
    own[HmcLayout::kLongPeriod] = purpose.has_shelf && purpose.period > 0 ? kLongPeriod : 0;
    if (!purpose.is_chosen || !purpose.is_round) return;
    // A poor metric must not waste long trajectories on the first rounds.
    const auto sweeps = static_cast<double>(purpose.sweeps_made);
    own[HmcLayout::kMostSteps] = hmc_.is_only_update ? std::clamp(std::floor(sweeps * sweeps / 32), 12.0, 1000.0)
                                                     : std::clamp(std::floor(sweeps / 2), 12.0, 512.0);
    own[HmcLayout::kMostSteps] = std::min(own[HmcLayout::kMostSteps], most_steps_);
  }

  bool retune(const Tallied& stretch, std::span<double> settings) const override {
    if (settings[hmc_.first + HmcLayout::kMoving] != 0) run::retune(apart_, stretch.tallies, settings);
    const HmcRound round{stretch.draws, stretch.may_change_coordinates, stretch.has_own_updates};
    retune_hmc(hmc_, round, stretch.tallies.subspan(hmc_.first), settings.subspan(hmc_.first));
    return stop_integrating(hmc_, round, stretch.tallies.subspan(hmc_.first), settings.subspan(hmc_.first));
  }

 private:
  const Hmc& hmc_;
  bool is_forced_;
  double most_steps_;
  std::vector<Tunable> apart_;
};

}  // namespace

Candidates candidates_of(const Job& job, const RunOptions& options) {
  Candidates all;
  if (!job.has_hmc_alone()) all.push_back(std::make_unique<OwnUpdates>(job));
  if (job.hmc) {
    const bool is_forced = job.has_hmc_alone() || options.sampler == Sampler::kHamiltonian;
    // Trajectories average half of the most steps, and the rest of their sweep takes a quarter.
    constexpr double kFewestUsefulSteps = 3;
    const double most_steps =
        options.is_scripted && !is_forced ? std::floor(1.5 / job.hmc->relative_cost) : kernels::kInfinity;
    if (most_steps >= kFewestUsefulSteps)
      all.push_back(std::make_unique<Trajectories>(job, *job.hmc, is_forced, most_steps));
  }
  return all;
}

}  // namespace manychain::run
