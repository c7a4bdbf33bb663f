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

/// Whether the chains whose mean log density lies far from the others' have all come back. A chain does so from the
/// heavy tail of a log density, as beside a pole, and not from another mode.
[[nodiscard]] bool have_strays_returned(const Job& job, const Ensemble& chains);

/// For a run that has a stray chain: the monitors in which it differs most.
[[nodiscard]] std::string describe_strays(const Job& job, const Ensemble& chains);

}  // namespace manychain::run
