// Faults of a run that its monitors need not show. Each function gives a sentence for each that it finds.
#pragma once

#include "host/engine/run/ensemble.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// Sets the summary's counts by relation, from the mean tallies. An unknown whose draw fails stays where it is, and so
/// could pass for a constant. A forward draw that fails matters only if `has_lost_monitor`.
[[nodiscard]] std::vector<std::string> count_by_relation(const Job& job, std::span<const double> tallies,
                                                         bool has_lost_monitor, Summary& summary);

/// These look at where some chains are now.
[[nodiscard]] std::vector<std::string> find_far_truncations(const Job& job, const Ensemble& chains);
[[nodiscard]] std::vector<std::string> find_overflows(const Job& job, const Ensemble& chains);
[[nodiscard]] std::vector<std::string> find_passed_limits(const Job& job, const Ensemble& chains);

}  // namespace manychain::run
