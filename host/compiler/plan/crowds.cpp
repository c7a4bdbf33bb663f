#include "host/compiler/plan/crowds.hpp"

#include <algorithm>
#include <map>

namespace manychain::plan {

namespace {

/// The unknowns that an element is, or that it is computed from in a few steps.
void add_sources(const Graph& graph, graph::Operand element, int steps, std::vector<Vertex>& sources) {
  if (element < 0 || graph.is_list(element)) return;
  if (graph.is_unknown(element)) sources.push_back(element);
  if (!graph.is_deterministic(element) || steps == 0) return;
  for (const graph::Operand parent : graph.parents(element)) add_sources(graph, parent, steps - 1, sources);
}

/// Each element gives the one unknown that no other element has, as `s * z[j]` gives z[j]. Where it has several, they
/// may be conjugate one by one and not together.
std::vector<Vertex> members_behind(const Graph& graph, Vertex list) {
  constexpr int kMostSteps = 3;
  std::map<graph::Operand, std::vector<Vertex>> sources;
  std::map<Vertex, int> readers;
  for (const graph::Operand element : graph.parents(list)) {
    const auto [entry, is_new] = sources.try_emplace(element);
    if (!is_new) continue;
    std::vector<Vertex>& own = entry->second;
    add_sources(graph, element, kMostSteps, own);
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
    for (const Vertex source : own) ++readers[source];
  }
  std::vector<Vertex> members;
  for (auto& [element, own] : sources) {
    std::erase_if(own, [&, element = element](Vertex source) { return source != element && readers[source] > 1; });
    if (own.size() == 1) members.push_back(own[0]);
  }
  std::ranges::sort(members);
  return members;
}

}  // namespace

std::unordered_map<Vertex, const Crowd*> crowds_by_member(const std::vector<Crowd>& crowds) {
  std::unordered_map<Vertex, const Crowd*> crowd_of;
  for (const Crowd& crowd : crowds) {
    for (const Vertex member : crowd.members) crowd_of[member] = &crowd;
  }
  return crowd_of;
}

std::vector<Crowd> find_crowds(const Graph& graph, const std::vector<Use>& uses, Dependents& dependents) {
  constexpr std::size_t kMany = 64;
  std::vector<Crowd> crowds;
  std::vector<bool> is_taken(graph.size());
  for (Vertex list = 0; list < graph.size(); ++list) {
    if (uses[list] != Use::kActive || !graph.is_list(list) || graph.parents(list).size() < kMany) continue;
    Crowd crowd;
    crowd.members = members_behind(graph, list);
    std::erase_if(crowd.members, [&](Vertex member) { return is_taken[member]; });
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
