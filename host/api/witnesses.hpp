#pragma once

#include <vector>

#include "host/compiler/plan/plan.hpp"
#include "host/compiler/start/exchangeable.hpp"

namespace manychain::api {

/// Whether the node has no unknown parent.
[[nodiscard]] bool has_fixed_prior(const graph::Graph& graph, graph::Vertex node);

/// The unknowns that the verdict covers beside the monitors: those of every relation, or an even sample where it has
/// many.
[[nodiscard]] std::vector<graph::Monitor> choose_witnesses(const graph::Graph& graph, const plan::Plan& plan,
                                                           const std::vector<graph::Monitor>& monitors,
                                                           const start::Exchangeable& exchangeable);

}  // namespace manychain::api
