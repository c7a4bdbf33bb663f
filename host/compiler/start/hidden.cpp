#include "host/compiler/start/hidden.hpp"

#include <algorithm>

namespace manychain::start {

Inits with_hidden_states(const marginalise::Marginal& marginal, Inits given, Proposals& proposals) {
  const marginalise::Circuit& circuit = marginal.circuit;
  // A count can start as the part of it that was seen.
  std::unordered_map<graph::Vertex, graph::Vertex> counts;
  for (const marginalise::Marginal::Count& count : marginal.counts) counts[count.seen] = count.node;
  const auto node_of = [&](graph::Vertex target) { return counts.contains(target) ? counts[target] : target; };
  for (const marginalise::Circuit::Copy& copy : circuit.copies) {
    const marginalise::Pattern& pattern = circuit.patterns[copy.pattern];
    const bool is_forced = pattern.layers.size() == 1 && circuit.edges_of(pattern.root).size() == 1;
    if (copy.targets.size() == 1 && !counts.contains(copy.targets[0]) && !is_forced) continue;
    if (std::ranges::any_of(copy.targets, [&](graph::Vertex target) { return given.contains(node_of(target)); }))
      continue;
    std::vector<int> chosen(pattern.layers.size(), pattern.root);
    for (std::size_t layer = chosen.size(); layer-- > 0;) {
      const std::span<const marginalise::Edge> edges = circuit.edges_of(chosen[layer]);
      const double share = proposals.uniform();
      const marginalise::Edge& edge =
          edges[std::min(static_cast<std::size_t>(share * static_cast<double>(edges.size())), edges.size() - 1)];
      const auto& [left, right, target] = pattern.layers[layer];
      if (left != graph::kNone) chosen[left] = edge.left;
      if (right != graph::kNone) chosen[right] = edge.right;
      if (target != graph::kNone) given[node_of(copy.targets[target])] = edge.label;
    }
  }
  return given;
}

}  // namespace manychain::start
