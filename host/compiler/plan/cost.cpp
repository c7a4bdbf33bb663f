#include "host/compiler/plan/cost.hpp"

#include <algorithm>
#include <cmath>

namespace manychain::plan {

double cost_of(const Graph& graph, Vertex vertex) {
  if (!graph.is_step(vertex)) return 0;  // a list's readers pay
  const graph::Form& form = graph.form(vertex);
  if (const catalog::TriangleKernel* kernel = form.triangle())
    return ir::row_of(kernel->primitive).cost * std::pow(graph.parents(graph.parents(vertex)[0]).size(), 1.5) / 4;
  double cost = static_cast<double>(form.terms.size()) + (form.distribution != nullptr ? form.distribution->cost : 0);
  for (const graph::Operand parent : graph.parents(vertex)) {
    if (parent >= 0 && graph.is_list(parent)) cost += static_cast<double>(graph.parents(parent).size());
  }
  return cost;
}

/// What is serial is the costliest path through the graph, the updates that wait for each other, and the factors of
/// fields.
SweepCost cost_of_sweep(const Graph& graph, const Plan& plan) {
  constexpr double kThreadsOfTriangle = 16;
  constexpr double kCostOfTurn = 300;  // of an update whose sums are shared
  SweepCost cost;
  std::vector<float> paths(graph.size());
  double longest = 0;
  double density = 1;
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] != Use::kActive) continue;
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent >= 0) paths[vertex] = std::max(paths[vertex], paths[parent]);
    }
    const double own = cost_of(graph, vertex);
    const bool is_triangle = graph.is_step(vertex) && graph.form(vertex).triangle() != nullptr;
    paths[vertex] += static_cast<float>(own / (is_triangle ? kThreadsOfTriangle : 1));
    longest = std::max<double>(longest, paths[vertex]);
    density += own;
    if (graph.is_stochastic(vertex)) ++(graph.is_observed(vertex) ? cost.observations : cost.unknowns);
  }
  cost.all = density;
  for (const Group& group : plan.groups) {
    cost.all += group.cost;
    if (!group.is_independent) cost.serial += std::min(group.cost, kCostOfTurn * group.targets() / group.turns);
  }
  cost.serial += longest / density * cost.all +
                 kCostPerWork * (plan.marginal->integral.work() + plan.marginal->preconditioner.work());
  cost.serial = std::min(cost.serial, cost.all);
  return cost;
}

}  // namespace manychain::plan
