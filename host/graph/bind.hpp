// The second pass over a block: each instance is evaluated, parents first, and becomes constants or vertices.
#pragma once

#include "host/graph/graph.hpp"
#include "host/graph/unroll.hpp"

namespace manychain::graph {

/// Fills the variables, forms and vertices of `graph`. Throws InputError for a fault in an expression, or a cycle.
void bind(Unrolled unrolled, Graph& graph);

}  // namespace manychain::graph
