// Quantiles and tails of the distributions that test statistics have.
#pragma once

namespace manychain::run {

/// The size that Student's t exceeds with that chance.
[[nodiscard]] double largest_t(double freedom, double level);

/// The value that Fisher's F exceeds with that chance.
[[nodiscard]] double largest_f(double freedom, double other_freedom, double level);

/// The value that a chi-square exceeds with that chance.
[[nodiscard]] double largest_chi_square(double freedom, double level);

/// The chances of exceeding a value.
[[nodiscard]] double p_of_f(double freedom, double other_freedom, double ratio);
[[nodiscard]] double p_of_chi_square(double freedom, double statistic);

/// The share of an estimated ESS that the true one exceeds with a confidence of 95%.
[[nodiscard]] double ess_confidence_factor(double freedom);

}  // namespace manychain::run
