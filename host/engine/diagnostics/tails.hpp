// How well the chains have mixed in the tails, which the ESS of a mean does not show.
#pragma once

#include "host/engine/run/ensemble.hpp"

namespace manychain::run {

/// For each monitor, the lesser ESS of the shares of kept draws beyond its quantiles at `share` and 1 - `share`. It is
/// infinite for a value that has no such tails, and where the thinned sample is too small to show an ESS of `wanted`
/// but has a quarter of its size.
[[nodiscard]] std::vector<double> tail_ess(const Job& job, const Ensemble& chains, double share, double wanted);

/// The monitors whose printed outer quantiles have less than that ESS.
[[nodiscard]] std::vector<std::string> find_unmixed_tails(const Job& job, const Ensemble& chains, double ess);

}  // namespace manychain::run
