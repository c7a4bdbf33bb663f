#pragma once

#include "host/compiler/graph/stochastic.hpp"

namespace manychain::graph {

/// Adds one instance of a relation with a defined distribution, for a part of variable `id`, and returns its elements.
/// Its log density is a factor of its own, and an unknown element has a level measure on the support. If it is not
/// `informed` by any datum, it is drawn forward where it can be.
[[nodiscard]] Scalars compose_defined(Evaluator& evaluator, Graph& graph, int id, const bugs::Definition& distribution,
                                      bool is_informed, const FromSums& from_sums);

/// Whether its log density leaves out the missing elements of a partly observed node, which it shows by asking `is.na`.
[[nodiscard]] bool skips_missing_elements(const bugs::Definition& distribution);

}  // namespace manychain::graph
