#include "host/compiler/start/start.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/start/mend.hpp"
#include "host/compiler/start/repair.hpp"
#include "host/compiler/start/spread.hpp"
#include "manychain/errors.hpp"

namespace manychain::start {
namespace {

constexpr int kShortPatience = 3;
constexpr int kLongPatience = 40;

/// The user's values, those of `aim` for the rest, and then whatever changes the data demand.
State possible_state(Search& search, const Inits& inits, Aim aim, int patience) {
  const graph::Graph& graph = search.graph;
  Proposals& proposals = search.proposals;
  State state(graph);
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (search.plan.uses[vertex] != plan::Use::kActive || graph.is_observed(vertex)) continue;
    if (!graph.is_unknown(vertex)) {
      state.refresh(vertex);
      continue;
    }
    const Law law = state.law(vertex);
    const auto given = inits.find(vertex);
    const auto chosen = [&] {
      if (aim == Aim::kNearby) return proposals.typical(law);
      const auto quarter = static_cast<int>(2 * (proposals.signed_uniform() + 1));
      return proposals.from_prior(law, aim == Aim::kPriorDraw ? std::optional(quarter) : std::nullopt);
    };
    state.set(vertex, proposals.nudged(law, given != inits.end() ? given->second : chosen()));
  }
  repair(search, state, patience);
  return state;
}

std::optional<State> try_state(Search& search, const Inits& inits, Aim aim) {
  try {
    return possible_state(search, inits, aim, kShortPatience);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

State first_state(Search& search, const Inits& inits) {
  for (const Aim aim : {Aim::kNearby, Aim::kPriorCentre, Aim::kPriorDraw, Aim::kPriorDraw}) {
    if (std::optional<State> state = try_state(search, inits, aim)) return std::move(*state);
  }
  return possible_state(search, inits, Aim::kNearby, kLongPatience);
}

/// Four kinds of start take turns.
void spread(Search& search, State& state, const Inits& inits, std::span<const Role> roles, int number) {
  const int kind = number % 4;
  const int round = number / 4;
  const std::array aims{Aim::kNearby, Aim::kPriorDraw, Aim::kPriorCentre,
                        round % 2 == 0 ? Aim::kNearby : Aim::kPriorDraw};
  disperse(search, state, inits, roles, aims.at(kind), round);
  if (kind >= 2) fit_to_data(search, state, inits, kind == 2);
}

/// Gives each discrete unknown that is alike in all starts another value in one of them, where the data allow that.
/// Chains that cannot get from the one to the other then disagree, and do not pass for converged.
void vary_discrete_nodes(Search& search, std::vector<State>& states) {
  constexpr std::int64_t kMostEffort = 2'000'000;
  constexpr std::int64_t kEffortWithoutSkips = kMostEffort / 10;
  constexpr int kFailuresPerSkip = 16;
  const graph::Graph& graph = search.graph;
  Mender mender(search);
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
    const std::int64_t before = mender.effort();
    State& state = states[1 + turn++ % (states.size() - 1)];
    const auto can_take = [&](double value) {
      return value >= 0 && (!support || (value >= support->first && value <= support->last)) &&
             mender.force(state, node, value);
    };
    constexpr std::array kSteps{1, -1, 2, -2, 3, -3, 4, -4};
    if (std::ranges::none_of(kSteps, [&](int step) { return can_take(x + step); })) {
      ++failures;
      mender.hold(node);
    }
    effort += mender.effort() - before;
  }
}

std::vector<double> rows_of(const State& state, const graph::Graph& graph, const plan::Plan& plan,
                            const plan::Layout& layout) {
  std::vector<double> rows(layout.rows.values);
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    const int row = layout.row_of[vertex];
    if (row == graph::kNone || plan.uses[vertex] != plan::Use::kActive) continue;
    const int logarithms = layout.logarithms_of(graph, vertex);
    rows[row] = state.read(vertex);
    if (logarithms >= 1) rows[row + 1] = std::log(rows[row]);
    if (logarithms == 2) rows[row + 2] = std::log1p(-rows[row]);
  }
  return rows;
}

}  // namespace

std::vector<std::vector<double>> find_starts(const graph::Graph& graph, const plan::Plan& plan,
                                             const plan::Layout& layout, const std::vector<Inits>& inits, int count,
                                             std::uint64_t seed) {
  const Inits none;
  const int files = std::max(static_cast<int>(inits.size()), 1);
  Search search{graph, plan, {graph, plan.uses}, Proposals(seed)};
  const bool has_discrete =
      std::ranges::any_of(plan.groups, [&](const plan::Group& group) { return search.is_discrete(group.members[0]); });
  bool may_find_others = has_discrete;
  std::vector<State> states;
  std::vector<int> numbers;
  std::vector<std::vector<double>> starts(count);
  for (int file = 0; file < std::min(files, count); ++file) {
    const Inits& given = inits.empty() ? none : inits[file];
    const State first = first_state(search, given);
    const std::vector<Role> roles = find_vague_effects(search, first);
    for (int k = file; k < count; k += files) {
      // Hard constraints can split discrete nodes into regions that no move connects. Starts that were repaired apart
      // may fall in different ones.
      std::optional<State> other = may_find_others && k > file ? try_state(search, given, Aim::kNearby) : std::nullopt;
      may_find_others = may_find_others && (other || k == file);
      State state = std::move(other).value_or(first);
      spread(search, state, given, roles, k / files);
      if (has_discrete) {
        states.push_back(std::move(state));
        numbers.push_back(k);
      } else {
        starts[k] = rows_of(state, graph, plan, layout);
      }
    }
  }
  if (states.size() > 1) vary_discrete_nodes(search, states);
  for (std::size_t i = 0; i < states.size(); ++i) starts[numbers[i]] = rows_of(states[i], graph, plan, layout);
  return starts;
}

}  // namespace manychain::start
