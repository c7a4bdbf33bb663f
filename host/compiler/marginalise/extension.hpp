// From expressions back to nodes, which are added to a copy of the graph.
#pragma once

#include <unordered_map>

#include "host/compiler/marginalise/expressions.hpp"

namespace manychain::marginalise {

class Extension {
 public:
  Extension(const Graph& graph, Expressions& expressions) : original_(graph), expressions_(expressions) {}

  /// The vertex or constant that has its value. For a law with a value, an observed node. It may have no hidden node.
  [[nodiscard]] graph::Operand store(Expression x);

  /// A new unknown, which is never the same as another.
  [[nodiscard]] Vertex add_unknown(const Expressions::Law& law);

  /// One whose value something else sets.
  [[nodiscard]] Vertex add_placeholder();

  [[nodiscard]] const Graph& graph() const { return graph_ ? *graph_ : original_; }
  [[nodiscard]] Graph take() && { return std::move(own()); }

 private:
  Graph& own();
  void store_parts(Expression x);
  [[nodiscard]] bool is_stored_apart(Expression x) const;
  int add_term(graph::Form& draft, Expression x, bool is_root = false);
  Vertex add_law(const Expressions::Law& law);
  Vertex add_list(const Words& elements);
  Vertex finish(const graph::Form& draft);

  const Graph& original_;
  Expressions& expressions_;
  std::optional<Graph> graph_;  // copied when it is first added to
  std::unordered_map<Expression, Vertex> stored_;
  Interner formulas_;
};

}  // namespace manychain::marginalise
