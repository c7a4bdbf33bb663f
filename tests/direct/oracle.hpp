// A plain evaluation of a graph in wide arithmetic: every node from its formula, and every density in full.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "host/compiler/graph/graph.hpp"
#include "tests/direct/laws.hpp"

namespace manychain::test {

using graph::Vertex;

/// Nodes that depend on each other, and on no other unknown. All lists ascend.
struct Component {
  const graph::Graph* graph = nullptr;
  std::vector<Vertex> nodes;
  std::vector<Vertex> unknowns;
  std::vector<Vertex> factors;    // the observed nodes, and the unknowns that they depend on
  std::vector<Vertex> predicted;  // the other unknowns, which are no part of any conditional
};

[[nodiscard]] std::vector<Component> components_of(const graph::Graph& graph);

/// The values of a component's unknowns, and all that follows. A copy shares what has been computed.
class WideState {
 public:
  explicit WideState(const Component& component);

  void set(Vertex unknown, const Wide& value);
  [[nodiscard]] const Wide& value(Vertex node) const;
  [[nodiscard]] const WideLaw& law(Vertex node) const;
  [[nodiscard]] const WideDensity& density(Vertex node) const;

  /// Of the factors. A discrete node in `summed` is summed out, and a continuous one integrated over the interval that
  /// its dinterval child shows.
  [[nodiscard]] WideDensity joint(std::span<const Vertex> summed = {}) const;
  [[nodiscard]] bool is_in_range() const;

 private:
  struct Evaluated {
    Wide value;  // unless it is unknown
    WideLaw law;
  };

  [[nodiscard]] const Evaluated& evaluated(Vertex node) const;
  [[nodiscard]] Wide operand(graph::Operand operand) const;
  [[nodiscard]] WideDensity sum_over(std::span<const Vertex> summed, std::vector<Vertex> factors) const;

  const Component* component_;
  // By vertex, and null until they are needed.
  std::vector<std::shared_ptr<const Wide>> unknowns_;
  mutable std::vector<std::shared_ptr<const Evaluated>> evaluated_;
  mutable std::vector<std::shared_ptr<const WideDensity>> densities_;
};

}  // namespace manychain::test
