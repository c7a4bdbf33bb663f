#include "host/compiler/plan/layout.hpp"

#include <algorithm>

#include "host/compiler/plan/logarithms.hpp"
#include "kernels/reduce/record_weighted.hpp"
#include "kernels/samplers/block_layout.hpp"
#include "kernels/samplers/jump_layout.hpp"

namespace manychain::plan {

int tallies_per_target(const Group& group) {
  constexpr std::array kWithOneWidth{Method::kSlice, Method::kBoundedConjugate, Method::kMetropolis, Method::kExchange,
                                     Method::kShift, Method::kTiedSlice,        Method::kRidge};
  if (group.method == Method::kBlock) return kernels::BlockLayout{group.size}.width();
  return static_cast<int>(std::ranges::count(kWithOneWidth, group.method));
}

kernels::HmcLayout layout_of(const Hmc& hmc) {
  return {static_cast<int>(hmc.members.size()), hmc.heads, hmc.preconditioned, hmc.stand_ins, hmc.integrable};
}

kernels::JumpLayout layout_of(const Jumps& jumps) { return {static_cast<int>(jumps.members.size()), jumps.on_line}; }

namespace {

void lay_out_marginal(const marginalise::Marginal& marginal, Layout& layout) {
  int& next = layout.rows.values;
  const auto rows_of = [](const marginalise::Field& field) {
    return 1 + 2 * field.cells() + kernels::FieldTable::kVectors * field.variables();
  };
  for (const Vertex term : marginal.circuit.terms) layout.row_of[term] = next++;
  layout.marginal_density_row = next++;
  layout.circuit_row = next;
  next = layout.circuit_node_row(marginal.circuit.nodes()) + marginal.circuit.spare_layers();
  layout.integral_row = std::exchange(next, next + rows_of(marginal.integral));
  layout.preconditioner_row = std::exchange(next, next + rows_of(marginal.preconditioner));
}

}  // namespace

Layout lay_out(const Graph& model, const Plan& plan, const std::vector<graph::Monitor>& monitors) {
  const Graph& graph = plan.extended(model);
  Layout layout;
  layout.row_of.assign(graph.size(), graph::kNone);
  int& next = layout.rows.values;
  layout.logarithms = carried_logarithms(graph);
  const auto place = [&](Vertex node) {
    layout.row_of[node] = next;
    next += 1 + layout.logarithms_of(graph, node);
  };
  for (const Group& group : plan.groups) {
    if (!group.is_extra()) std::ranges::for_each(group.members, place);
    layout.first_tallies.push_back(layout.rows.tallies);
    layout.rows.tallies += group.targets() * tallies_per_target(group);
  }
  layout.unknown_rows = next;
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] == Use::kActive && graph.is_deterministic(vertex)) place(vertex);
    if (plan.uses[vertex] == Use::kAdded && !graph.is_list(vertex) && !graph.is_observed(vertex)) place(vertex);
  }
  const int sampled = layout.sampled_rows = next;
  if (std::ranges::any_of(plan.groups,
                          [](const Group& g) { return g.family != catalog::Family::kNone && g.is_indirect(); })) {
    layout.slope_offset = next;
    next += sampled;
  }
  if (plan.hmc) {
    layout.rows.first_adjoint = next;
    layout.rows.adjoints = sampled;
    layout.hmc_row = next + sampled;
    next = layout.hmc_row + kernels::kHmcVectors * layout_of(*plan.hmc).size + 1;
  }
  if (!plan.marginal->is_empty()) lay_out_marginal(*plan.marginal, layout);
  layout.jump_row = next;
  if (plan.jumps) next += kernels::JumpRows::kPoint + layout_of(*plan.jumps).size + layout.unknown_rows;
  for (const Group& group : plan.groups)
    layout.origin_rows.push_back(std::exchange(next, next + kRowsOfOrigin * static_cast<int>(group.strides.size())));
  layout.first_forward_site = next;
  std::ranges::for_each(plan.derived, place);
  layout.mishap_tallies.assign(graph.forms.size(), graph::kNone);
  for (Vertex vertex = 0; vertex < model.size() && plan.method == manychain::Method::kMcmc; ++vertex) {
    if (!graph.is_unknown(vertex)) continue;
    int& first = layout.mishap_tallies[graph.nodes[vertex].form];
    const int count = kMishaps * static_cast<int>(graph.form(vertex).relations.size());
    if (first == graph::kNone) first = std::exchange(layout.rows.tallies, layout.rows.tallies + count);
  }
  layout.jump_tally = layout.rows.tallies;
  if (plan.jumps) layout.rows.tallies += layout_of(*plan.jumps).width();
  layout.hmc_tally = layout.rows.tallies;
  if (plan.hmc) layout.rows.tallies += layout_of(*plan.hmc).width();
  if (plan.method == manychain::Method::kRejection) layout.rows.tallies = kernels::kRejectionTallies;
  int site = layout.forward_site(graph.size());
  for (const Group& group : plan.groups) layout.first_sites.push_back(std::exchange(site, site + group.targets()));
  layout.circuit_site = site;
  layout.field_site = site + plan.marginal->circuit.layers();
  layout.component_row = next;
  next += static_cast<int>(std::ranges::count(monitors, graph::Monitor::Kind::kComponent, &graph::Monitor::kind));
  layout.deviance_row = next++;
  layout.log_density_row = next++;
  if (plan.path != kernels::Path::kNone) {
    layout.rung_row = std::exchange(next, next + kernels::RungLayout::kRows);
    layout.unsummed_tally = layout.rows.tallies;
    layout.rows.tallies += static_cast<int>(plan.unsummed.size());
    layout.rung_tally = std::exchange(layout.rows.tallies, layout.rows.tallies + kernels::RungLayout::kWidth);
  }
  layout.rows.watched = static_cast<int>(monitors.size()) + 1;
  return layout;
}

graph::Values values_at(const Graph& graph, const Plan& plan, const Layout& layout, std::span<const double> rows) {
  graph::Values values(graph);
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] != Use::kActive) continue;
    if (!graph.is_stochastic(vertex)) values.refresh(vertex);
    if (graph.is_unknown(vertex)) values.set(vertex, rows[layout.row_of[vertex]]);
  }
  return values;
}

}  // namespace manychain::plan
