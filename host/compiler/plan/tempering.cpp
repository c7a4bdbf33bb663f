#include "host/compiler/plan/tempering.hpp"

namespace manychain::plan {
namespace {

template <class Test>
Vertex find_factor(const Graph& graph, const Plan& plan, const Test& test) {
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] == Use::kActive && graph.is_stochastic(vertex) && test(graph.form(vertex))) return vertex;
  }
  return graph::kNone;
}

}  // namespace

bool is_likelihood(const graph::Form& form) { return form.observed != graph::kNone && !form.is_term_of_prior(); }

Vertex find_flat_prior(const Graph& graph, const Plan& plan) {
  return find_factor(graph, plan, [](const graph::Form& form) { return form.distribution->is_flat(); });
}

Vertex find_undrawable(const Graph& graph, const Plan& plan) {
  return find_factor(graph, plan, [](const graph::Form& form) {
    return form.observed == graph::kNone ? lacks_forward_draw(form) : !is_likelihood(form);
  });
}

/// Each has a slice update by the whole density, so they must be few. Their priors may not depend on the states.
std::vector<Vertex> find_unsummed(const Graph& graph, const Plan& plan) {
  constexpr std::size_t kMostUnknowns = 32;
  const marginalise::Marginal& marginal = *plan.marginal;
  if (marginal.circuit.copies.empty() || marginal.integral.size() > 0 || !graph.balances.empty()) return {};
  std::vector<bool> reads_states(graph.size());
  std::vector<Vertex> unsummed;
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] != Use::kActive) continue;
    reads_states[vertex] = is_summed_out(marginal.fates[vertex]) || graph.has_marked_parent(vertex, reads_states);
    if (!graph.is_stochastic(vertex) || is_summed_out(marginal.fates[vertex]) || is_likelihood(graph.form(vertex)))
      continue;
    if (reads_states[vertex] || graph.form(vertex).distribution->is_discrete()) return {};
    if (graph.is_unknown(vertex)) unsummed.push_back(vertex);
  }
  return unsummed.size() <= kMostUnknowns ? unsummed : std::vector<Vertex>{};
}

}  // namespace manychain::plan
