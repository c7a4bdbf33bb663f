#include "host/engine/tempering/ladder.hpp"

#include <algorithm>
#include <cmath>

#include "host/engine/run/partition.hpp"
#include "host/engine/run/policy.hpp"
#include "host/engine/run/tuning.hpp"
#include "host/engine/tempering/particles.hpp"
#include "host/engine/tempering/rung_tuning.hpp"

namespace manychain::run {
namespace {

using kernels::RungLayout;

struct TunedRung {
  double power = 0;
  std::vector<double> settings;
  std::vector<std::vector<double>> values;  // by chain
};

class LadderTuner {
 public:
  LadderTuner(const Job& job, const RunContext& context) : job_(job), side_(job, context, SideChains::Use::kLadder) {}

  /// Returns whether the particles have arrived. The rungs are then their stages.
  bool explore() {
    constexpr int kParticles = 256;
    constexpr int kGroups = 4;
    Particles particles(job_, side_, initial_settings(job_));
    const bool has_arrived = particles.anneal(kParticles, kGroups, false, [&] {
      const Ensemble& chains = side_.chains();
      rungs_.push_back({particles.powers().back(), particles.settings(), chains.values(chains.spread(kExplorers))});
    });
    if (!has_arrived) return false;
    modes_ = particles.find_modes();
    std::ranges::reverse(rungs_);
    ends_in_prior_ = particles.has_exact_start();
    // Each stage has kept the same share of the ESS, at which about a third of the swaps are refused.
    return place(std::vector(rungs_.size() - 1, 1.0 / 3));
  }

  /// Returns whether the ladder is still short enough.
  bool refine(std::int64_t sweeps) {
    load();
    tune(sweeps / 4);
    tune(sweeps / 4);
    tune(sweeps / 2);
    if (side_.is_stopped()) return false;
    unload();
    std::vector<double> rejections(rungs_.size() - 1);
    for (int i = 0; i < std::ssize(rejections); ++i)
      rejections[i] = of_rung(i)[job_.rung.first + RungLayout::kSwapRejections];
    return place(rejections);
  }

  void freeze(std::int64_t sweeps) {
    load();
    for (const bool may_change_coordinates : {true, true, false}) tune(sweeps / 4, may_change_coordinates);
    tallies_ = side_.advance(settings(), sweeps / 4);
    for (int i = 0; i < std::ssize(rungs_); ++i) freeze_rung(job_, of_rung(i), rungs_[i].settings);
  }

  [[nodiscard]] bool shows_trips(std::int64_t most_sweeps) {
    constexpr std::int64_t kStretch = 64;
    double trips = 0;
    for (std::int64_t sweeps = 0; sweeps < most_sweeps && trips < kExplorers && !side_.is_stopped(); sweeps += kStretch)
      trips += side_.advance(settings(), kStretch)[job_.rung.first + RungLayout::kRoundTrips] * kExplorers * kStretch;
    return trips >= kExplorers;
  }

  [[nodiscard]] Ladder result() const {
    return {count(), ends_in_prior_, settings(), side_.chains().values(counting(0, kExplorers)), modes_};
  }

 private:
  [[nodiscard]] int count() const { return static_cast<int>(rungs_.size()) + (ends_in_prior_ ? 1 : 0); }

  [[nodiscard]] std::span<const double> of_rung(std::size_t rung) const {
    return std::span(tallies_).subspan(rung * job_.rows.tallies, job_.rows.tallies);
  }

  /// Spaces the rungs evenly in the cumulative barrier, which is the summed rejection rate (Syed and others 2022). The
  /// ends stay, and each new rung takes the tuning and values of the nearest old one.
  bool place(const std::vector<double>& rejections) {
    constexpr double kWantedRate = 0.4;
    constexpr double kMostRungs = 250;
    constexpr double kMostRows = 1 << 22;
    constexpr double kHighestRate = 0.7;
    constexpr double kLeastRate = 1e-6;  // which keeps the barriers rising
    constexpr double kFirstPowerRatio = 10;
    if (rejections.empty()) return true;
    std::vector<double> barriers{0};
    for (const double rate : rejections) barriers.push_back(barriers.back() + std::fmax(rate, kLeastRate));
    const double gaps =
        std::min({std::ceil(barriers.back() / kWantedRate), kMostRungs, std::floor(kMostRows / job_.rows.count())});
    if (barriers.back() > kHighestRate * gaps) return false;
    std::vector<TunedRung> placed{rungs_.front()};
    for (int i = 1; i < gaps; ++i) {
      const double wanted = barriers.back() * i / gaps;
      const auto hotter = std::ranges::upper_bound(barriers, wanted) - barriers.begin();
      const double share = (wanted - barriers[hotter - 1]) / (barriers[hotter] - barriers[hotter - 1]);
      const double colder_power = rungs_[hotter - 1].power;
      // Nothing is known of where the likelihood begins to matter, except that the particles' first step was short.
      const double hotter_power =
          rungs_[hotter].power == kLeastPower ? colder_power / kFirstPowerRatio : rungs_[hotter].power;
      TunedRung& rung = placed.emplace_back(rungs_[share < 0.5 ? hotter - 1 : hotter]);
      rung.power = std::max(colder_power * std::pow(hotter_power / colder_power, share), kLeastPower);
      set_power(job_, rung.power, rung.settings);
    }
    placed.push_back(rungs_.back());
    rungs_ = std::move(placed);
    return true;
  }

