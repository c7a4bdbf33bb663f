#pragma once

#include <unordered_map>
#include <vector>

#include "host/compiler/plan/dependents.hpp"

namespace manychain::plan {

/// How a value depends on the node being updated, x.
struct Path {
  enum Shape : char { kIndependent, kSame, kScale, kAffine, kOther };  // x; c x; a + b x

  Shape shape = kIndependent;
  bool selected = false;  // or it is independent, as an index that is free of x decides
  bool inverted = false;  // the shape is that in 1 / x
};

/// Tells whether a node's children all keep its conditional in one family.
class Conjugacy {
 public:
  explicit Conjugacy(const Graph& graph);

  /// The first child that does not suit the family, or kNone.
  [[nodiscard]] Vertex find_obstacle(Vertex node, const Reach& reach, catalog::Family family);
  /// The same for each of several nodes, at once. It may find an obstacle that none has by itself.
  [[nodiscard]] Vertex find_joint_obstacle(std::span<const Vertex> nodes, const Reach& reach,
                                           std::span<const Vertex> children, catalog::Family family);

 private:
  void trace(const Reach& reach);
  [[nodiscard]] Vertex first_obstacle(std::span<const Vertex> children, const Reach& reach, catalog::Family family);
  [[nodiscard]] Path of_operand(graph::Operand operand) const { return operand < 0 ? Path{} : paths_[operand]; }
  [[nodiscard]] Path of_list(Vertex list) const;
  void trace_terms(Vertex vertex);
  bool is_conjugate_child(Vertex child, catalog::Family family);

  [[nodiscard]] bool holds_all_shares_or_none(std::vector<graph::Operand> weights) const;
  bool are_shares(Vertex list);

  const Graph& graph_;
  std::unordered_map<Vertex, const graph::Composite*> simplex_of_;  // by the breaks of each Dirichlet
  std::vector<graph::Operand> shares_;  // the Dirichlet's elements that depend on the node, sorted
  Vertex checked_list_ = graph::kNone;
  std::vector<Path> paths_;  // by vertex; all independent between calls
  std::vector<Path> terms_;
};

}  // namespace manychain::plan
