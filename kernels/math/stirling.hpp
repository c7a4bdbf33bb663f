// Expressions in the gamma function whose plain terms would cancel.
#pragma once

#include "kernels/math/special.hpp"

namespace manychain::kernels {

/// exp(x) - 1 - x
template <class Real>
MC_FN Real exp_excess(Real x) {
  return select(abs(x) < 1e-3, x * x * (0.5 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120)))), expm1(x) - x);
}

/// x - log(1 + x)
template <class Real>
MC_FN Real log_shortfall(Real x) {
  return select(abs(x) < 1e-3, x * x * (0.5 - x * (1.0 / 3 - x * (0.25 - x * (0.2 - x * (1.0 / 6))))), x - log1p(x));
}

/// log(Gamma(a + n) / Gamma(a)) for n >= 0, which holds however large a is. The caller gives log_gamma(a), so that
/// a loop over n computes it once.
template <class Real>
MC_FN Real log_gamma_ratio(Real a, Real n, Real log_gamma_a) {
  const Real plain = log_gamma(a + n) - log_gamma_a;
  const Mask<Real> large = a > 1e4;
  if (!any_lane(large)) return plain;
  return select(large, (a - 0.5) * log1p(n / a) + n * (log(a + n) - 1) - n / (12 * a * (a + n)), plain);
}

/// Its derivative in a.
template <class Real>
MC_FN Real digamma_difference(Real a, Real n) {
  const Real plain = digamma(a + n) - digamma(a);
  const Mask<Real> large = a > 1e4;
  if (!any_lane(large)) return plain;
  return select(large, log1p(n / a) + n / (a + n) / a * (0.5 + (1 / a + 1 / (a + n)) / 12), plain);
}

/// The logarithm of a binomial coefficient, which holds however large the size is. The caller gives the logarithms of
/// the two factorials that a loop may share.
template <class Real>
MC_FN Real log_choose(Real size, Real x, Real log_factorial_size, Real log_factorial_x) {
  const Real log_factorial_rest = log_gamma(size - x + 1);
  const Real plain = log_factorial_size - log_factorial_x - log_factorial_rest;
  const Real fewer = lesser(x, size - x);
  const Mask<Real> large = size > 1e6 && fewer >= 0;
  if (!any_lane(large)) return plain;
  const Real more = size - fewer + 1;
  const Real ratio =
      (more - 0.5) * log1p(fewer / more) + fewer * (log(size + 1) - 1) - fewer / (12 * more * (size + 1));
  return select(large, ratio - select(x < size - x, log_factorial_x, log_factorial_rest), plain);
}

/// log B(a, b), which holds however large one of them is.
template <class Real>
MC_FN Real log_beta(Real a, Real b) {
  const Real small = select(a < b, a, b);
  const Real large = select(a < b, b, a);
  return log_gamma(small) - log_gamma_ratio(large, small, log_gamma(large));
}

/// log_gamma_ratio for 0 <= n <= 1, with an error in proportion to n.
template <class Real>
MC_LARGE_FN Real log_gamma_step(Real a, Real n) {
  Real growth = 0;  // the product of 1 + n / (a + i), less 1
  MC_NO_UNROLL
  for (int i = 0; i < 8; ++i) growth = growth + (1 + growth) * (n / (a + i));
  const Real z = a + 8;
  const Real r = 1 / z;
  const Real s = 1 / (z + n);
  // Stirling's series is r q(r^2). Horner's rule gives q and its divided difference between r^2 and s^2.
  Real q = 1.0 / 156;
  Real divided = 0;
  const auto horner = [&](double coefficient) {
    divided = divided * (s * s) + q;
    q = q * (r * r) + coefficient;
  };
  horner(-691.0 / 360360);
  horner(1.0 / 1188);
  horner(-1.0 / 1680);
  horner(1.0 / 1260);
  horner(-1.0 / 360);
  horner(1.0 / 12);
  return (z - 0.5) * log1p(n * r) + n * (log(z + n) - 1) - n * r * s * (q + s * (s + r) * divided) - log1p(growth);
}

/// log(mean^k exp(-mean) / k!) for real k. The mean is given twice: as its excess over k, which decides near the peak,
/// and as its logarithm, which does not underflow.
template <class Real>
MC_LARGE_FN Real log_poisson_term(Real k, Real excess, Real log_mean) {
  const Mask<Real> large = k >= 8;
  Real result = 0;
  if (any_lane(!large)) result = weighted(k, log_mean) - (k + excess) - log_gamma(k + 1);
  if (!any_lane(large)) return result;
  const Real log_k = log(k);
  const Real deviance = select(excess > -0.9 * k, k * log_shortfall(excess / k), excess + k * (log_k - log_mean));
  return select(large, -deviance - 0.5 * log_k - kHalfLog2Pi - stirling_series(1 / k), result);
}

/// Above it, the terms of the usual log densities of counts cancel to round-off.
constexpr double kHugeCount = 1e9;

/// log_poisson_term if `count` is huge, and otherwise anything, at no cost.
template <class Real>
MC_FN Real huge_poisson_term(Real count, Real k, Real excess, Real log_mean) {
  return any_lane(count > kHugeCount) ? log_poisson_term(k, excess, log_mean) : Real(0);
}

}  // namespace manychain::kernels
