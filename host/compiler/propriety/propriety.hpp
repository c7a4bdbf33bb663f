// Refuses flat priors that leave the posterior improper. Each finding is a set of infinite mass, so a search that is
// cut short by its budget refuses nothing.
#pragma once

#include <span>

#include "host/compiler/plan/layout.hpp"
#include "host/compiler/start/inits.hpp"

namespace manychain::propriety {

/// Throws InputError for a flat node that no datum depends on.
void require_observed_descendants(const graph::Graph& graph);

/// Throws InputError for flat nodes that can go to infinity while the density falls too slowly or not at all.
void require_finite_mass(const graph::Graph& graph, const plan::Plan& plan, std::span<const start::Inits> inits);

[[nodiscard]] bool has_flat_node(const graph::Graph& graph);

/// The descendants of flat nodes whose formulas are about to overflow at those values. That puts an end to a tail that
/// has none, and chains then agree on what is left.
[[nodiscard]] std::vector<std::string> near_overflow(const graph::Graph& graph, const plan::Plan& plan,
                                                     graph::Values values);

}  // namespace manychain::propriety
