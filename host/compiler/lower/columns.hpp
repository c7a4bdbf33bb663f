// The tables through which generated code reads the instances of a form.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "host/compiler/graph/interpret.hpp"
#include "host/compiler/ir/program.hpp"
#include "host/compiler/plan/layout.hpp"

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

/// What all parts of the lowering share.
class Context {
 public:
  Context(const Graph& graph_in, const plan::Plan& plan_in, const plan::Layout& layout_in);

  /// Equal instances of a form share their tables.
  [[nodiscard]] Columns& columns(int form, const std::vector<int>& instances);
  [[nodiscard]] OperandColumn operand_column(const std::vector<graph::Operand>& operands);

  /// The plan must have one.
  [[nodiscard]] const plan::Hmc& hmc() const { return plan.hmc.value(); }  // NOLINT(*-unchecked-optional-access)

  /// Adds `name(parameters...)`, whose body `write(writer, parameters)` writes, and returns its number.
  template <class Write>
  int define(const std::string& name, int parameters, const Write& write) {
    ir::Procedure procedure{name, {}, {}, plan.hmc.has_value()};
    for (int i = 0; i < parameters; ++i) procedure.parameters.push_back(binders.make(ir::Type::kIndex));
    write(ir::Writer(binders, procedure.body), procedure.parameters);
    program.procedures.push_back(std::move(procedure));
    return static_cast<int>(program.procedures.size()) - 1;
  }

  const Graph& graph;  // extended by the plan's marginal
  const plan::Plan& plan;
  const plan::Layout& layout;
  std::vector<double> constants;  // those of the graph, and then some with their logarithms
  Value lists;                    // Graph::lists with rows in place of vertices
  Value slope_offset;
  Value adjoint_offset;
  ir::Binders binders;
  ir::Program program;
  std::optional<int> refresh;  // the procedure of `define_refresh`, once there is one

 private:
  /// What some operands have in common. Constants can be given any logarithms.
  struct Carried {
    int logarithms = 0;
    bool may_leave_range = false;
  };

  [[nodiscard]] Carried carried_by(std::span<const graph::Operand> operands) const;
  /// Its row or list, or a constant that is followed by its logarithms if others are.
  [[nodiscard]] int entry_of(graph::Operand operand, const Carried& carried);
  [[nodiscard]] Value list_table();

  std::unordered_map<Vertex, Carried> carried_by_lists_;
  std::map<std::pair<int, std::vector<int>>, std::optional<Columns>> columns_;
};

/// A size or position that depends on the data, and so must not stand in the source.
[[nodiscard]] Value sized(int number);

/// The random numbers of a site, on that path of Stream::branch.
[[nodiscard]] Value stream_at(const Value& site, int path = 0);

void store(ir::Writer& writer, const Value& row, const Value& value);
/// Also stores that many of its logarithms in the rows that follow.
void store_carried(ir::Writer& writer, const Value& row, int logarithms, const Value& value);
/// Where a mishap of `nodes[entry]` is counted. They are unknowns of one form.
[[nodiscard]] Value mishap_tally(const Context& context, std::span<const Vertex> nodes, const Value& entry,
                                 plan::Mishap mishap);
/// Counts the lanes of `mask` there.
void count_failed_draws(ir::Writer& writer, const Context& context, std::span<const Vertex> nodes, const Value& entry,
                        const Value& mask);
void store_slope(ir::Writer& writer, const Context& context, const Value& row, const Value& slope);

}  // namespace manychain::lower
