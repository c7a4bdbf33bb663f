// The tables through which generated code reads the instances of a form.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/compiler/graph/interpret.hpp"
#include "host/compiler/ir/value.hpp"

namespace manychain::lower {

using graph::Graph;
using graph::Vertex;
using ir::Primitive;
using ir::Value;

/// A table of operands, and what holds for all of them.
struct OperandColumn {
  Value table;
  int logarithms = 0;            // that follow each value
  bool may_leave_range = false;  // that they imply
  bool finite = true;
  bool has_constants = false;
  bool moves = false;  // in HMC, for some entry

  /// The value at an entry, as it is in that state of memory.
  [[nodiscard]] Value read(const Value& entry, const Value& memory) const;
};

class Context;

/// Some instances of a form. An entry is a position among them. Each table is made when it is first asked for.
class Columns {
 public:
  Columns(Context& context, const graph::Form& form, const std::vector<int>& instances)
      : context_(context), form_(form), instances_(instances) {}

  [[nodiscard]] const graph::Form& form() const { return form_; }
  [[nodiscard]] Value constant(int column, const Value& entry);
  /// The rows of the nodes themselves.
  [[nodiscard]] const OperandColumn& own();
  /// The value of a constant, operand or list term, and the slope in memory of one of the last two.
  [[nodiscard]] Value read(const graph::Term& term, const Value& entry, const Value& memory);
  [[nodiscard]] Value read_slope(const graph::Term& term, const Value& entry, const Value& memory);

  /// The values of all its terms.
  [[nodiscard]] graph::TermValues<catalog::Symbolic> terms(const Value& entry, const Value& memory);

  [[nodiscard]] const OperandColumn& operands(int column);

  /// Whether each list that they read has one size for all instances.
  [[nodiscard]] bool has_even_lists() const;

  [[nodiscard]] std::vector<Vertex> vertices() const;

  /// A table with `entry(vertex)` for each instance.
  template <class Entry>
  [[nodiscard]] Value per_instance(const Entry& entry) const {
    std::vector<int> entries(instances_.size());
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = entry(form_.vertices[instances_[i]]);
    return ir::table(std::move(entries));
  }

 private:
  Context& context_;
  const graph::Form& form_;
  const std::vector<int>& instances_;
  std::map<int, Value> constants_;
  std::map<int, OperandColumn> operands_;
  std::optional<OperandColumn> own_;
};

}  // namespace manychain::lower
