// Symmetric positive definite matrices, factorised into scalar nodes. A matrix of data folds to constants; one that
// depends on unknowns is stored and refreshed like any other nodes, and takes no memory on a GPU's stack.
#pragma once

#include <map>
#include <utility>

#include "host/compiler/graph/arithmetic.hpp"

namespace manychain::graph {

/// A lower triangular matrix with ones on its diagonal, and positive pivots. A pivot is NaN if the matrix that they
/// come from is not symmetric and positive definite.
struct Factors {
  std::vector<Scalars> rows;  // row i has its i elements left of the diagonal
  Scalars pivots;

  [[nodiscard]] int size() const { return static_cast<int>(pivots.size()); }
};

enum class Factoring {
  kPlain,       // the matrix is L D L'
  kPrecision,   // it is T' D T
  kCovariance,  // its inverse is T' D T
};

class Matrices {
 public:
  /// `elements` are a square matrix. Each matrix is factorised once, and one that a stochastic index selects is the
  /// selection of the candidates' factors.
  [[nodiscard]] Factors factorise(FormBuilder& forms, const Origin& origin, std::span<const Scalar> elements,
                                  Factoring factoring);

  /// The elements of T' D T, whose factors are then known without any work.
  [[nodiscard]] Scalars multiply_out(FormBuilder& forms, const Origin& origin, const Factors& factors);

 private:
  std::map<std::pair<Vertex, Factoring>, Factors> known_;  // by the list of the elements
};

}  // namespace manychain::graph
