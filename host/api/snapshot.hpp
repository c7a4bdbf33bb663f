// The graph's values in a few chains at one sweep, for figures that the chains do not keep.
#pragma once

#include "host/api/compiled.hpp"
#include "host/compiler/graph/values.hpp"
#include "manychain/chains.hpp"

namespace manychain::api {

/// As `Model::observed_nodes`.
[[nodiscard]] std::vector<std::string> names_of_observed(const graph::Graph& graph);

/// It refers to the graph and to `compiled`.
class Snapshot {
 public:
  /// `rows` are by chain. The seed is for the draws that are made here.
  Snapshot(const graph::Graph& graph, const Compiled& compiled, const std::vector<std::vector<double>>& rows,
           std::uint64_t seed);

  /// As `Chains::full_states`.
  [[nodiscard]] std::vector<Arrays> unknowns();
  [[nodiscard]] NodeFits node_fits(bool with_divergences);

 private:
  [[nodiscard]] double draw(const graph::Law& law, std::size_t chain, graph::Vertex node) const;
  [[nodiscard]] double divergence(std::size_t chain, graph::Vertex node);

  const graph::Graph& graph_;
  const Compiled& compiled_;
  std::vector<graph::Values> chains_;
  std::uint64_t seed_;
};

}  // namespace manychain::api
