// Symmetric positive definite matrices and their factors. A matrix of data folds to constants. One that depends on
// unknowns is stored and refreshed like other nodes: whole, or element by element if it is small or sparse.
#pragma once

#include <map>
#include <utility>

#include "host/compiler/catalog/call.hpp"
#include "host/compiler/graph/arithmetic.hpp"

namespace manychain::graph {

using catalog::Factoring, catalog::Factors;

constexpr int kLargestMatrix = 2000;
constexpr int kLargestUnknownMatrix = 500;

/// Whether a square matrix is symmetric by its making and within those limits, and no element of its diagonal is known
/// not to be positive.
[[nodiscard]] bool may_be_factorised(FormBuilder& forms, const Origin& origin, const Scalars& matrix);

class Matrices {
 public:
  /// `elements` are a square matrix. Each matrix is factorised once, and one that a stochastic index selects is the
  /// selection of the candidates' factors.
  [[nodiscard]] Factors factorise(FormBuilder& forms, const Origin& origin, std::span<const Scalar> elements,
                                  Factoring factoring);

  /// The elements of the precision or covariance with those factors, which are then known without any work.
  [[nodiscard]] Scalars multiply_out(FormBuilder& forms, const Origin& origin, const Factors& factors,
                                     Factoring factoring);

  /// U' U for a square matrix U, or only for its upper triangle. It is made once, and a triangular U gives its factors.
  [[nodiscard]] Scalars cross_product(FormBuilder& forms, const Origin& origin, Scalars matrix, bool is_upper);

 private:
  const Factors& remember(Vertex list, Factoring factoring, Factors factors);

  std::map<std::pair<Vertex, Factoring>, Factors> known_;  // by the list of the elements
  std::map<Vertex, Scalars> cross_products_;               // likewise
};

}  // namespace manychain::graph
