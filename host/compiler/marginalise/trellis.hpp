// Variable elimination, which along a chain is the forward algorithm.
//
// It sums the finite nodes of one component out. They are taken down a tree in which the nodes of each factor lie on
// one path. Two assignments of the nodes above are one state if they leave the same formulas for the factors that have
// begun and not ended. So a chain has as many states as a node has values, `prod(1 - z[1:t])` adds one, and the
// branches of a tree are summed apart.
#pragma once

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/marginalise/counts.hpp"

namespace manychain::marginalise {

struct Trellis {
  std::vector<graph::WholeRange> supports;  // by position, which is also a node's target
  std::vector<Expression> factors;          // laws, and trees of counts, whose nodes are the further targets in turn
};

/// `shapes` are those that the trees of counts name. Throws OverBudget if the states are too many for it to pay.
[[nodiscard]] Pattern sum_trellis(const Trellis& trellis, const std::vector<CountShape>& shapes,
                                  Expressions& expressions, CircuitBuilder& circuit);

}  // namespace manychain::marginalise
