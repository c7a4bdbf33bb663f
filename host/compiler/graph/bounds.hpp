// Interval arithmetic on a graph: what values a vertex could take, whatever the unknowns are.
#pragma once

#include <algorithm>
#include <span>

#include "host/compiler/graph/graph.hpp"

namespace manychain::graph {

struct Interval {
  double lower = -kernels::kInfinity;
  double upper = kernels::kInfinity;
  int elements = 1;  // of a list, for which the ends hold all elements

  /// The part inside `other`. If there is none, the end that is nearest to it.
  [[nodiscard]] Interval within(const Interval& other) const {
    return {std::min(std::max(lower, other.lower), upper), std::max(std::min(upper, other.upper), lower)};
  }
};

/// The whole line for a function that has no rule.
[[nodiscard]] Interval bounds_of_call(const catalog::Function& function, std::span<const Interval> arguments);

/// Its effort is limited, and what it has not looked at is unbounded.
class Bounds {
 public:
  explicit Bounds(const Graph& graph) : graph_(graph) {}

  [[nodiscard]] Interval of(Operand operand);

 private:
  [[nodiscard]] Interval of_node(Vertex vertex);

  static constexpr int kMostVisits = 256;

  const Graph& graph_;
  int visits_left_ = kMostVisits;
};

}  // namespace manychain::graph
