#include "host/compiler/start/effects.hpp"

#include <map>

namespace manychain::start {
namespace {

bool is_one_of_many(const Search& search, Vertex node) {
  constexpr std::size_t kFewestEffects = 5;
  return search.is_sampled(node) && !search.is_discrete(node) && !search.graph.form(node).is_shared() &&
         search.graph.form(node).vertices.size() >= kFewestEffects;
}

/// Whether the child's width differs much between the ends of its parent's prior.
bool leaves_width_open(Search& search, State& state, Vertex parent, const plan::Reach& reach, Vertex child) {
  constexpr double kLeastRatio = 2;
  const auto width_at = [&](double x) {
    state.change(parent, x, reach);
    const Law law = state.law(child);
    const auto [low, high] = search.proposals.range(law);
    return to_line(law, high) - to_line(law, low);
  };
  const double old = state.read(parent);
  const auto [low, high] = search.proposals.range(state.law(parent));
  const double first = width_at(low);
  const double ratio = width_at(high) / first;
  state.change(parent, old, reach);
  return !(ratio < kLeastRatio && 1 / ratio < kLeastRatio);
}

}  // namespace

std::vector<Role> find_vague_effects(Search& search, State state) {
  const graph::Graph& graph = search.graph;
  std::vector<Role> roles(graph.size());
  for (Vertex node = 0; node < graph.size(); ++node) {
    if (!search.is_sampled(node) || search.is_discrete(node)) continue;
    const plan::Reach& reach = search.dependents.reach({&node, 1});
    std::map<int, bool> is_open;  // by form
    std::size_t effects = 0;
    for (const Vertex child : reach.factors) {
      if (!is_one_of_many(search, child)) continue;
      const auto [entry, is_new] = is_open.try_emplace(graph.nodes[child].form);
      if (is_new) entry->second = leaves_width_open(search, state, node, reach, child);
      if (!entry->second) continue;
      roles[child] = Role::kEffect;
      ++effects;
    }
    if (roles[node] == Role::kOther && effects > 0 && effects == reach.factors.size() &&
        state.law(node).lower().value_or(-1) >= 0)
      roles[node] = Role::kVagueSpread;
  }
  return roles;
}

}  // namespace manychain::start
