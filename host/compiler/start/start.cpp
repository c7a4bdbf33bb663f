#include "host/compiler/start/start.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

#include "host/compiler/start/discrete.hpp"
#include "host/compiler/start/fit.hpp"
#include "host/compiler/start/hidden.hpp"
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
constexpr int kVerticesOfLarge = 50'000;

bool is_large(const graph::Graph& graph) { return graph.size() >= kVerticesOfLarge; }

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
      const auto quarter = static_cast<int>(4 * proposals.uniform());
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

/// Makes the kind of start whose turn it is. Returns the log density that it was allowed to cost.
double spread(Search& search, State& state, const Inits& inits, std::span<const Role> roles, int number) {
  const int kind = number % kKindsOfStart;
  const int round = number / kKindsOfStart;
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
  double log_likelihood = 0;  // for a search that subsamples
  std::vector<Role> roles;
};

Origin origin_of(Search& search, const Inits& inits) {
  State state = first_state(search, inits);
  fit_flat_nodes(search, state, inits);
  const double likelihood = is_large(search.graph) ? log_likelihood(search, state) : 0;
  std::vector<Role> roles = find_vague_effects(search, state);
  return {inits, std::move(state), likelihood, std::move(roles)};
}

/// A search that subsamples can miss a rare row, such as one with a bound or a huge covariate. One of all factors then
/// follows.
State spread_from(Search& search, const State& first, double first_likelihood, const Origin& origin, int number) {
  for (search.subsamples = is_large(search.graph);; search.subsamples = false) {
    State state = first;
    const double tolerated = spread(search, state, origin.inits, origin.roles, number);
    if (!search.subsamples || log_likelihood(search, state) >= first_likelihood - tolerated) return state;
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

  std::vector<std::vector<double>> starts(request.count);
  const auto finish = [&](State state, int k) {
    for (const std::vector<Vertex>& nodes : request.exchangeable) put_in_order(state, nodes);
    starts[k] = rows_of(state, graph, plan, layout);
  };
  const bool draws_regions = !is_large(graph) && may_have_regions(search);
  for_each_start(search, request, [&](Search& own, int k) {
    const Origin& origin = origins[k % files];
    if (draws_regions && k % 2 == 1 && origin.inits.empty()) {
      State usual = origin.state;
      if (std::optional<State> drawn = draw_possible_state(own, log_likelihood(own, usual))) {
        if (!has_discrete) return finish(std::move(*drawn), k);
        states[k] = std::move(*drawn);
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
