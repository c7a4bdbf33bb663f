// Which nodes keep their logarithms in memory. Those stay exact when a value underflows or rounds to 1.
#pragma once

#include "host/compiler/plan/dependents.hpp"

namespace manychain::plan {

/// By form, how many logarithms follow each value: 1 for log x, and 2 for log(1 - x) too. An unknown has those that its
/// support allows. A stored node has them where it knows them better than its value does, and a reader needs them.
[[nodiscard]] std::vector<int> carried_logarithms(const Graph& graph);

}  // namespace manychain::plan
