#pragma once

#include <vector>

#include "host/plan/dependents.hpp"

namespace manychain::plan {

/// How a value depends on the node being updated, x.
struct Path {
  enum Shape : char { kIndependent, kSame, kScale, kAffine, kOther };  // x; c x; a + b x

  Shape shape = kIndependent;
  bool selected = false;  // or it is independent, as an index that is free of x decides
};

/// Tells whether a node's children all keep its conditional in the family of its prior.
class Conjugacy {
 public:
  explicit Conjugacy(const Graph& graph) : graph_(graph), paths_(graph.size()) {}

  /// The first child that does not, or kNone. The node's prior must have a conjugate family.
  [[nodiscard]] Vertex find_obstacle(Vertex node, const Reach& reach);

 private:
  [[nodiscard]] Path of_operand(graph::Operand operand) const { return operand < 0 ? Path{} : paths_[operand]; }
  [[nodiscard]] Path of_list(Vertex list) const;
  void trace_terms(Vertex vertex);
  bool is_conjugate_child(Vertex child, catalog::Family family);

  const Graph& graph_;
  std::vector<Path> paths_;  // by vertex; all independent between calls
  std::vector<Path> terms_;
};

}  // namespace manychain::plan
