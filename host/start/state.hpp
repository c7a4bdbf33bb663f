// One chain's values on the host, for finding a start. Sampling never runs here.
#pragma once

#include <vector>

#include "host/graph/interpret.hpp"
#include "host/plan/dependents.hpp"

namespace manychain::start {

using graph::Vertex;
using Law = catalog::Law<catalog::Numeric>;

/// Some factors at the current values.
struct Score {
  int violations = 0;      // factors that rule the values out
  double log_density = 0;  // of the others
};

class State {
 public:
  explicit State(const graph::Graph& graph) : graph_(&graph), values_(graph.size()), elements_(graph.lists.size()) {}

  [[nodiscard]] double value(Vertex vertex) const { return values_[vertex]; }
  /// It refers to this state's lists, so it follows later changes of them.
  [[nodiscard]] Law law(Vertex node);
  /// The node's datum, or else its value.
  [[nodiscard]] double outcome(Vertex node);

  void set(Vertex node, double value) { values_[node] = value; }
  /// Computes a deterministic node or a list from its parents.
  void refresh(Vertex vertex);

  [[nodiscard]] Score score(Vertex factor);
  /// Sets the node, refreshes what it reaches, and scores its prior and its children.
  Score move(Vertex node, double value, const plan::Reach& reach);

 private:
  [[nodiscard]] double read(graph::Operand operand) const {
    return operand < 0 ? graph_->constants[~operand] : values_[operand];
  }
  void interpret(Vertex node);

  const graph::Graph* graph_;
  std::vector<double> values_;    // by vertex
  std::vector<double> elements_;  // laid out as Graph::lists
  graph::TermValues<catalog::Numeric> terms_;
};

}  // namespace manychain::start
