#include "host/compiler/plan/sources.hpp"

#include <algorithm>
#include <set>

namespace manychain::plan {

std::optional<Sources> sources_of(const Graph& graph, Vertex node, std::size_t most_edges) {
  Sources sources;
  std::size_t edges = 0;
  for (std::set<Vertex, std::greater<>> open{node}; !open.empty();) {
    const Vertex vertex = open.extract(open.begin()).value();
    if (vertex != node) (graph.is_stochastic(vertex) ? sources.stochastic : sources.between).push_back(vertex);
    if (vertex != node && graph.is_stochastic(vertex)) continue;
    edges += graph.parents(vertex).size();
    if (edges > most_edges) return std::nullopt;
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent >= 0) open.insert(parent);
    }
  }
  std::ranges::reverse(sources.stochastic);
  std::ranges::reverse(sources.between);
  return sources;
}

}  // namespace manychain::plan
