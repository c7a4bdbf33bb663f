// The settings of one rung. No selection is made there: on the path from the prior, each sweep has the nodes' own
// updates and a short trajectory, and on a fitted path a trajectory alone.
#pragma once

#include <span>

#include "host/engine/run/job.hpp"

namespace manychain::run {

/// Small enough to leave any prior as it is, and large enough to keep products of it from being denormal.
constexpr double kLeastPower = 1e-200;

/// A job that is on no path has only the power 1.
void set_power(const Job& job, double power, std::span<double> settings);

/// `draws` are those of all chains in the stretch that gave the tallies.
void retune_rung(const Job& job, std::span<const double> tallies, double draws, std::span<double> settings,
                 bool may_change_coordinates = true);

/// For a rung whose tuning is over. It keeps its trajectories only if they have moved it.
void freeze_rung(const Job& job, std::span<const double> tallies, std::span<double> settings);

}  // namespace manychain::run
