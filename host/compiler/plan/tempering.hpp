// What a model allows of the paths that lead to its posterior.
#pragma once

#include "host/compiler/plan/plan.hpp"

namespace manychain::plan {

/// Whether its factors take the power on the path from the prior. The terms of a prior are observed nodes too.
[[nodiscard]] bool is_likelihood(const graph::Form& form);

/// A sampled unknown whose prior has no finite mass, or kNone.
[[nodiscard]] Vertex find_flat_prior(const Graph& graph, const Plan& plan);

/// One that cannot be drawn from its prior, or kNone.
[[nodiscard]] Vertex find_undrawable(const Graph& graph, const Plan& plan);

/// Where the likelihood can be tempered with its discrete states summed out, the unknowns that remain, and otherwise
/// none. Given its states, a mixture's likelihood makes the tempered chains change abruptly at one power, which few
/// would get past.
[[nodiscard]] std::vector<Vertex> find_unsummed(const Graph& graph, const Plan& plan);

}  // namespace manychain::plan
