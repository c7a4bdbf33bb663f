#pragma once

#include "host/graph/evaluator.hpp"

namespace manychain::graph {

/// The right side of one instance of a `~` relation. Throws InputError for whatever is not supported.
[[nodiscard]] StochasticParts evaluate_law(Evaluator& evaluator, const Graph& graph, const bugs::Relation& relation);

}  // namespace manychain::graph
