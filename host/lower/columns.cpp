#include "host/lower/columns.hpp"

#include <algorithm>

namespace manychain::lower {
namespace {

using ir::Type;

Value list_table(const Graph& graph, const plan::Layout& layout) {
  std::vector<int> entries = graph.lists;
  for (std::size_t size = 0; size < entries.size(); size += entries[size] + 1) {
    for (int& operand : std::span(entries).subspan(size + 1, entries[size]))
      operand = operand < 0 ? operand : layout.row_of[operand];
  }
  return ir::table(std::move(entries));
}

}  // namespace

Value OperandColumn::read(const Value& entry, const Value& memory) const {
  const Value operand = ir::column(table, entry);
  const auto row = [&](int offset) {
    return ir::after(
        memory, ir::opaque(Type::kReal, has_constants ? "c.values()[{}]" : "c.load({})", {ir::offset(operand, offset)}),
        finite);
  };
  if (logarithms == 0) return row(0);
  return logarithms == 1 ? ir::carry(row(0), row(1)) : ir::carry(row(0), row(1), row(2));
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

const OperandColumn& Columns::own() {
  if (own_) return *own_;
  std::vector<Vertex> vertices;
  vertices.reserve(instances_.size());
  for (const int instance : instances_) vertices.push_back(form_.vertices[instance]);
  return own_.emplace(context_.operand_column(vertices));
}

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
  const OperandColumn& column = operands(term.column);
  if (term.kind != graph::Term::Kind::kList) return column.read(entry, memory);
  return ir::after(memory, ir::opaque(Type::kList, "List<Real>{c.values(), {} + {}}",
                                      {context_.lists, ir::column(column.table, entry)}));
}

Value Columns::read_slope(const graph::Term& term, const Value& entry, const Value& memory) {
  const Value operand = ir::column(operands(term.column).table, entry);
  return ir::after(memory, term.kind == graph::Term::Kind::kList
                               ? ir::opaque(Type::kList, "List<Real>{c.slopes({}), {} + {}}",
                                            {context_.slope_offset, context_.lists, operand})
                               : ir::opaque(Type::kReal, "c.slopes({})[{}]", {context_.slope_offset, operand}));
}

Context::Context(const Graph& graph_in, const plan::Plan& plan_in, const plan::Layout& layout_in)
    : graph(graph_in),
      plan(plan_in),
      layout(layout_in),
      lists(list_table(graph, layout)),
      slope_offset(sized(layout.slope_offset)),
      adjoint_offset(sized(layout.adjoint_offset)) {}

Columns& Context::columns(int form, const std::vector<int>& instances) {
  auto& [key, shared] = *columns_.try_emplace({form, instances}).first;
  return shared ? *shared : shared.emplace(*this, graph.forms[form], key.second);
}

OperandColumn Context::operand_column(const std::vector<graph::Operand>& operands) const {
  OperandColumn column{0, 2};
  std::vector<int> entries;
  entries.reserve(operands.size());
  for (const graph::Operand operand : operands) {
    const bool sampled = operand >= 0 && graph.is_unknown(operand) && plan.uses[operand] == plan::Use::kActive;
    column.logarithms = std::min(column.logarithms, sampled ? plan::carried_logarithms(graph.form(operand)) : 0);
    column.finite = column.finite && sampled;
    column.has_constants = column.has_constants || operand < 0;
    column.moves = column.moves || (operand >= 0 && plan.flow && plan.flow->moves[operand]);
    if (operand < 0) {
      entries.push_back(operand);
    } else {
      entries.push_back(graph.is_list(operand) ? graph.nodes[operand].instance : layout.row_of[operand]);
    }
  }
  column.table = ir::table(std::move(entries));
  return column;
}

Value sized(int number) { return ir::column(ir::table(std::vector{number}), ir::index(0)); }

void call(ir::Writer& writer, const std::string& procedure, const std::vector<Value>& arguments) {
  std::string format = procedure + "(c";
  for (std::size_t i = 0; i < arguments.size(); ++i) format += ", {}";
  writer.run(ir::opaque(Type::kOpaque, format + ")", arguments));
}

void store(ir::Writer& writer, const Value& row, const Value& value) {
  writer.run(ir::call(Type::kOpaque, "c.store", {row, value}));
}

void store_carried(ir::Writer& writer, const Value& row, int logarithms, const Value& value) {
  store(writer, row, value);
  if (logarithms >= 1) store(writer, ir::offset(row, 1), log(value));
  if (logarithms == 2) store(writer, ir::offset(row, 2), log1m(value));
}

void store_slope(ir::Writer& writer, const Context& context, const Value& row, const Value& slope) {
  store(writer, ir::opaque(Type::kIndex, "{} + {}", {row, context.slope_offset}), slope);
}

}  // namespace manychain::lower
