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

bool is_likelihood(const graph::Form& form) {
  return form.observed != graph::kNone && !(form.eliminated && form.distribution == &catalog::potential());
}

Vertex find_flat_prior(const Graph& graph, const Plan& plan) {
  return find_factor(graph, plan, [](const graph::Form& form) { return form.distribution->is_flat(); });
}

Vertex find_undrawable(const Graph& graph, const Plan& plan) {
  return find_factor(graph, plan, [](const graph::Form& form) {
    return form.observed == graph::kNone ? lacks_forward_draw(form) : !is_likelihood(form);
  });
}

}  // namespace manychain::plan
