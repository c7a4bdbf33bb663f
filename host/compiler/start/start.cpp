#include "host/compiler/start/start.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/start/exchangeable.hpp"
#include "host/compiler/start/fit.hpp"
#include "host/compiler/start/hidden.hpp"
#include "host/compiler/start/mend.hpp"
#include "host/compiler/start/regions.hpp"
#include "host/compiler/start/repair.hpp"
#include "host/compiler/start/spread.hpp"
#include "host/system/thread_pool.hpp"
#include "manychain/errors.hpp"

namespace manychain::start {
namespace {

constexpr int kShortPatience = 3;
constexpr int kLongPatience = 40;
constexpr int kVerticesPerThread = 32;

bool is_large(const graph::Graph& graph) { return graph.size() >= 50'000; }

/// The user's values, those of `aim` for the rest, and then whatever changes the data demand.
State possible_state(Search& search, const Inits& users_inits, Aim aim, int patience) {
  const graph::Graph& graph = search.graph;
  Proposals& proposals = search.proposals;
  const Inits inits = with_hidden_states(*search.plan.marginal, users_inits, proposals);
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

/// Four kinds of start take turns. Returns the log density that it was allowed to cost.
double spread(Search& search, State& state, const Inits& inits, std::span<const Role> roles, int number) {
  const int kind = number % 4;
  const int round = number / 4;
  const std::array aims{Aim::kNearby, Aim::kPriorDraw, Aim::kPriorCentre,
                        round % 2 == 0 ? Aim::kNearby : Aim::kPriorDraw};
  const double tolerated = disperse(search, state, inits, roles, aims.at(kind), round);
  if (kind >= 2) fit_to_data(search, state, inits, kind == 2);
  return tolerated;
}

/// Of the data, or -infinity if any factor rules the state out.
double log_likelihood(const Search& search, State& state) {
  double total = 0;
  for (Vertex vertex = 0; vertex < search.graph.size(); ++vertex) {
    if (search.plan.uses[vertex] != plan::Use::kActive || !search.graph.is_stochastic(vertex)) continue;
    const Score score = state.score(vertex);
    if (score.violations > 0) return -kernels::kInfinity;
    if (search.graph.is_observed(vertex)) total += score.log_density;
  }
  return total;
}

/// What the starts around one set of initial values have in common.
struct Origin {
  const Inits& inits;
  State state;
  double log_likelihood = 0;  // for a hasty search
  std::vector<Role> roles;
};

Origin origin_of(Search& search, const Inits& inits) {
  State state = first_state(search, inits);
  fit_flat_nodes(search, state, inits);
  const double likelihood = is_large(search.graph) ? log_likelihood(search, state) : 0;
  std::vector<Role> roles = find_vague_effects(search, state);
  return {inits, std::move(state), likelihood, std::move(roles)};
}

/// A hasty search can miss a rare row, such as one with a bound or a huge covariate. A careful one then follows.
State spread_from(Search& search, const State& first, double first_likelihood, const Origin& origin, int number) {
  for (search.is_hasty = is_large(search.graph);; search.is_hasty = false) {
    State state = first;
    const double tolerated = spread(search, state, origin.inits, origin.roles, number);
    if (!search.is_hasty || log_likelihood(search, state) >= first_likelihood - tolerated) return state;
  }
}

/// Calls `task(search, k)` for each start k. Each has its own random numbers, so the threads change nothing.
template <class Task>
void for_each_start(const Search& shared, const Request& request, const Task& task) {
  std::atomic<int> next = 0;
  const auto work = [&](std::size_t /*thread*/) {
    Search search = shared;
    for (int k = next++; k < request.count; k = next++) {
      search.proposals = Proposals(request.seed, k + 1);
      task(search, k);
    }
  };
  // A thread takes time to start, and a copy of the model's edges.
  const int most = is_large(shared.graph) ? 4 : std::min(8, 1 + shared.graph.size() / kVerticesPerThread);
  const int threads = std::max(1, std::min({request.threads, request.count, most}));
  system::ThreadPool(threads).run(threads, work);
}

void put_in_order(State& state, const std::vector<Vertex>& nodes) {
  std::vector<double> values(nodes.size());
  std::ranges::transform(nodes, values.begin(), [&](Vertex node) { return state.read(node); });
  std::ranges::sort(values);
  for (std::size_t i = 0; i < nodes.size(); ++i) state.set(nodes[i], values[i]);
}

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
    } else {
      bring_children_along(search, state, node);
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
                                             const plan::Layout& layout, const Request& request) {
  const Inits none;
  const int files = std::max(static_cast<int>(request.inits.size()), 1);
  Search search{graph, plan, {graph, plan.uses}, Proposals(request.seed, 0)};
  std::vector<Origin> origins;
  origins.reserve(files);
  for (int file = 0; file < std::min(files, request.count); ++file)
    origins.push_back(origin_of(search, request.inits.empty() ? none : request.inits[file]));

  // Hard constraints can split discrete nodes into regions that no move connects. Starts that were repaired apart may
  // fall in different ones.
  const bool has_discrete =
      std::ranges::any_of(plan.groups, [&](const plan::Group& group) { return search.is_discrete(group.members[0]); });
  std::vector<State> states;
  for (int k = 0; has_discrete && k < request.count; ++k) states.push_back(origins[k % files].state);
  for (int k = files; k < std::ssize(states); ++k) {
    std::optional<State> other = try_state(search, origins[k % files].inits, Aim::kNearby);
    if (!other) break;
    states[k] = std::move(*other);
  }

  const std::vector<std::vector<Vertex>> exchangeable = find_exchangeable(graph, plan.uses, request.monitors);
  std::vector<std::vector<double>> starts(request.count);
  const auto finish = [&](State state, int k) {
    for (const std::vector<Vertex>& nodes : exchangeable) put_in_order(state, nodes);
    starts[k] = rows_of(state, graph, plan, layout);
  };
  const bool draws_regions = !is_large(graph) && may_have_regions(search);
  for_each_start(search, request, [&](Search& own, int k) {
    const Origin& origin = origins[k % files];
    if (draws_regions && k % 2 == 1 && origin.inits.empty()) {
      State usual = origin.state;
      if (std::optional<State> drawn = draw_possible_state(own, log_likelihood(own, usual))) {
        if (has_discrete)
          states[k] = std::move(*drawn);
        else
          finish(std::move(*drawn), k);
        return;
      }
    }
    if (has_discrete) {
      const double likelihood = is_large(graph) ? log_likelihood(own, states[k]) : 0;
      states[k] = spread_from(own, states[k], likelihood, origin, k / files);
    } else {
      finish(spread_from(own, origin.state, origin.log_likelihood, origin, k / files), k);
    }
  });
  if (states.size() > 1) vary_discrete_nodes(search, states);
  for (int k = 0; k < std::ssize(states); ++k) finish(std::move(states[k]), k);
  return starts;
}

}  // namespace manychain::start
