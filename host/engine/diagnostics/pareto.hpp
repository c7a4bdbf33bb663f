// The tail of importance weights, as in Pareto smoothed importance sampling (Vehtari and others 2024).
#pragma once

#include <vector>

namespace manychain::run {

/// The shape k of a generalised Pareto distribution fitted to the largest weights (Zhang and Stephens 2009).
/// Their variance is finite below 0.5, and their mean below 1. It is NaN if the
/// largest weights are all equal, and infinite if too few are positive.
[[nodiscard]] double pareto_k(std::vector<double> log_weights);

/// How many of the largest among that many weights the fit reads.
[[nodiscard]] std::size_t weights_in_fit(std::size_t count);

/// Replaces the largest of `count` log weights by the quantiles of that distribution, and returns its k. It needs only
/// those that the fit reads, which must be finite and descend.
[[nodiscard]] double smooth_largest(std::vector<double>& log_weights, std::size_t count);

}  // namespace manychain::run
