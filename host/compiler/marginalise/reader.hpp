// From the nodes of a graph to expressions.
#pragma once

#include "host/compiler/marginalise/components.hpp"

namespace manychain::marginalise {

/// A vertex is read as itself, unless it has been given a meaning.
class Reader {
 public:
  /// If it `unrolls`, a sum or product of a list with hidden nodes becomes a running one, whose start can be folded.
  Reader(const Graph& graph, Expressions& expressions, bool unrolls)
      : graph_(graph), expressions_(expressions), unrolls_(unrolls), meanings_(graph.size(), kNone) {}

  void define(Vertex vertex, Expression meaning) { meanings_[vertex] = meaning; }
  void forget(const Component& component);

  /// Gives each of them its formula, or its elements, for a meaning.
  void expand(std::span<const Vertex> stored);

  [[nodiscard]] Expression value(graph::Operand operand);
  [[nodiscard]] Expression formula(Vertex stored);
  [[nodiscard]] Expressions::Law law(Vertex stochastic);

 private:
  Words terms(Vertex node);
  Expression call(const catalog::Function& function, const Words& arguments);
  Expression unroll(std::string_view operation, Words elements);

  const Graph& graph_;
  Expressions& expressions_;
  bool unrolls_;
  std::vector<Expression> meanings_;
};

}  // namespace manychain::marginalise
