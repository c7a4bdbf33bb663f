// Triangles of scalars, laid out as in kernels/math/triangles.hpp, and its three functions on them. Each folds what is
// known, writes out a small or sparse triangle element by element, and otherwise calls the primitive.
#pragma once

#include "host/compiler/graph/arithmetic.hpp"

namespace manychain::graph {

[[nodiscard]] Scalars triangle_factors(Arithmetic& math, const Scalars& matrix);
[[nodiscard]] Scalars triangle_inverse_factors(Arithmetic& math, const Scalars& factors);
[[nodiscard]] Scalars triangle_product(Arithmetic& math, const Scalars& factors);

}  // namespace manychain::graph
