#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "host/compiler/graph/unroll.hpp"

namespace manychain::graph {

/// For each variable, whether it lies on or between cycles of `<-` relations among variables, as the `mu` of
/// `mu[t] <- f(mu[t - 1])` does.
[[nodiscard]] std::vector<bool> find_recursive_variables(const Unrolled& unrolled);

/// Calls `visit` with the name of every variable in the expression.
void for_each_name(const Expression& expression, const std::function<void(std::string_view)>& visit);

}  // namespace manychain::graph
