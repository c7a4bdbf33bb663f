// The log density of counts so large that the terms of the usual formula cancel to round-off.
#pragma once

#include "host/compiler/graph/graph.hpp"

namespace manychain::lower {

/// The sum of the huge counts of all instances. For unknown counts, the huge numbers among their parameters stand in.
[[nodiscard]] double total_of_huge_counts(const graph::Form& form);

[[nodiscard]] ir::Value log_density_at_any_count(const catalog::Law<catalog::Symbolic>& law, const ir::Value& x);

}  // namespace manychain::lower
