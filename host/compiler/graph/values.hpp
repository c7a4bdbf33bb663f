// A graph's values as plain numbers on the host, for the data block and for starts. Sampling never runs here.
#pragma once

#include <vector>

#include "host/compiler/graph/interpret.hpp"

namespace manychain::graph {

using Law = catalog::Law<catalog::Numeric>;

class Values {
 public:
  explicit Values(const Graph& graph) : graph_(&graph), values_(graph.size()), elements_(graph.lists.size()) {}

  [[nodiscard]] double read(Operand operand) const {
    return operand < 0 ? graph_->constants[~operand] : values_[operand];
  }
  void set(Vertex node, double value) { values_[node] = value; }
  /// Computes a deterministic node or a list from its parents.
  void refresh(Vertex vertex);

  /// A node's law, which refers to the lists here, and its datum or else its value.
  [[nodiscard]] std::pair<Law, double> factor(Vertex node);
  [[nodiscard]] Law law(Vertex node) { return factor(node).first; }
  /// As `factor`, without an allocation. The law lasts until the next call of any of these.
  [[nodiscard]] std::pair<const Law&, double> passing_factor(Vertex node);
  /// The plain values of a node's terms, which last as long.
  [[nodiscard]] const TermValues<catalog::Numeric>& terms(Vertex node) {
    interpret(node);
    return terms_;
  }

 protected:
  const Graph* graph_;

 private:
  [[nodiscard]] catalog::NumberList list(Vertex vertex) const;
  void interpret(Vertex node);

  std::vector<double> values_;    // by vertex
  std::vector<double> elements_;  // laid out as Graph::lists
  TermValues<catalog::Numeric> terms_;
  std::array<catalog::Numeric::Argument, kMaxArguments> arguments_{};
  Law law_;
};

/// By rejection, with the stream's iteration counting the attempts. NaN if none of them fits.
[[nodiscard]] double draw_within_bounds(const Law& law, kernels::Stream<double> stream, kernels::Word attempts);

/// One forward draw of every unknown. Throws InputError if one cannot be made.
[[nodiscard]] Values simulate(const Graph& graph, std::uint64_t seed);

}  // namespace manychain::graph
