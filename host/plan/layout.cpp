#include "host/plan/layout.hpp"

#include <algorithm>

#include "kernels/reduce/weighted.hpp"

namespace manychain::plan {

int carried_logarithms(const graph::Form& form) {
  if (form.distribution == nullptr || form.is_truncated()) return 0;
  if (form.distribution->support == catalog::Support::kUnit) return 2;
  return form.distribution->support == catalog::Support::kPositive ? 1 : 0;
}

int tallies_per_target(const Group& group) {
  if (group.method == Method::kBlock) return kernels::BlockLayout{group.size}.width();
  return group.method == Method::kSlice || group.method == Method::kBoundedConjugate ||
                 group.method == Method::kMetropolis
             ? 1
             : 0;
}

kernels::FlowLayout layout_of(const Flow& flow) { return {static_cast<int>(flow.members.size()), flow.heads}; }

Layout lay_out(const Graph& graph, const Plan& plan, const std::vector<graph::Monitor>& monitors) {
  Layout layout;
  layout.row_of.assign(graph.size(), graph::kNone);
  int& next = layout.rows.values;
  for (const Group& group : plan.groups) {
    for (const Vertex member : group.members) {
      layout.row_of[member] = next;
      next += 1 + carried_logarithms(graph.form(member));
    }
    layout.first_tallies.push_back(layout.rows.tallies);
    layout.rows.tallies += group.targets() * tallies_per_target(group);
  }
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] == Use::kActive && graph.is_deterministic(vertex)) layout.row_of[vertex] = next++;
  }
  const int sampled = next;
  if (std::ranges::any_of(plan.groups,
                          [](const Group& g) { return g.family != catalog::Family::kNone && g.is_indirect(); })) {
    layout.slope_offset = next;
    next += sampled;
  }
  if (plan.flow) {
    layout.adjoint_offset = next;
    layout.flow_row = next + sampled;
    next = layout.flow_row + kernels::kFlowVectors * layout_of(*plan.flow).size + 1;
  }
  for (const Vertex vertex : plan.derived) layout.row_of[vertex] = next++;
  if (layout.rows.tallies > 0) layout.impossible_tally = layout.rows.tallies++;
  layout.flow_tally = layout.rows.tallies;
  if (plan.flow) layout.rows.tallies += layout_of(*plan.flow).width();
  if (plan.method == manychain::Method::kRejection) layout.rows.tallies = kernels::kRejectionTallies;
  layout.deviance_row = next++;
  layout.log_density_row = next++;
  layout.rows.watched = static_cast<int>(monitors.size()) + 1;
  return layout;
}

}  // namespace manychain::plan
