// Many unknowns that reach many factors through one list, as in `u[j] - mean(u[])`. Their updates share what the list
// reaches, so that planning them takes linear time.
#pragma once

#include <unordered_map>

#include "host/compiler/plan/dependents.hpp"

namespace manychain::plan {

struct Crowd {
  std::vector<Vertex> members;  // ascending
  Reach shared;                 // the list, and what it reaches
  Reach joint;                  // what any member reaches
};

/// The crowds must outlive it.
[[nodiscard]] std::unordered_map<Vertex, const Crowd*> crowds_by_member(const std::vector<Crowd>& crowds);

/// No unknown is in two of them.
[[nodiscard]] std::vector<Crowd> find_crowds(const Graph& graph, const std::vector<Use>& uses, Dependents& dependents);

}  // namespace manychain::plan
