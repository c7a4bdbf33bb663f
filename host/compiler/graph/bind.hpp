// The second pass over a block: each instance is evaluated, parents first, and becomes constants or vertices.
#pragma once

#include "host/compiler/graph/graph.hpp"
#include "host/compiler/graph/sums.hpp"
#include "host/compiler/graph/unroll.hpp"

namespace manychain::graph {

/// Fills the variables, forms and vertices of a graph.
class Binder {
 public:
  virtual ~Binder() = default;

  /// Throws InputError for a fault in an expression, or a cycle. It returns the observed sums, which have no effect on
  /// a graph unless that is bound with their eliminations.
  virtual std::vector<ObservedSum> bind_all() = 0;
  /// In place of that, binds what computes the transformed data, which must own them. Throws InputError if one is not
  /// fixed.
  virtual void bind_transforms() = 0;
  /// Binds more relations, as `unroll_more` takes them.
  virtual void extend(const bugs::Program& additions) = 0;
  /// Without its variables, which the graph has.
  [[nodiscard]] virtual const Unrolled& unrolled() const = 0;
};

/// It refers to the graph.
[[nodiscard]] std::unique_ptr<Binder> make_binder(Unrolled unrolled, Graph& graph,
                                                  std::vector<Elimination> eliminations = {});

}  // namespace manychain::graph
