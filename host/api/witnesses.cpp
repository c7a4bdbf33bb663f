#include "host/api/witnesses.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace manychain::api {

std::vector<graph::Monitor> choose_witnesses(const graph::Graph& graph, const plan::Plan& plan,
                                             const std::vector<graph::Monitor>& monitors) {
  constexpr std::size_t kMostAtTop = 256;  // of a relation whose unknowns have no unknown parent
  constexpr std::size_t kSample = 16;
  if (plan.method != Method::kMcmc) return {};
  std::unordered_map<const bugs::Relation*, std::size_t> positions;
  std::vector<std::vector<graph::Vertex>> by_relation;
  for (graph::Vertex node = 0; node < graph.size(); ++node) {
    if (plan.uses[node] != plan::Use::kActive || !graph.is_unknown(node)) continue;
    const auto [entry, is_new] = positions.try_emplace(&graph.relation(node), by_relation.size());
    if (is_new) by_relation.emplace_back();
    by_relation[entry->second].push_back(node);
  }
  std::unordered_set<graph::Vertex> monitored;
  for (const graph::Monitor& monitor : monitors) monitored.insert(monitor.vertex);
  const auto is_constant = [&](graph::Operand operand) {
    return operand < 0 || (graph.is_list(operand) && std::ranges::max(graph.parents(operand)) < 0);
  };
  const auto is_at_top = [&](graph::Vertex node) { return std::ranges::all_of(graph.parents(node), is_constant); };

  std::vector<graph::Monitor> witnesses;
  const auto add = [&](const std::vector<graph::Vertex>& nodes, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const graph::Vertex node = nodes[i * (nodes.size() - 1) / std::max<std::size_t>(count - 1, 1)];
      if (!monitored.contains(node)) witnesses.push_back({graph.name(node), graph::Monitor::Kind::kVertex, node});
    }
  };
  for (const std::vector<graph::Vertex>& nodes : by_relation) {
    const bool takes_all =
        nodes.size() <= kSample || (nodes.size() <= kMostAtTop && std::ranges::all_of(nodes, is_at_top));
    add(nodes, takes_all ? nodes.size() : kSample);
  }
  return witnesses;
}

}  // namespace manychain::api
