// Procedures that run through a table of nodes in order. This form covers any graph.
#pragma once

#include <string>
#include <vector>

#include "host/lower/columns.hpp"

namespace manychain::lower {

/// Defines `name(begin, end)`, which stores the value of each deterministic node in that stretch of `nodes`, and a
/// forward draw for each stochastic one.
void define_values(Context& context, const std::string& name, const std::vector<Vertex>& nodes);

/// Defines `name(begin, end)`, which stores the slope of each node, given those of its operands.
void define_slopes(Context& context, const std::string& name, const std::vector<Vertex>& nodes);

}  // namespace manychain::lower
