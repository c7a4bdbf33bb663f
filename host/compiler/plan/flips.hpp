// Add, delete and swap moves for spike-and-slab indicators. Their own updates hardly ever change them, since a vague
// slab proposes no coefficient that fits the data.
#pragma once

#include "host/compiler/plan/targets.hpp"

namespace manychain::plan {

/// Each has one indicator or two that can stand in for each other, then their coefficients, and then any intercepts.
/// `choices` is as for `choose_ties`.
[[nodiscard]] std::vector<Target> choose_flips(const Graph& graph, const std::vector<Use>& uses,
                                               const std::vector<int>& choices, Dependents& dependents);

}  // namespace manychain::plan
