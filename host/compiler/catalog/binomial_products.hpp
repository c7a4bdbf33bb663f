#pragma once

#include "host/compiler/catalog/call.hpp"

namespace manychain::catalog {

/// The product of C(N, y[j]) over fixed counts y is the sum of a[k] C(N, k), for k from max(y) to sum(y). These are the
/// log(a[k]), which give an N-mixture its closed form.
[[nodiscard]] Shaped log_coefficients_of_binomial_product(Call& call);

}  // namespace manychain::catalog
