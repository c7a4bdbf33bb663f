// HMC's settings from the pooled tallies of all chains.
#pragma once

#include <span>

#include "host/engine/run/job.hpp"

namespace manychain::run {

/// The cap on a trajectory's steps until the metric has been tuned.
constexpr double kFirstMostSteps = 12;
/// In units of the metric. Leapfrog steps are unstable for a normal from 2 on.
constexpr double kLongestLeapfrogStep = 1.5;

// These take HMC's own part of the tallies and settings.

void begin_hmc_settings(const Hmc& hmc, std::span<double> settings);

/// Keeps the metric.
void restart_trajectories(const Hmc& hmc, std::span<double> settings);

/// Only the step and the length.
void retune_trajectories(const kernels::HmcLayout& layout, std::span<const double> tallies, std::span<double> settings);

struct HmcRound {
  double draws = 0;         // in all chains
  bool recentres = false;   // which changes the coordinates, so that their covariance is then only a guess
  bool is_rescued = false;  // whether other updates free the chains that trajectories cannot move
};

void retune_hmc(const Hmc& hmc, const HmcRound& round, std::span<const double> tallies, std::span<double> settings);

/// Where chains come near what the integral of a field cannot reach, trajectories move its nodes from then on. Returns
/// whether it has changed to that.
[[nodiscard]] bool stop_integrating(const Hmc& hmc, const HmcRound& round, std::span<const double> tallies,
                                    std::span<double> settings);

}  // namespace manychain::run
