// One chain's values while a start is sought, and how well they fit.
#pragma once

#include <cstdint>

#include "host/compiler/graph/values.hpp"
#include "host/compiler/plan/plan.hpp"
#include "host/compiler/start/proposals.hpp"

namespace manychain::start {

using graph::Vertex;

/// Some factors at the current values.
struct Score {
  int violations = 0;      // factors that rule the values out
  std::int64_t depth = 0;  // the sum of their vertices
  double gap = 0;          // how far they are from allowing them, where that can be measured
  double log_density = 0;  // of the others

  Score& operator+=(const Score& other);
  /// Whether it is nearer to having no violation. One that has passed from a node to its parent is nearer, since a
  /// latent history is mended from its last sighting backwards.
  [[nodiscard]] bool improves_on(const Score& other) const;
};

class State : public graph::Values {
 public:
  using Values::Values;

  [[nodiscard]] Score score(Vertex node);
  /// Sets the node, refreshes what it reaches, and scores its prior and its children.
  Score move(Vertex node, double value, const plan::Reach& reach);
  /// Sets the node and refreshes what it reaches.
  void change(Vertex node, double value, const plan::Reach& reach);
  [[nodiscard]] Score score(std::span<const Vertex> nodes);
  void refresh_all(std::span<const Vertex> vertices);
  /// The children of one effect lie all over a large model, so they are fetched ahead.
  void prefetch(std::span<const Vertex> nodes) const;

 private:
  void prefetch_columns(Vertex node) const;
};

/// What no factor is expected to exceed after a move, given their log densities before. A trial stops once it would
/// fail even if all the rest reached that.
[[nodiscard]] double ceiling_over(std::span<const double> log_densities);

/// What the parts of the search share.
struct Search {
  const graph::Graph& graph;
  const plan::Plan& plan;
  plan::Dependents dependents;
  Proposals proposals;
  bool subsamples = false;  // a move is judged by a part of its factors, so the state must be checked afterwards

  [[nodiscard]] bool is_sampled(Vertex vertex) const {
    return plan.uses[vertex] == plan::Use::kActive && graph.is_unknown(vertex);
  }
  [[nodiscard]] bool is_discrete(Vertex node) const { return graph.form(node).distribution->is_discrete(); }
};

}  // namespace manychain::start
