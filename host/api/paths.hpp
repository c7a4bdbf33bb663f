// What tempering and the evidence ask of a BUGS model.
#pragma once

#include "host/api/compiled.hpp"

namespace manychain::api {

/// Whether the model has that path to its posterior.
[[nodiscard]] bool has_path(const graph::Graph& graph, const Compiled& compiled, kernels::Path path);

/// Throws InputError if it lacks what the options' method or the evidence needs.
void check_paths(const graph::Graph& graph, const Compiled& compiled, const RunOptions& options);

/// Adds what a reader of the evidence must know: which data it is of, and why it may say little. `states` are value
/// rows at the posterior, if there are any.
void qualify_evidence(const graph::Graph& graph, const Compiled& compiled,
                      const std::vector<std::vector<double>>& states, Summary& summary);

}  // namespace manychain::api
