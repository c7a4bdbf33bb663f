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
  /// Calls `visit(node, score)`. The children of one effect lie all over a large model, so they are fetched ahead.
  template <class Visit>
  void score_each(std::span<const Vertex> nodes, const Visit& visit) {
    constexpr std::size_t kAhead = 4;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (i + 2 * kAhead < nodes.size()) {
        __builtin_prefetch(&graph_->nodes[nodes[i + 2 * kAhead]]);
        const graph::Form& form = graph_->form(nodes[i + kAhead]);
        const std::size_t instance = graph_->nodes[nodes[i + kAhead]].instance;
        __builtin_prefetch(form.constants.data() + instance * form.constant_columns);
        __builtin_prefetch(form.operands.data() + instance * form.operand_columns);
      }
      visit(nodes[i], score(nodes[i]));
    }
  }
};

/// What the parts of the search share.
struct Search {
  const graph::Graph& graph;
  const plan::Plan& plan;
  plan::Dependents dependents;
  Proposals proposals;

  [[nodiscard]] bool is_sampled(Vertex vertex) const {
    return plan.uses[vertex] == plan::Use::kActive && graph.is_unknown(vertex);
  }
  [[nodiscard]] bool is_discrete(Vertex node) const { return graph.form(node).distribution->is_discrete(); }
};

}  // namespace manychain::start
