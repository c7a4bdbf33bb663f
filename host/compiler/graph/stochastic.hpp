#pragma once

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {

/// The right side of one instance of a `~` relation. Throws InputError for whatever is not supported.
[[nodiscard]] StochasticParts evaluate_law(Evaluator& evaluator, const Graph& graph, const bugs::Relation& relation,
                                           bool is_observed);

/// Gives an element's value if observed sums fix it.
using FromSums = std::function<std::optional<Scalar>(Place)>;

/// Adds the parts of one instance of a multivariate relation that defines a part of variable `id`, and returns its
/// elements. A variable that has no extents yet gets those of the node.
[[nodiscard]] std::vector<Scalar> compose(Evaluator& evaluator, Graph& graph, int id, const Multivariate& distribution,
                                          const FromSums& from_sums);

/// Likewise, for a node that is no part of any variable.
[[nodiscard]] Shaped compose_nameless(Evaluator& evaluator, const bugs::Relation& relation,
                                      const Multivariate& distribution, data::Extents extents);

/// Nothing if it is left out or infinite.
[[nodiscard]] std::optional<Scalar> evaluate_bound(Evaluator& evaluator, const Expression& expression, double open_end);

/// For an I(,) that the dialects read differently.
[[noreturn]] void refuse_interval(const bugs::Relation& relation);

}  // namespace manychain::graph
