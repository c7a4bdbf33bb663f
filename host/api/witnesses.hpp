#pragma once

#include <vector>

#include "host/compiler/plan/plan.hpp"

namespace manychain::api {

/// The unknowns that the verdict covers beside the monitors: those of every relation, or an even sample where it has
/// many.
[[nodiscard]] std::vector<graph::Monitor> choose_witnesses(const graph::Graph& graph, const plan::Plan& plan,
                                                           const std::vector<graph::Monitor>& monitors);

}  // namespace manychain::api
