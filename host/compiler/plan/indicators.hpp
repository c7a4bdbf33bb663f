// Which continuous unknowns an indicator switches on and off.
#pragma once

#include <map>
#include <vector>

#include "host/compiler/plan/dependents.hpp"

namespace manychain::plan {

struct Coefficient {
  Vertex node = graph::kNone;
  /// Whether all its children read it through a product with the indicator, or a choice by it. Otherwise the indicator
  /// only chooses its prior.
  bool is_masked = false;
};

/// By indicator, which is an enumerated node with few values. `choices` is as for `choose_ties`.
[[nodiscard]] std::map<Vertex, std::vector<Coefficient>> find_coefficients(const Graph& graph,
                                                                           const std::vector<Use>& uses,
                                                                           const std::vector<int>& choices);

}  // namespace manychain::plan
