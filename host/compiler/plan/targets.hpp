// Chooses an update for each unknown.
#pragma once

#include "host/compiler/plan/plan.hpp"

namespace manychain::plan {

/// The most values of a node that is enumerated. A dcat is, whatever its size.
constexpr int kMaxEnumerated = 101;

/// An unknown whole number with too many values to enumerate. `choices` has, by vertex, how many values an enumerated
/// node takes.
[[nodiscard]] inline bool is_hidden_count(const Graph& graph, const std::vector<int>& choices, Vertex node) {
  return graph.is_unknown(node) && graph.form(node).distribution->is_discrete() &&
         (choices[node] == 0 || choices[node] > kMaxEnumerated);
}

/// How often a slice update usually evaluates its conditional.
constexpr int kEvaluationsOfSlice = 9;

struct Target {
  Method method = Method::kSlice;
  Reason reason = Reason::kNoFamily;
  Vertex obstacle = graph::kNone;
  catalog::Family family = catalog::Family::kNone;
  std::vector<Vertex> members = {};
  int evaluations = 1;  // of its conditional, per update
  int turns = 1;        // the sweeps from one update to the next
  const Crowd* crowd = nullptr;
  std::vector<Vertex> gates = {};  // unknowns that follow from the members, in order
  std::vector<int> switches = {};
  std::vector<Stride> strides = {};
};

/// Those of a crowd follow each other. If it `joins`, nodes with the same children may form a block.
[[nodiscard]] std::vector<Target> choose_targets(const Graph& graph, const std::vector<Use>& uses,
                                                 const std::vector<Crowd>& crowds, Dependents& dependents,
                                                 Sampler sampler, bool joins);

/// How far apart in a ring of that size the nodes of its pairs are: any distance, or a few small ones and their
/// doubles.
[[nodiscard]] std::vector<std::size_t> distances_of_pairs(std::size_t size, bool has_all);

/// Pairs of unknowns that move together, so that the remainder of their balance can stay. Without them, nothing would
/// move where that remainder cannot.
[[nodiscard]] std::vector<Target> choose_pairs(const Graph& graph, const std::vector<Use>& uses);

}  // namespace manychain::plan
