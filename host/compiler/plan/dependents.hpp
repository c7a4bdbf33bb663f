// Which vertices take part in sampling, and what a change of some of them reaches.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/compiler/graph/graph.hpp"
#include "host/compiler/graph/monitors.hpp"

namespace manychain::plan {

using graph::Graph;
using graph::Vertex;

enum class Use : char {
  kUnused,
  kDerived,  // only a monitor needs it, so it is computed or drawn forward after each sweep
  kActive,   // an observed node or an ancestor of one
  kAdded,    // to the model, by summing hidden states out
};

/// True of a level, and of a truncated node whose distribution function is not implemented.
[[nodiscard]] bool lacks_forward_draw(const graph::Form& form);

/// By vertex. A node that lacks a forward draw is active if a monitor needs it.
[[nodiscard]] std::vector<Use> find_uses(const Graph& graph, const std::vector<graph::Monitor>& monitors);

/// The active vertices that read some nodes, directly or through deterministic ones. Its factors are their stochastic
/// children. Both lists ascend.
struct Reach {
  std::vector<Vertex> changed;  // deterministic nodes and lists
  std::vector<Vertex> factors;  // stochastic nodes
};

class Dependents {
 public:
  Dependents(const Graph& graph, const std::vector<Use>& uses);

  /// The result, and what `is_reached` says, last until the next call.
  const Reach& reach(std::span<const Vertex> nodes);
  /// Until the next call of this, `reach` stops at those vertices.
  void set_aside(const Reach& vertices);
  [[nodiscard]] bool is_reached(Vertex vertex) const { return visits_[vertex] == visit_; }

 private:
  void add_children(Vertex parent);

  const Graph& graph_;
  std::vector<std::uint32_t> first_child_;
  std::vector<Vertex> children_;
  std::vector<std::uint32_t> visits_;
  std::uint32_t visit_ = 0;
  Reach reach_;
  Reach aside_;
};

}  // namespace manychain::plan
