#include "host/compiler/start/regions.hpp"

namespace manychain::start {

bool may_have_regions(const Search& search) {
  constexpr int kMostUnknownsToDraw = 16;
  const graph::Graph& graph = search.graph;
  int unknowns = 0;
  bool has_wall = false;
  for (Vertex vertex = 0; vertex < graph.size() && unknowns <= kMostUnknownsToDraw; ++vertex) {
    if (search.is_sampled(vertex) && plan::lacks_forward_draw(graph.form(vertex))) return false;
    unknowns += search.is_sampled(vertex) ? 1 : 0;
    has_wall = has_wall || (graph.is_observed(vertex) && graph.form(vertex).distribution->observable);
  }
  return has_wall && unknowns <= kMostUnknownsToDraw;
}

std::optional<State> draw_possible_state(Search& search, double usual_log_likelihood) {
  constexpr int kMostEffort = 8192;
  constexpr double kCostPerFactor = 8;
  const graph::Graph& graph = search.graph;
  State state(graph);
  for (int effort = 0; effort < kMostEffort;) {
    double excess = -usual_log_likelihood;
    bool is_possible = true;
    for (Vertex vertex = 0; vertex < graph.size() && is_possible; ++vertex, ++effort) {
      if (search.plan.uses[vertex] != plan::Use::kActive) continue;
      if (!graph.is_stochastic(vertex)) {
        state.refresh(vertex);
        continue;
      }
      if (graph.is_unknown(vertex)) state.set(vertex, search.proposals.draw(state.law(vertex)));
      const Score score = state.score(vertex);
      is_possible = score.violations == 0;
      if (graph.is_observed(vertex)) excess += score.log_density + kCostPerFactor;
    }
    if (is_possible && excess >= 0) return state;
  }
  return std::nullopt;
}

}  // namespace manychain::start
