#include "host/compiler/plan/marginal.hpp"

#include <algorithm>

#include "host/compiler/plan/cost.hpp"

namespace manychain::plan {
namespace {

using marginalise::Fate;

/// A joint draw is worth several sweeps of single ones. One of a lone node is that node's own update over again.
bool is_draw_worthwhile(const Plan& plan) {
  constexpr double kWorthOfJointDraw = 4;
  constexpr double kWorthOfLoneDraw = 0.7;
  const marginalise::Marginal& marginal = *plan.marginal;
  double own = 0;
  for (const Group& group : plan.groups) own += is_drawn_by_circuit(plan, group) ? group.cost : 0;
  double cost = kCostPerWork * (marginal.circuit.forward_work() + marginal.circuit.draw_work());
  for (const Vertex term : marginal.circuit.terms) cost += cost_of(marginal.graph, term);
  return cost < (marginal.has_joint_states() ? kWorthOfJointDraw : kWorthOfLoneDraw) * own;
}

}  // namespace

bool is_drawn_by_circuit(const Plan& plan, const Group& group) {
  return !plan.marginal->is_empty() && std::ranges::all_of(group.members, [&](Vertex node) {
    return plan.marginal->fates[node] == Fate::kInTrellis || plan.marginal->fates[node] == Fate::kInCountTree;
  });
}

bool has_own_update(const Plan& plan, const Group& group) {
  return !plan.always_draws || plan.tempers_updates() || !is_drawn_by_circuit(plan, group);
}

void sum_out(const Graph& graph, bool is_needed, Plan& plan) {
  std::vector<bool> active(graph.size());
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) active[vertex] = plan.uses[vertex] == Use::kActive;
  plan.marginal = std::make_shared<marginalise::Marginal>(marginalise::marginalise(graph, active));
  const marginalise::Marginal& marginal = *plan.marginal;
  if (marginal.is_empty()) return;
  plan.uses.resize(marginal.graph.size(), Use::kAdded);
  Dependents dependents(marginal.graph, uses_in_marginal(plan));
  plan.hmc = plan_hmc(marginal.graph, plan, dependents);
  if (plan.hmc || is_needed || marginal.integral.size() > 1 || marginal.has_joint_states()) {
    plan.always_draws = !plan.hmc || is_draw_worthwhile(plan);
    return;
  }
  plan.uses.resize(graph.size());
  plan.marginal = std::make_shared<marginalise::Marginal>(without_sums(marginal, Fate::kNothingToGain));
}

}  // namespace manychain::plan
