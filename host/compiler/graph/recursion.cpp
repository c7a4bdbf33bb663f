#include "host/compiler/graph/recursion.hpp"

namespace manychain::graph {
namespace {

using Edges = std::vector<std::vector<int>>;

/// Clears the variables that no cycle leads to, by Kahn's algorithm.
void peel(const Edges& edges, std::vector<bool>& remaining) {
  std::vector<int> incoming(edges.size());
  for (const std::vector<int>& targets : edges) {
    for (const int target : targets) ++incoming[target];
  }
  std::vector<int> free;
  for (std::size_t variable = 0; variable < edges.size(); ++variable) {
    if (incoming[variable] == 0) free.push_back(static_cast<int>(variable));
  }
  while (!free.empty()) {
    const int variable = free.back();
    free.pop_back();
    remaining[variable] = false;
    for (const int target : edges[variable]) {
      if (--incoming[target] == 0) free.push_back(target);
    }
  }
}

}  // namespace

std::vector<bool> find_recursive_variables(const Unrolled& unrolled) {
  Edges children(unrolled.variables.size());
  Edges parents(unrolled.variables.size());
  for (const UnrolledRelation& relation : unrolled.relations) {
    if (relation.relation->stochastic) continue;
    for_each_name(relation.relation->value, [&](std::string_view name) {
      const auto parent = unrolled.by_name.find(name);
      if (parent == unrolled.by_name.end() || relation.counters(0).find(name)) return;
      children[parent->second].push_back(relation.variable);
      parents[relation.variable].push_back(parent->second);
    });
  }
  std::vector<bool> recursive(unrolled.variables.size(), true);
  peel(children, recursive);
  peel(parents, recursive);
  return recursive;
}

}  // namespace manychain::graph
