#include "host/compiler/lower/context.hpp"

#include <algorithm>
#include <cmath>

namespace manychain::lower {

Context::Context(const Graph& graph_in, const plan::Plan& plan_in, const plan::Layout& layout_in)
    : graph(plan_in.extended(graph_in)),
      plan(plan_in),
      layout(layout_in),
      constants(graph.constants),
      slope_offset(sized(layout.slope_offset)),
      adjoint_offset(sized(layout.rows.first_adjoint)) {
  lists = list_table();
}

Context::Carried Context::carried_by(std::span<const graph::Operand> operands) const {
  Carried all{2, false};
  for (const graph::Operand operand : operands) {
    Carried own{2, true};
    if (operand >= 0 && graph.is_list(operand)) {
      const auto found = carried_by_lists_.find(operand);
      own = found != carried_by_lists_.end() ? found->second : Carried{};
    } else if (operand >= 0) {
      own = {layout.logarithms_of(graph, operand), !graph.is_unknown(operand)};
    }
    all = {std::min(all.logarithms, own.logarithms), all.may_leave_range || own.may_leave_range};
  }
  return std::ranges::all_of(operands, [](graph::Operand operand) { return operand < 0; }) ? Carried{} : all;
}

int Context::entry_of(graph::Operand operand, const Carried& carried) {
  if (operand >= 0) return graph.is_list(operand) ? graph.nodes[operand].instance : layout.row_of[operand];
  if (carried.logarithms == 0) return operand;
  const double x = constants[~operand];
  constants.insert(constants.end(), {std::log1p(-x), std::log(x), x});
  return ~static_cast<int>(constants.size() - 1);
}

Value Context::list_table() {
  std::vector<int> entries = graph.lists;
  for (Vertex list = 0; list < graph.size(); ++list) {
    if (!graph.is_list(list)) continue;
    const Carried carried = carried_by(graph.parents(list));
    if (carried.logarithms > 0) carried_by_lists_[list] = carried;
    std::ranges::transform(graph.parents(list), entries.begin() + graph.nodes[list].instance + 1,
                           [&](graph::Operand element) { return entry_of(element, carried); });
  }
  return ir::table(std::move(entries));
}

Columns& Context::columns(int form, const std::vector<int>& instances) {
  auto& [key, shared] = *columns_.try_emplace({form, instances}).first;
  return shared ? *shared : shared.emplace(*this, graph.forms[form], key.second);
}

OperandColumn Context::operand_column(const std::vector<graph::Operand>& operands) {
  const Carried carried = carried_by(operands);
  OperandColumn column{0, carried.logarithms, carried.may_leave_range};
  std::vector<int> entries;
  entries.reserve(operands.size());
  for (const graph::Operand operand : operands) {
    const bool sampled = operand >= 0 && graph.is_unknown(operand) && plan.uses[operand] == plan::Use::kActive;
    column.finite = column.finite && sampled;
    column.has_constants = column.has_constants || operand < 0;
    column.moves = column.moves || (operand >= 0 && plan.hmc && plan.hmc->moves[operand]);
    entries.push_back(entry_of(operand, carried));
  }
  column.table = ir::table(std::move(entries));
  return column;
}

Value sized(int number) { return ir::column(ir::table(std::vector{number}), ir::index(0)); }

Value stream_at(const Value& site, int path) { return ir::call(Primitive::stream_of, {site, ir::index(path)}); }

void store(ir::Writer& writer, const Value& row, const Value& value) {
  writer.run(ir::call(Primitive::store, {row, value}));
}

Value mishap_tally(const Context& context, std::span<const Vertex> nodes, const Value& entry, plan::Mishap mishap) {
  const auto tally_of = [&](Vertex node) { return context.layout.mishap_tally_of(context.graph, node) + mishap; };
  if (!context.graph.form(nodes[0]).is_shared()) return sized(tally_of(nodes[0]));
  std::vector<int> tallies(nodes.size());
  std::ranges::transform(nodes, tallies.begin(), tally_of);
  return ir::column(ir::table(std::move(tallies)), entry);
}

void count_failed_draws(ir::Writer& writer, const Context& context, std::span<const Vertex> nodes, const Value& entry,
                        const Value& mask) {
  if (context.layout.mishap_tallies[context.graph.nodes[nodes[0]].form] == graph::kNone) return;
  writer.run(
      ir::call(Primitive::count_events, {mishap_tally(context, nodes, entry, plan::kFailedDraws), select(mask, 1, 0)}));
}

void store_slope(ir::Writer& writer, const Context& context, const Value& row, const Value& slope) {
  store(writer, ir::offset(row, context.slope_offset), slope);
}

}  // namespace manychain::lower
