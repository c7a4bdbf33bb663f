#include "host/plan/crowds.hpp"

#include <algorithm>

namespace manychain::plan {

std::vector<Crowd> find_crowds(const Graph& graph, const std::vector<Use>& uses, Dependents& dependents) {
  constexpr std::size_t kMany = 64;
  std::vector<Crowd> crowds;
  std::vector<bool> is_taken(graph.size());
  for (Vertex list = 0; list < graph.size(); ++list) {
    if (uses[list] != Use::kActive || !graph.is_list(list) || graph.parents(list).size() < kMany) continue;
    Crowd crowd;
    std::ranges::copy_if(graph.parents(list), std::back_inserter(crowd.members),
                         [&](graph::Operand x) { return x >= 0 && graph.is_unknown(x) && !is_taken[x]; });
    std::ranges::sort(crowd.members);
    crowd.members.erase(std::unique(crowd.members.begin(), crowd.members.end()), crowd.members.end());
    if (crowd.members.size() < kMany) continue;
    crowd.shared = dependents.reach({&list, 1});
    if (crowd.shared.factors.size() < kMany) continue;
    crowd.shared.changed.insert(crowd.shared.changed.begin(), list);
    crowd.joint = dependents.reach(crowd.members);
    for (const Vertex member : crowd.members) is_taken[member] = true;
    crowds.push_back(std::move(crowd));
  }
  return crowds;
}

}  // namespace manychain::plan
