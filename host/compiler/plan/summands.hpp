// Hidden counts of which the data see only the sum, as they do of survivors and recruits.
#pragma once

#include "host/compiler/plan/targets.hpp"

namespace manychain::plan {

/// Pairs of them, in which one gains what the other loses. Alone, either can move only as far as the sum may.
/// `choices` is as for `is_hidden_count`.
[[nodiscard]] std::vector<Target> choose_summands(const Graph& graph, const std::vector<Use>& uses,
                                                  const std::vector<int>& choices);

}  // namespace manychain::plan
