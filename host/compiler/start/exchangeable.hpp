// Unknowns whose order makes no difference to the model.
#pragma once

#include "host/compiler/plan/dependents.hpp"

namespace manychain::start {

using Exchangeable = std::vector<std::vector<graph::Vertex>>;

/// Sets of unknowns that have one prior, that only `sort` reads, and that no monitor shows. Each of their orders is a
/// copy of the same mode, and chains that are in different ones spoil each other's tuning.
[[nodiscard]] Exchangeable find_exchangeable(const graph::Graph& graph, std::span<const plan::Use> uses,
                                             std::span<const graph::Monitor> monitors);

}  // namespace manychain::start
