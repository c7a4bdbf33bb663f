// What the data alone say about a stochastic node.
#pragma once

#include <optional>
#include <string>

#include "host/compiler/graph/graph.hpp"

namespace manychain::graph {

struct WholeRange {
  int first = 0;
  int last = 0;

  [[nodiscard]] int size() const { return last - first + 1; }
  bool operator==(const WholeRange&) const = default;
};

/// The values that a discrete node can take, if they are finitely many whatever the unknowns are.
[[nodiscard]] std::optional<WholeRange> finite_support(const Graph& graph, Vertex vertex);

/// That of a node which is known to have one.
[[nodiscard]] inline WholeRange enumerated_support(const Graph& graph, Vertex vertex) {
  return finite_support(graph, vertex).value_or(WholeRange{});
}

/// Whether the data alone keep it from going below 0.
[[nodiscard]] bool is_never_negative(const Graph& graph, Vertex vertex);

/// Whether its density could be infinite at the lower end of its support.
[[nodiscard]] bool may_have_pole(const Graph& graph, Vertex vertex);

/// Whether two nodes have one law, with the same constants and parents.
[[nodiscard]] bool have_same_prior(const Graph& graph, Vertex a, Vertex b);

/// Throws InputError if no values of the unknowns could make the node's parameters valid and its datum possible.
void check_possible(const Graph& graph, Vertex vertex);

/// "dbin(probability = 0.5, size = 10) T(2, )". A NaN is shown as `unknown`.
[[nodiscard]] std::string describe(const catalog::Law<catalog::Numeric>& law, std::string_view unknown);

}  // namespace manychain::graph
