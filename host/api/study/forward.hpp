// Draws of all nodes of a graph, parents first. Whatever it still observes is a condition, which is met by rejection.
#pragma once

#include <cstdint>
#include <vector>

#include "host/compiler/graph/values.hpp"

namespace manychain::study {

/// It refers to the graph.
class ForwardSampler {
 public:
  /// `ignored` are observed vertices that are no conditions. Throws InputError if the wanted vertices depend on a node
  /// that cannot be drawn, or that a continuous datum informs.
  ForwardSampler(const graph::Graph& graph, const std::vector<graph::Vertex>& wanted,
                 const std::vector<graph::Vertex>& ignored);

  /// Whether `draw` gives it a value. An unknown above data that have no bearing on what is wanted gets none.
  [[nodiscard]] bool has_value(graph::Vertex vertex) const { return parts_[vertex] != Part::kNone; }

  /// Throws InputError if the draw leaves the range of a double, or the conditions are too seldom met.
  [[nodiscard]] graph::Values draw(std::size_t number, std::uint64_t seed) const;

 private:
  enum class Part : char {
    kNone,
    kNeeded,     // by what is wanted
    kCondition,  // observed, and connected to that by unknowns
    kDerived,    // drawn or computed only for its true value
  };

  void find_parts(const std::vector<graph::Vertex>& wanted, const std::vector<graph::Vertex>& ignored);
  void require_drawable(graph::Vertex vertex) const;
  /// The condition that failed, if any.
  [[nodiscard]] graph::Vertex attempt(graph::Values& values, kernels::Stream<double> stream) const;

  const graph::Graph& graph_;
  std::vector<Part> parts_;
  std::vector<bool> is_wanted_;
  std::vector<bool> is_random_;  // an unknown, or below one
};

}  // namespace manychain::study
