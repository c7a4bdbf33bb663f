#include "host/start/start.hpp"

#include <algorithm>
#include <cmath>

#include "host/start/repair.hpp"
#include "manychain/errors.hpp"

namespace manychain::start {
namespace {

class Starter {
 public:
  Starter(const graph::Graph& graph, const plan::Plan& plan, std::uint64_t seed)
      : graph_(graph), uses_(plan.uses), dependents_(graph, plan.uses), proposals_(seed) {}

  /// The user's values, typical ones for the rest, and then whatever changes the data demand.
  State centre(const Inits& inits) {
    State state(graph_);
    for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      if (uses_[vertex] != plan::Use::kActive || graph_.is_observed(vertex)) continue;
      if (!graph_.is_unknown(vertex)) {
        state.refresh(vertex);
      } else {
        const auto given = inits.find(vertex);
        state.set(vertex, given != inits.end() ? given->second : proposals_.typical(state.law(vertex)));
      }
    }
    repair(graph_, uses_, dependents_, proposals_, state);
    return state;
  }

  /// Hard constraints can split discrete nodes into regions that no single move connects. Starts that were repaired
  /// apart may fall in different ones, and so let R-hat see it.
  void try_another_centre(const Inits& inits, State& state) {
    const auto is_discrete = [](const graph::Form& form) {
      return form.distribution != nullptr && form.observed == graph::kNone && form.distribution->is_discrete();
    };
    if (has_failed_ || std::ranges::none_of(graph_.forms, is_discrete)) return;
    try {
      state = centre(inits);
    } catch (const InputError&) {
      has_failed_ = true;  // the first centre serves
    }
  }

  State dispersed(State state, const Inits& inits) {
    for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      if (uses_[vertex] == plan::Use::kActive && graph_.is_unknown(vertex))
        disperse(state, vertex, inits.contains(vertex));
    }
    return state;
  }

 private:
  /// A random step, shortened until it costs each factor only a little density. That is still far wider than the
  /// posterior, but spares the coefficient of a covariate in the thousands a start at exp(1000).
  void disperse(State& state, Vertex node, bool given) {
    constexpr int kTries = 12;
    const Law law = state.law(node);
    const bool discrete = law.distribution->is_discrete();
    if (discrete && given) return;
    const plan::Reach& reach = dependents_.reach({&node, 1});
    const double x = state.read(node);
    const double least = state.move(node, x, reach).log_density - 4 - 2.0 * static_cast<double>(reach.factors.size());
    const double y = discrete ? 0 : to_line(law, x);
    double step = proposals_.signed_uniform() * (given ? 0.5 : 2) * std::max(1.0, std::abs(y) / 8);
    for (int attempt = 0; attempt < (discrete ? 2 : kTries); ++attempt, step /= 4) {
      const Score score = state.move(node, discrete ? proposals_.draw(law) : from_line(law, y + step), reach);
      if (score.violations == 0 && score.log_density >= least) return;
    }
    state.move(node, x, reach);
  }

  const graph::Graph& graph_;
  const std::vector<plan::Use>& uses_;
  plan::Dependents dependents_;
  Proposals proposals_;
  bool has_failed_ = false;
};

std::vector<double> rows_of(const State& state, const graph::Graph& graph, const plan::Plan& plan,
                            const plan::Layout& layout) {
  std::vector<double> rows(layout.rows.values);
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    const int row = layout.row_of[vertex];
    if (row == graph::kNone || plan.uses[vertex] != plan::Use::kActive) continue;
    const int logarithms = plan::carried_logarithms(graph.form(vertex));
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
  Starter starter(graph, plan, seed);
  std::vector<std::vector<double>> starts(count);
  for (int file = 0; file < std::min(files, count); ++file) {
    const Inits& given = inits.empty() ? none : inits[file];
    State centre = starter.centre(given);
    for (int k = file; k < count; k += files) {
      starts[k] = rows_of(starter.dispersed(centre, given), graph, plan, layout);
      if (k + files < count) starter.try_another_centre(given, centre);
    }
  }
  return starts;
}

}  // namespace manychain::start
