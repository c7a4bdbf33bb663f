#pragma once

#include <vector>

#include "host/compiler/graph/unroll.hpp"

namespace manychain::graph {

/// For each variable, whether it lies on or between cycles of `<-` relations among variables, as the `mu` of
/// `mu[t] <- f(mu[t - 1])` does.
[[nodiscard]] std::vector<bool> find_recursive_variables(const Unrolled& unrolled);

}  // namespace manychain::graph
