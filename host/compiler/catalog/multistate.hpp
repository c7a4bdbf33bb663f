#pragma once

#include "host/compiler/catalog/multivariates.hpp"

namespace manychain::catalog {

/// dmstate(from, time, intensities[,]): the state of a Markov chain after that time, as a dcat of a row of the
/// exponential.
Scalars multistate(Composer& c);

}  // namespace manychain::catalog
