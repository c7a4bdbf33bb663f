// Procedures that run through a table of nodes in order. This form covers any graph.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/compiler/lower/context.hpp"

namespace manychain::lower {

/// Defines `name(begin, end)`, which stores the value of each deterministic node in that stretch of `nodes`, and a
/// forward draw for each stochastic one.
[[nodiscard]] int define_values(Context& context, const std::string& name, const std::vector<Vertex>& nodes);

/// Recomputes some stored nodes, which ascend and may have lists among them.
void write_refresh(Context& context, ir::Writer& writer, std::vector<Vertex> stored);

/// The procedure that does so for all active ones, unless there are none.
[[nodiscard]] std::optional<int> define_refresh(Context& context);

/// Whether there is code for all that a monitor could ask for. In a huge model its tables would cost more than
/// compiling again does.
[[nodiscard]] inline bool serves_any_monitor(const Graph& graph) {
  constexpr int kMostVertices = 200'000;
  return graph.size() <= kMostVertices;
}

/// Runs the steps of `define_values` for the derived nodes. A table picks them from all that there is code for.
void run_derived(Context& context, ir::Writer& writer);

/// The step of a function of a triangle, and its reverse.
void fill_triangle(ir::Writer& writer, Columns& columns, const Value& entry);
void propagate_triangle(ir::Writer& writer, Columns& columns, const Value& entry, const Value& adjoints);

/// Defines `name(begin, end)`, which stores the slope of each node, given those of its operands.
[[nodiscard]] int define_slopes(Context& context, const std::string& name, const std::vector<Vertex>& nodes,
                                bool in_reciprocal);

/// Some steps as runs of one form, for code that goes through all of them.
class Runs {
 public:
  enum Order { kForward, kBackward };
  using Write = std::function<void(ir::Writer&, Columns&, const Value& entry)>;

  /// `depths` is by vertex. Steps of one depth do not read each other.
  Runs(Context& context, const std::vector<Vertex>& nodes, const std::vector<int>& depths);
  /// Of HMC's steps.
  Runs(Context& context, const std::vector<Vertex>& nodes) : Runs(context, nodes, context.hmc().depths) {}
  void write(ir::Writer& writer, Order order, const Write& write_step) const;

 private:
  std::vector<Columns*> forms_;
  int count_ = 0;
  Value cases_;  // these four by run
  Value begins_;
  Value ends_;
  Value independent_;
};

}  // namespace manychain::lower
