// Which level of a factor each position of a variable stands for.
#pragma once

#include "host/api/categories/coding.hpp"
#include "host/compiler/graph/graph.hpp"

namespace manychain::categories {

struct Labelling {
  std::vector<Factor> factors;
  std::map<std::string, std::vector<Factor>> by_variable;  // as `Variable::factors`, of those that have any

  /// Gives the summary its factors, and labels its parameters and the elements that its notes and problems name.
  void apply(Summary& summary) const;
};

/// A position that two groups would label gets no label.
[[nodiscard]] Labelling label_variables(const graph::Graph& graph, const std::vector<Group>& groups);

}  // namespace manychain::categories
