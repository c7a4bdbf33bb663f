// What nodes and sweeps cost, as counts of operations.
#pragma once

#include "host/compiler/plan/plan.hpp"

namespace manychain::plan {

/// The IR counts about four additions for each operation of `cost_of`.
constexpr double kCostPerWork = 0.25;

/// Roughly the arithmetic operations of a node's value or density.
[[nodiscard]] double cost_of(const Graph& graph, Vertex vertex);

/// Of a sweep, without what is only monitored.
struct SweepCost {
  double all = 0;
  double serial = 0;  // that must be done in order, however many threads there are
  std::size_t observations = 0;
  std::size_t unknowns = 0;
};

[[nodiscard]] SweepCost cost_of_sweep(const Graph& graph, const Plan& plan);

}  // namespace manychain::plan
