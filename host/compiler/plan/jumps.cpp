#include "host/compiler/plan/jumps.hpp"

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/plan/plan.hpp"

namespace manychain::plan {

std::optional<Jumps> plan_jumps(const Graph& graph, const Plan& plan) {
  constexpr std::size_t kMostMembers = 4096;
  Jumps jumps;
  std::vector<Vertex> enumerated;
  for (const Group& group : plan.groups) {
    if (group.is_extra()) continue;
    std::vector<Vertex>& list = group.method == Method::kEnumerate ? enumerated : jumps.members;
    std::ranges::copy_if(group.members, std::back_inserter(list), [&](Vertex node) {
      return plan.marginal->is_empty() || !is_summed_out(plan.marginal->fates[node]);
    });
  }
  const std::size_t size = jumps.members.size() + enumerated.size();
  if (size == 0 || size > kMostMembers) return std::nullopt;
  jumps.on_line = static_cast<int>(jumps.members.size());
  for (const Vertex node : enumerated) {
    jumps.members.push_back(node);
    jumps.choices.push_back(graph::enumerated_support(graph, node).size());
  }
  return jumps;
}

}  // namespace manychain::plan
