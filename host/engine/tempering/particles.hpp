// Sequential Monte Carlo along a path (Del Moral, Doucet and Jasra 2006). Particles are resampled only within their
// group, so the groups are independent but for the tuning that they share, and their spread gives every error.
#pragma once

#include <functional>

#include "host/engine/tempering/side_chains.hpp"

namespace manychain::run {

/// A mean over the groups, each weighted by its estimate of the evidence.
struct GroupMean {
  double mean = 0;
  double mcse = 0;
};

/// It refers to the job, which must be on a path and have one rung.
class Particles {
 public:
  static constexpr int kGroups = 32;

  /// Each pass begins from these settings.
  Particles(const Job& job, SideChains& side, std::vector<double> settings)
      : job_(job), side_(side), first_settings_(std::move(settings)) {}

  /// Takes so many particles to a power of 1, and returns whether they have got there. Where too few draws from the
  /// reference are possible, they come from Markov chains at the least power, unless the pass `needs_evidence`.
  /// `visit` sees the end of each stage.
  bool anneal(int count, int groups, bool needs_evidence, const std::function<void()>& visit = nullptr);
  /// How many the next pass should have, if the last had too few by that factor. None if the limits of work and memory
  /// allow hardly more.
  [[nodiscard]] std::optional<int> more_particles(double shortfall, double ess) const;
  /// Where the particles lie, once they have arrived, for jumps between those places. It is empty if they are one mode.
  [[nodiscard]] ModesState find_modes();
  /// Makes a stretch at the present power, and tunes on it.
  void tune(std::int64_t sweeps);

  [[nodiscard]] const std::vector<double>& powers() const { return powers_; }
  [[nodiscard]] const std::vector<double>& settings() const { return settings_; }
  /// Of each particle in this pass.
  [[nodiscard]] std::int64_t sweeps() const { return side_.chains().sweeps() - first_sweep_; }
  /// Of all particles in this pass, in the units of Job::cost.
  [[nodiscard]] double work() const { return work_ * side_.chains().shape().chains; }
  /// The factor by which too few of the reference's draws were possible.
  [[nodiscard]] double shortfall_of_survivors() const;
  [[nodiscard]] bool has_exact_start() const { return has_exact_start_; }

  /// The logarithm of the mean of the groups' estimates, with its error.
  [[nodiscard]] GroupMean log_evidence() const;
  /// The ESS of the groups' weights.
  [[nodiscard]] double effective_groups() const;
  /// The factor by which there are too few particles for the groups to have similar weights.
  [[nodiscard]] double shortfall_of_weights() const;
  [[nodiscard]] GroupMean weigh(std::span<const kernels::SuperchainMoments> groups) const;

 private:
  [[nodiscard]] bool start(int count, int groups, bool needs_evidence);
  void draw_from_reference(int count, int groups);
  [[nodiscard]] double uniform_for(int group) const;
  [[nodiscard]] double next_power() const;
  void resample(double step);
  void move(double wanted, std::int64_t most_sweeps);
  void read_log_ratios();
  [[nodiscard]] std::vector<double> weights_of_groups() const;

  const Job& job_;
  SideChains& side_;
  std::vector<double> first_settings_;
  std::vector<double> settings_;
  std::vector<double> powers_;
  std::vector<double> log_ratios_;     // by particle; -infinity for one that is impossible
  std::vector<double> log_evidences_;  // by group
  std::int64_t first_sweep_ = 0;
  double work_ = 0;     // of one particle
  double support_ = 0;  // the share of the reference's draws that are possible
  bool has_exact_start_ = false;
};

}  // namespace manychain::run
