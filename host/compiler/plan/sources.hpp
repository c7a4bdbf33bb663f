#pragma once

#include <optional>
#include <vector>

#include "host/compiler/plan/dependents.hpp"

namespace manychain::plan {

/// What a node's law is computed from. Both lists ascend.
struct Sources {
  std::vector<Vertex> stochastic;
  std::vector<Vertex> between;  // deterministic nodes and lists
};

/// None if that takes more than `most_edges` to find.
[[nodiscard]] std::optional<Sources> sources_of(const Graph& graph, Vertex node, std::size_t most_edges);

/// The number that a term of the node stands for, or NaN unless the data give it outright.
[[nodiscard]] double number_of(const Graph& graph, Vertex node, int position);

}  // namespace manychain::plan
