// Whether the chains have mixed in the tails, where the neck of a funnel lies.
#pragma once

#include "host/engine/run/ensemble.hpp"

namespace manychain::run {

/// The names of the monitors for which the share of kept draws beyond the 2.5% or the 97.5% quantile has an effective
/// sample size below `ess`, or below a quarter of the kept draws if that is less.
[[nodiscard]] std::vector<std::string> find_unmixed_tails(const Job& job, const Ensemble& chains, double ess);

}  // namespace manychain::run
