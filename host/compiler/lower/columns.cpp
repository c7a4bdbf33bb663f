#include "host/compiler/lower/columns.hpp"

#include <algorithm>

#include "host/compiler/lower/context.hpp"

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

}  // namespace manychain::lower
