#pragma once

#include <span>
#include <vector>

#include "host/compiler/marginalise/expressions.hpp"

namespace manychain::marginalise {

/// Some hidden nodes that share factors, directly or through stored nodes. Each list ascends.
struct Component {
  std::vector<Vertex> hidden;
  std::vector<Vertex> stored;   // with lists
  std::vector<Vertex> factors;  // with the hidden nodes' priors
};

/// Both arguments are by vertex.
[[nodiscard]] std::vector<Component> find_components(const Graph& graph, const std::vector<bool>& active,
                                                     const std::vector<bool>& is_hidden);

[[nodiscard]] std::size_t count_factors(std::span<const Component> components);

}  // namespace manychain::marginalise
