// Moments of quantities so small or large that their squares leave the range of a double. The moments of a superchain,
// apart from its mean, are in a unit that follows from that mean, and is 1 for all ordinary values.
#pragma once

#include "host/engine/run/ensemble.hpp"

namespace manychain::run {

[[nodiscard]] double unit_of(double mean);

/// As Ensemble::moments. Where the unit is not 1, the spread within each chain comes from its kept draws.
[[nodiscard]] Moments moments_in_units(const Ensemble& chains, int first, int count);

/// One quantity of Ensemble::weighted_moments, all in that unit. The spread within each chain comes from its kept
/// draws.
[[nodiscard]] kernels::WeightedMoments weighted_moments_in_unit(const Ensemble& chains, int quantity, int places,
                                                                double unit);

/// The moments of superchains, and their means too, in a unit that is no smaller than any of their own.
[[nodiscard]] std::vector<kernels::SuperchainMoments> in_unit(std::vector<kernels::SuperchainMoments> superchains,
                                                              double unit);

}  // namespace manychain::run
