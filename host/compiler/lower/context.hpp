// The program that is being written, and the reads and writes of rows that all its parts make.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "host/compiler/ir/program.hpp"
#include "host/compiler/lower/columns.hpp"
#include "host/compiler/plan/layout.hpp"

namespace manychain::lower {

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
/// Where a mishap of `nodes[entry]` is counted. They are unknowns of one form.
[[nodiscard]] Value mishap_tally(const Context& context, std::span<const Vertex> nodes, const Value& entry,
                                 plan::Mishap mishap);
/// Counts the lanes of `mask` there.
void count_failed_draws(ir::Writer& writer, const Context& context, std::span<const Vertex> nodes, const Value& entry,
                        const Value& mask);
void store_slope(ir::Writer& writer, const Context& context, const Value& row, const Value& slope);

}  // namespace manychain::lower
