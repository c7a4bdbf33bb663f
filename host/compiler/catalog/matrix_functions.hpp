// The linear algebra among the functions of arrays, whose table is in array_functions.cpp.
#pragma once

#include "host/compiler/catalog/call.hpp"

namespace manychain::catalog {

struct SquareMatrix {
  int rows = 0;
  Scalars elements;  // column by column

  [[nodiscard]] const Scalar& operator()(int i, int j) const {
    return elements[i + static_cast<std::size_t>(j) * rows];
  }
};

/// Refuses an argument of another shape.
[[nodiscard]] SquareMatrix square_argument(Call& call, int argument);
[[nodiscard]] Shaped as_square(const Scalars& elements);

/// exp(time A) for that argument. Calls with the same matrix and time share it. If it must be a Markov chain's
/// intensities and is not, or if the time is then negative, all is NaN.
[[nodiscard]] SquareMatrix exponential_of(Call& call, int argument, const SquareMatrix& matrix, Scalar time,
                                          bool is_chain);

namespace linear_algebra {

/// Of a symmetric positive definite matrix.
Shaped inverse(Call& call);
Shaped log_determinant(Call& call);
Shaped cholesky(Call& call);
/// U' U, for the upper triangle U of the argument.
Shaped from_cholesky(Call& call);

/// Of any square matrix. The first two take one that is symmetric by its making to be positive definite.
Shaped general_inverse(Call& call);
Shaped general_log_determinant(Call& call);
Shaped determinant(Call& call);
Shaped solve(Call& call);
Shaped solve_forwards(Call& call);
Shaped solve_backwards(Call& call);
Shaped trace(Call& call);
Shaped exponential(Call& call);

/// Of a symmetric matrix.
Shaped eigenvalues(Call& call);

}  // namespace linear_algebra
}  // namespace manychain::catalog
