// The areas of an intrinsic CAR as a field's variables, in place of the contrasts that are its unknowns.
#pragma once

#include "host/compiler/marginalise/components.hpp"
#include "host/compiler/marginalise/field.hpp"

namespace manychain::marginalise {

/// The tree among whose vertices it is, or null.
[[nodiscard]] const catalog::Contrasts* tree_of(const Graph& graph, Vertex vertex);

/// Whether it is a term of a prior, or of a density of data, with the form of a normal's.
[[nodiscard]] bool is_quadratic(const graph::Form& form);

struct Areas {
  const catalog::Contrasts* tree = nullptr;
  /// By leaf: the position of the unknown of that number among the component's hidden nodes. Empty unless all are
  /// there.
  std::vector<int> variables;

  /// `first` is the number of the component's first variable in the field.
  void add_to(std::vector<Field::Node>& nodes, std::vector<Constraint>& constraints, int first) const;
};

/// For each tree that has an unknown in the component.
[[nodiscard]] std::vector<Areas> find_areas(const Graph& graph, const Component& component);

}  // namespace manychain::marginalise
