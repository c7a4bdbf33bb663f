// Symmetric positive definite matrices and their factors. A matrix of data folds to constants. One that depends on
// unknowns is stored and refreshed like other nodes: whole, or element by element if it is small or sparse.
#pragma once

#include <map>
#include <utility>

#include "host/compiler/catalog/call.hpp"
#include "host/compiler/graph/arithmetic.hpp"

namespace manychain::graph {

using catalog::Factoring, catalog::Factors;

class Matrices {
 public:
  /// `elements` are a square matrix. Each matrix is factorised once, and one that a stochastic index selects is the
  /// selection of the candidates' factors.
  [[nodiscard]] Factors factorise(FormBuilder& forms, const Origin& origin, std::span<const Scalar> elements,
                                  Factoring factoring);

  /// The elements of T' D T, whose factors are then known without any work.
  [[nodiscard]] Scalars multiply_out(FormBuilder& forms, const Origin& origin, const Factors& factors);

 private:
  const Factors& remember(Vertex list, Factoring factoring, Factors factors);

  std::map<std::pair<Vertex, Factoring>, Factors> known_;  // by the list of the elements
};

}  // namespace manychain::graph
