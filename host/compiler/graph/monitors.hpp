#pragma once

#include <string>
#include <vector>

#include "host/compiler/graph/graph.hpp"

namespace manychain::graph {

/// One scalar of the summary.
struct Monitor {
  /// kComponent is the log likelihood, with the hidden states summed out, of the component whose first factor it names.
  enum class Kind { kVertex, kConstant, kDeviance, kComponent };

  std::string name;
  Kind kind = Kind::kVertex;
  Vertex vertex = kNone;
  double constant = 0;
  bool prefers_logarithm = false;  // which is then watched, if the node is positive and unbounded
};

/// None if the element has no value.
[[nodiscard]] std::optional<Monitor> monitor_of(const Graph& graph, Place place);
/// The same without a name.
[[nodiscard]] std::optional<Monitor> value_at(const Graph& graph, Place place);

/// The scalars that lists such as "a,b[1,2:3]" name, each once and in that order. With no lists, the variables that
/// a user most likely wants. Throws InputError for a name or index that the model lacks.
[[nodiscard]] std::vector<Monitor> find_monitors(const Graph& graph, const std::vector<std::string>& lists);

}  // namespace manychain::graph
