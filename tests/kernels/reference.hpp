// Distributions from Boost.Math, which share no code with the kernels, and the distance of a sample from one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace manychain::test {

/// A distribution by its BUGS name and parameters. A list is spread out.
struct Case {
  std::string name;
  std::vector<double> parameters;

  [[nodiscard]] std::string text() const;
};

/// Long double reaches tails whose probability a double cannot hold.
struct Reference {
  using Function = std::function<long double(long double)>;

  Function density;
  Function cdf;  // anywhere on the real line
  Function survival;
  Function quantile;  // of a continuous distribution; null for a discrete one
  long double first;  // the ends of the support
  long double last;
};

/// Throws for an unknown name.
[[nodiscard]] Reference reference(const Case& law);

/// Parameters for every distribution, on both sides of each point where a variate switches its method.
[[nodiscard]] const std::vector<Case>& cases();

/// Values in the support, from far in one tail to far in the other.
[[nodiscard]] std::vector<double> values_of(const Case& law);

/// The terms of a log density are as large as n log n, for a count or shape n, and cancel.
[[nodiscard]] double density_tolerance(const Case& law, double x);

[[nodiscard]] double log_of(long double x);

/// Independent draws from a continuous distribution.
[[nodiscard]] std::vector<double> exact_draws(const Reference& law, std::size_t count, std::uint64_t seed);

/// The largest gap between the sample's distribution function and the law's, on both sides of 256 of the sample's
/// quantiles. A sample that holds a NaN is at distance 1.
[[nodiscard]] double ks_distance(std::vector<double> sample, const Reference& law);

/// The chance that one statistical check fails for correct code. There are fewer than 10,000 checks.
constexpr double kFalseAlarm = 1e-8;

/// The distance that an exact sample exceeds with a chance of at most kFalseAlarm, by the inequality of Dvoretzky,
/// Kiefer and Wolfowitz. It holds for discrete laws too.
[[nodiscard]] double dkw_bound(std::size_t count);

[[nodiscard]] double correlation(const std::vector<double>& x, const std::vector<double>& y);

/// Likewise for the size of the correlation of independent samples.
[[nodiscard]] double correlation_bound(std::size_t count);

}  // namespace manychain::test
