#include "host/api/witnesses.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace manychain::api {
namespace {

/// The order of exchangeable unknowns means nothing, so the nodes that sort them stand in for them.
std::vector<graph::Vertex> nodes_to_judge(const graph::Graph& graph, const plan::Plan& plan,
                                          const start::Exchangeable& exchangeable) {
  std::vector<bool> is_unordered(graph.size());
  for (const std::vector<graph::Vertex>& set : exchangeable) {
    for (const graph::Vertex node : set) is_unordered[node] = true;
  }
  const auto has_unordered_parent = [&](graph::Vertex vertex) {
    return std::ranges::any_of(graph.parents(vertex), [&](graph::Operand p) { return p >= 0 && is_unordered[p]; });
  };
  std::vector<graph::Vertex> nodes;
  for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] != plan::Use::kActive || is_unordered[vertex]) continue;
    if (graph.is_list(vertex)) {
      is_unordered[vertex] = has_unordered_parent(vertex);
    } else if (graph.is_unknown(vertex) || (graph.is_deterministic(vertex) && has_unordered_parent(vertex))) {
      nodes.push_back(vertex);
    }
  }
  return nodes;
}

}  // namespace

bool has_fixed_prior(const graph::Graph& graph, graph::Vertex node) {
  return std::ranges::all_of(graph.parents(node), [&](graph::Operand parent) {
    return parent < 0 || (graph.is_list(parent) && std::ranges::max(graph.parents(parent)) < 0);
  });
}

std::vector<graph::Monitor> choose_witnesses(const graph::Graph& graph, const plan::Plan& plan,
                                             const std::vector<graph::Monitor>& monitors,
                                             const start::Exchangeable& exchangeable) {
  constexpr std::size_t kMostAtTop = 256;  // of a relation whose unknowns have no unknown parent
  constexpr std::size_t kSample = 16;
  if (plan.method != Method::kMcmc) return {};
  std::unordered_map<const bugs::Relation*, std::size_t> positions;
  std::vector<std::vector<graph::Vertex>> by_relation;
  for (const graph::Vertex node : nodes_to_judge(graph, plan, exchangeable)) {
    const auto [entry, is_new] = positions.try_emplace(&graph.relation(node), by_relation.size());
    if (is_new) by_relation.emplace_back();
    by_relation[entry->second].push_back(node);
  }
  std::unordered_set<graph::Vertex> monitored;
  for (const graph::Monitor& monitor : monitors) monitored.insert(monitor.vertex);
  const auto is_at_top = [&](graph::Vertex node) { return has_fixed_prior(graph, node); };

  std::vector<graph::Monitor> witnesses;
  const auto add = [&](const std::vector<graph::Vertex>& nodes, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const graph::Vertex node = nodes[i * (nodes.size() - 1) / std::max<std::size_t>(count - 1, 1)];
      if (monitored.contains(node)) continue;
      witnesses.push_back({graph.name(node), graph::Monitor::Kind::kVertex, node});
      // A precision may have a heavy tail that its logarithm lacks. Under an unknown shape, the reverse may hold.
      witnesses.back().prefers_logarithm = graph.is_unknown(node) && is_at_top(node);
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
