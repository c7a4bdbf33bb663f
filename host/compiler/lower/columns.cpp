#include "host/compiler/lower/columns.hpp"

#include <algorithm>

namespace manychain::lower {
namespace {

/// `part(0)` is the value or the list, and its logarithms follow.
template <class Part>
Value with_logarithms(const OperandColumn& column, const Part& part) {
  if (column.logarithms == 0) return part(0);
  return ir::carry(part(0), part(1), column.logarithms == 2 ? std::optional(part(2)) : std::nullopt,
                   column.may_leave_range);
}

}  // namespace

Value OperandColumn::read(const Value& entry, const Value& memory) const {
  const Value operand = ir::column(table, entry);
  const auto row = [&](int offset) {
    return ir::after(memory,
                     ir::call(has_constants ? Primitive::load_operand : Primitive::load, {ir::offset(operand, offset)}),
                     finite);
  };
  return with_logarithms(*this, row);
}

Value Columns::constant(int column, const Value& entry) {
  if (!constants_.contains(column)) {
    std::vector<double> values;
    values.reserve(instances_.size());
    for (const int instance : instances_) values.push_back(form_.constant(instance, column));
    constants_[column] = ir::table(std::move(values));
  }
  return ir::column(constants_[column], entry);
}

std::vector<Vertex> Columns::vertices() const {
  std::vector<Vertex> all;
  all.reserve(instances_.size());
  for (const int instance : instances_) all.push_back(form_.vertices[instance]);
  return all;
}

const OperandColumn& Columns::own() { return own_ ? *own_ : own_.emplace(context_.operand_column(vertices())); }

const OperandColumn& Columns::operands(int column) {
  if (const auto found = operands_.find(column); found != operands_.end()) return found->second;
  // An operand that a formula names twice is read once.
  for (const auto& entry : operands_) {
    const auto same = [&](int instance) {
      return form_.operands_of(instance)[entry.first] == form_.operands_of(instance)[column];
    };
    if (std::ranges::all_of(instances_, same)) return operands_[column] = entry.second;
  }
  std::vector<graph::Operand> values;
  values.reserve(instances_.size());
  for (const int instance : instances_) values.push_back(form_.operands_of(instance)[column]);
  return operands_[column] = context_.operand_column(values);
}

bool Columns::has_even_lists() const {
  return std::ranges::all_of(form_.terms, [&](const graph::Term& term) {
    const auto size = [&](int instance) {
      return context_.graph.parents(form_.operands_of(instance)[term.column]).size();
    };
    return term.kind != graph::Term::Kind::kList ||
           std::ranges::adjacent_find(instances_, std::not_equal_to{}, size) == instances_.end();
  });
}

Value Columns::read(const graph::Term& term, const Value& entry, const Value& memory) {
  if (term.kind == graph::Term::Kind::kConstant) return constant(term.column, entry);
const OperandColumn& column = operands(term.column);
if (term.kind != graph::Term::Kind::kList) return column.read(entry, memory);
  const Value position = ir::column(column.table, entry);
  return with_logarithms(column, [&](int shift) {
    return ir::after(memory, ir::call(Primitive::list_of, {context_.lists, position, ir::index(shift), ir::index(0)}));
  });
}

graph::TermValues<catalog::Symbolic> Columns::terms(const Value& entry, const Value& memory) {
return graph::interpret(form_, [&](const graph::Term& term) { return read(term, entry, memory); });
}

Value Columns::read_slope(const graph::Term& term, const Value& entry, const Value& memory) {
  const Value operand = ir::column(operands(term.column).table, entry);
  return ir::after(memory,
                   term.kind == graph::Term::Kind::kList
                       ? ir::call(Primitive::list_of, {context_.lists, operand, ir::index(0), context_.slope_offset})
                       : ir::call(Primitive::load_slope, {context_.slope_offset, operand}));
}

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

void store_carried(ir::Writer& writer, const Value& row, int logarithms, const Value& value) {
  store(writer, row, value);
  if (logarithms >= 1) store(writer, ir::offset(row, 1), log(value));
  if (logarithms == 2) store(writer, ir::offset(row, 2), log1m(value));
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
