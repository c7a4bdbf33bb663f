// The second pass over a block: each instance is evaluated, parents first, and becomes constants or vertices.
#pragma once

#include "host/compiler/graph/graph.hpp"
#include "host/compiler/graph/sums.hpp"
#include "host/compiler/graph/unroll.hpp"

namespace manychain::graph {

/// Fills the variables, forms and vertices of `graph`. Throws InputError for a fault in an expression, or a cycle.
/// It returns the observed sums, which have no effect on the graph until it is bound again with their eliminations.
std::vector<ObservedSum> bind(Unrolled unrolled, Graph& graph, const std::vector<Elimination>& eliminations = {});

}  // namespace manychain::graph
