// Observed sums. One unknown term of each is eliminated: it becomes the total minus the others, and its prior stays as
// a factor. Every move of another term is then a paired move that keeps the sum, and every start satisfies it.
// Where there is no scalar term, the counts of a multinomial are eliminated together.
#pragma once

#include <vector>

#include "host/compiler/graph/arithmetic.hpp"

namespace manychain::graph {

struct ObservedSum {
  const bugs::Relation* relation = nullptr;
  Place place;
  double total = 0;  // less the known terms
  Scalars terms;     // vertices
};

struct Elimination {
  Place term;
  double total = 0;
  std::vector<Place> others;
  bool is_constraint = false;  // `term` is the sum itself, whose one unknown term is a count that it fixes
};

/// Chooses the term of each sum to eliminate. Throws InputError for a sum that is impossible or has no suitable term.
[[nodiscard]] std::vector<Elimination> choose_eliminations(const Graph& graph, const std::vector<ObservedSum>& sums);

}  // namespace manychain::graph
