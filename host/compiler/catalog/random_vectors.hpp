// The multivariate distributions of vectors, whose rows are in multivariates.cpp.
#pragma once

#include "host/compiler/catalog/multivariates.hpp"

namespace manychain::catalog {

Scalars normal_by_precision(Composer& c);
Scalars normal_by_covariance(Composer& c);
Scalars student(Composer& c);
Scalars dirichlet(Composer& c);
Scalars multinomial(Composer& c);

/// Weighted sampling without replacement, as indicators.
Scalars sample(Composer& c);

Scalars random_walk(Composer& c);

}  // namespace manychain::catalog
