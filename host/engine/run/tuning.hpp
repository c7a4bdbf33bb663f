// Proposal sizes from the pooled tallies of all chains.
#pragma once

#include <span>
#include <vector>

#include "host/engine/run/job.hpp"

namespace manychain::run {

[[nodiscard]] std::vector<double> initial_settings(const Job& job);

/// One step towards the best settings, given each tally's mean per sweep under the present ones.
void retune(const std::vector<Tunable>& tunables, std::span<const double> tallies, std::span<double> settings);

}  // namespace manychain::run
