#include "host/compiler/start/discrete.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/start/backtrack.hpp"

namespace manychain::start {
namespace {

/// A continuous child that stayed where the old value put it would call that value back at once.
void bring_children_along(Search& search, State& state, Vertex node) {
  constexpr double kFarBelowUsual = 20;
  const std::vector<Vertex> children = search.dependents.reach({&node, 1}).factors;
  for (const Vertex child : children) {
    if (!search.is_sampled(child) || search.is_discrete(child)) continue;
    const Law law = state.law(child);
    const double old = state.read(child);
    const double fresh = search.proposals.draw(law);
    if (!(law.log_density(fresh) > law.log_density(old) + kFarBelowUsual)) continue;
    const plan::Reach& reach = search.dependents.reach({&child, 1});
    for (const double x : {fresh, old}) {
      state.set(child, x);
      state.refresh_all(reach.changed);
      if (state.score(child).violations == 0 && state.score(reach.factors).violations == 0) break;
    }
  }
}

}  // namespace

void vary_discrete_nodes(Search& search, std::vector<State>& states) {
  constexpr std::int64_t kMostEffort = 2'000'000;
  constexpr std::int64_t kEffortWithoutSkips = kMostEffort / 10;
  constexpr int kFailuresPerSkip = 16;
  const graph::Graph& graph = search.graph;
  Backtracker backtracker(search);
  struct Spent {
    int failures = 0;
    std::int64_t effort = 0;
  };
  std::map<std::pair<int, const bugs::Relation*>, Spent> spent;
  std::size_t turn = 0;
  // Children first, so that what the data fix is known when its parents are tried.
  for (Vertex node = graph.size() - 1; node >= 0; --node) {
    if (!search.is_sampled(node) || !search.is_discrete(node)) continue;
    const auto [form, instance, place] = graph.nodes[node];
    auto& [failures, effort] = spent[{form, &graph.relation(node)}];
    const double x = states[0].read(node);
    if (std::ranges::any_of(states, [&](const State& state) { return state.read(node) != x; }) ||
        effort > kMostEffort || (effort > kEffortWithoutSkips && instance % (1 + failures / kFailuresPerSkip) != 0))
      continue;
    const std::optional<graph::WholeRange> support = graph::finite_support(graph, node);
    const std::int64_t before = backtracker.effort();
    State& state = states[1 + turn++ % (states.size() - 1)];
    const auto can_take = [&](double value) {
      return value >= 0 && (!support || (value >= support->first && value <= support->last)) &&
             backtracker.force(state, node, value);
    };
    constexpr std::array kSteps{1, -1, 2, -2, 3, -3, 4, -4};
    if (std::ranges::none_of(kSteps, [&](int step) { return can_take(x + step); })) {
      ++failures;
      backtracker.hold(node);
    } else {
      bring_children_along(search, state, node);
    }
    effort += backtracker.effort() - before;
  }
}

}  // namespace manychain::start
