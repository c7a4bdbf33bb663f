// The multivariate distributions of matrices, whose rows are in multivariates.cpp.
#pragma once

#include "host/compiler/catalog/multivariates.hpp"

namespace manychain::catalog {

Scalars wishart(Composer& c);
Scalars inverse_wishart(Composer& c);
Scalars scaled_wishart(Composer& c);
/// The upper Cholesky factor of a correlation matrix.
Scalars correlation_factor(Composer& c);

/// The extents of a matrix with a row for each element of the argument, or with as many rows as that says.
[[nodiscard]] data::Extents square_of_length(const Shaped& argument);
[[nodiscard]] data::Extents square_of_value(const Shaped& argument);

}  // namespace manychain::catalog