  [[nodiscard]] std::vector<double> settings() const {
    std::vector<double> all;
    for (const TunedRung& rung : rungs_) all.insert(all.end(), rung.settings.begin(), rung.settings.end());
    all.resize(static_cast<std::size_t>(count()) * job_.rows.tallies);
    all[job_.rung.first + RungLayout::kRungs] = count();
    return all;
  }

  void load() {
    std::vector<std::vector<double>> starts(kExplorers);
    for (int chain = 0; chain < kExplorers; ++chain) {
      for (const TunedRung& rung : rungs_) {
        starts[chain].insert(starts[chain].end(), rung.values[chain].begin(), rung.values[chain].end());
        starts[chain].end()[RungLayout::kHasBeenHot - RungLayout::kRows] = 0;  // no round trip has begun
      }
    }
    side_.reshape(with_rungs(job_, count()), kExplorers, kExplorers, std::move(starts));
  }

  void unload() {
    const std::vector<std::vector<double>> all = side_.chains().values(counting(0, kExplorers));
    for (std::ptrdiff_t i = 0; i < std::ssize(rungs_); ++i) {
      for (int chain = 0; chain < kExplorers; ++chain)
        std::copy_n(all[chain].begin() + i * job_.rows.values, job_.rows.values, rungs_[i].values[chain].begin());
    }
  }

  void tune(std::int64_t sweeps, bool may_change_coordinates = true) {
    tallies_ = side_.advance(settings(), sweeps);
    for (std::size_t i = 0; i < rungs_.size() && !side_.is_stopped(); ++i)
      retune_rung(job_, of_rung(i), static_cast<double>(sweeps * kExplorers), rungs_[i].settings,
                  may_change_coordinates);
  }

  const Job& job_;
  SideChains side_;
  std::vector<TunedRung> rungs_;  // from the cold one, without that which draws from the prior
  bool ends_in_prior_ = false;
  ModesState modes_;
  std::vector<double> tallies_;  // of the latest stretch
};

}  // namespace

Job with_rungs(Job job, int rungs) {
  job.rungs = rungs;
  job.rows.values *= rungs;
  job.rows.tallies *= rungs;
  job.cost *= rungs;
  job.starts = [rungs, cold = std::move(job.starts)](int count, std::uint64_t seed) {
    std::vector<std::vector<double>> starts = cold(count, seed);
    for (std::vector<double>& start : starts) {
      const std::vector<double> one = start;
      for (int rung = 1; rung < rungs; ++rung) start.insert(start.end(), one.begin(), one.end());
    }
    return starts;
  };
  return job;
}

std::optional<Ladder> tune_ladder(const Job& job, const RunContext& context, std::int64_t sweeps_for_trips) {
  constexpr std::int64_t kFirstRound = 16;
  constexpr std::int64_t kLastRound = 64;
  LadderTuner tuner(job, context);
  if (!tuner.explore()) return std::nullopt;
  for (std::int64_t sweeps = kFirstRound; sweeps <= kLastRound; sweeps *= 2) {
    if (!tuner.refine(sweeps)) return std::nullopt;
  }
  tuner.freeze(kLastRound);
  if ((sweeps_for_trips > 0 && !tuner.shows_trips(sweeps_for_trips)) || context.pacer.is_stopped()) return std::nullopt;
  return tuner.result();
}

Tempering describe_ladder(const Job& job, const Ensemble& chains, std::span<const double> settings) {
  const std::vector<double> tallies = chains.mean_tallies();
  const double sweeps = static_cast<double>(chains.draws()) * chains.shape().chains;
  Tempering ladder{{}, {}, std::llround(tallies[job.rung.first + RungLayout::kRoundTrips] * sweeps)};
  for (int rung = job.rungs - 1; rung >= 0; --rung) {
    const int first = rung * (job.rows.tallies / job.rungs) + job.rung.first;
    ladder.powers.push_back(settings[first + RungLayout::kPower]);
    if (rung < job.rungs - 1) ladder.rejection_rates.push_back(tallies[first + RungLayout::kSwapRejections]);
  }
  return ladder;
}

}  // namespace manychain::run
