#pragma once

#include "host/compiler/plan/sources.hpp"

namespace manychain::plan {

/// Whether the node is a Bernoulli whose probability is a truth value, however many its sources and their values are.
[[nodiscard]] bool is_certain_given(const Graph& graph, Vertex node, const Sources& sources);

}  // namespace manychain::plan
