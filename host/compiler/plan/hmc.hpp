// The Hamiltonian update of all continuous nodes at once, which warm-up weighs against their own updates.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "host/compiler/plan/dependents.hpp"

namespace manychain::plan {

struct Plan;

struct Hmc {
  enum class Part : char {
    kApart,     // it has its own update in every sweep
    kMoved,     // its nodes are members
    kSummed,    // its nodes are summed out of HMC's density, and drawn right after
    kMarginal,  // the plan's marginal does that for its nodes
  };

  std::vector<Part> parts;         // by group
  std::vector<Vertex> members;     // the heads first
  int heads = 0;                   // the members with whole rows in the metric, an arrowhead matrix
  std::vector<Vertex> steps;       // the members and the stored nodes that they change, parents first
  std::vector<Vertex> late_steps;  // those that follow a Gaussian field, and the integrable members
  int preconditioned = 0;          // members, in the order of their field's variables
  int stand_ins = 0;
  int integrable = 0;           // the last members, which follow those. They move only where their integral fails
  std::vector<Vertex> factors;  // apart from those of the summed groups
  std::vector<bool> moves;      // by vertex: whether it is a step, or a list of some
  /// By form: whether its members move in units of their prior given their parents, as far as their children leave them
  /// free to. Such partial non-centring straightens the funnel of a hierarchical model.
  std::vector<bool> recentred;
  std::vector<int> depths;  // by vertex: the most steps that lead up to it
  double cost = 0;          // of a gradient, as Plan::cost counts

  /// Whether that group's own update runs only now and then while HMC is in use.
  [[nodiscard]] bool yields(std::size_t group) const {
    return parts[group] == Part::kMoved || parts[group] == Part::kMarginal;
  }

  /// Whether no other update changes its density in every sweep.
  [[nodiscard]] bool is_alone() const { return std::ranges::count(parts, Part::kApart) == 0; }
};

/// By vertex of the extended graph: whether the density with the hidden states summed out reads it.
[[nodiscard]] std::vector<Use> uses_in_marginal(const Plan& plan);

/// None if the model has no node that a trajectory could move.
[[nodiscard]] std::optional<Hmc> plan_hmc(const Graph& graph, const Plan& plan, Dependents& dependents);

}  // namespace manychain::plan
