// Discrete nodes that probabilities of 0 tie together, so that none can change alone.
#pragma once

#include "host/compiler/plan/targets.hpp"

namespace manychain::plan {

/// Blocks of tied nodes, for blocked Gibbs updates. A gate, whose parents leave it one value, is no member but follows
/// them. `choices` is by vertex: how many values an enumerated node has, and 0 for any other.
[[nodiscard]] std::vector<Target> choose_ties(const Graph& graph, const std::vector<Use>& uses,
                                              const std::vector<int>& choices);

}  // namespace manychain::plan
