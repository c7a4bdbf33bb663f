#pragma once

#include <vector>

namespace manychain::run {

/// The shape k of a generalised Pareto distribution fitted to the largest weights (Zhang and Stephens 2009, as in
/// Pareto smoothed importance sampling). Their variance is finite below 0.5, and their mean below 1. It is NaN if the
/// largest weights are all equal, and infinite if too few are positive.
[[nodiscard]] double pareto_k(std::vector<double> log_weights);

/// Replaces the largest log weights by the quantiles of that distribution, and returns its k. They must be finite and
/// descend.
[[nodiscard]] double smooth_largest(std::vector<double>& log_weights);

}  // namespace manychain::run
