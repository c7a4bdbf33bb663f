// What the data of a model tell of each of its `~` nodes.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "host/api/checks/additions.hpp"
#include "host/compiler/graph/build.hpp"

namespace manychain::checks {

/// An element that a `~` relation defines.
struct Element {
  graph::Place place;
  Instance instance;
};

/// An observed dinterval or dround, which says that a missing element lies above one end and at most at the other.
struct Confinement {
  struct End {
    double fixed = 0;  // infinite if there is none
    int cut = 0;       // or else the position, from 1, of an unknown cut
  };

  Element datum;
  graph::Place latent;
  End lower = {-kernels::kInfinity};
  End upper = {kernels::kInfinity};
  bool is_cut = false;          // the time is known, and the latent element is its only cut
  bool has_fixed_cuts = false;  // all of them, or its digits
};

struct Sum {
  std::vector<Element> terms;   // scalar nodes, which its likelihood integrates out. Any others count as parents
  std::optional<double> total;  // of those, unless it depends on unknowns
};

/// A node with observed or confined elements, or an observed function that belongs to no such node.
struct Observation {
  Element first;                            // of its data, which names it
  Instance node = {};                       // of no relation if it is a function
  std::vector<graph::Place> elements = {};  // of the node, in its order
  std::vector<Confinement> confinements = {};
  Sum sum = {};  // of no terms if it is none

  // Why a check cannot be made, if so. Each is a clause that can follow "because".
  std::string_view no_prediction = {};  // of the functions among its data
  std::string_view no_likelihood = {};
  std::string_view no_leaving_out = {};

  [[nodiscard]] bool is_node() const { return node.unrolled != nullptr; }
};

/// In the order of their names and offsets. They refer to the builder, until it is extended.
[[nodiscard]] std::vector<Observation> find_observations(const graph::Builder& builder);

/// Whether it has no randomness of its own, as dinterval and dsum have none.
[[nodiscard]] bool is_function(const bugs::Relation& relation);

[[nodiscard]] bool precedes(const graph::Graph& graph, graph::Place a, graph::Place b);

}  // namespace manychain::checks
