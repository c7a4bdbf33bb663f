// Chooses among the forms of `dcat`; see kernels/distributions/categorical_rows.hpp.
#pragma once

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {

/// The law of an untruncated `dcat` with these weights, in the form that leaves least to do for each node.
[[nodiscard]] StochasticParts categorical_law(Evaluator& evaluator, const Expression& weights, bool is_observed);

/// Lets the weights of an inline `dcat` share the terms that are equal in all its instances. No instance may be added
/// to those forms afterwards.
void merge_repeated_terms(Graph& graph);

}  // namespace manychain::graph
