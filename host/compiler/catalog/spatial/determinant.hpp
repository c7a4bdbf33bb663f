// The determinant of I - gamma A, where A has the weights of a map, as a function of gamma.
#pragma once

#include "host/compiler/catalog/spatial/map.hpp"

namespace manychain::catalog::spatial {

/// The ends of the range of gamma in which it is positive definite. The map must have an edge.
[[nodiscard]] std::pair<double, double> definite_range(const Map& map);

/// Terms that add up to its logarithm, which is not finite outside that range.
[[nodiscard]] Scalars log_determinant(Arithmetic& math, const Map& map, Scalar gamma);

}  // namespace manychain::catalog::spatial
