// The BUGS functions that are not primitives themselves. The compiler calls each with doubles to fold data, and
// with symbolic values to generate code.
#pragma once

#include "kernels/math/special.hpp"

namespace manychain::kernels {

template <class Real>
MC_FN Real indicator(Mask<Real> holds) {
  return select(holds, Real(1), Real(0));
}

template <class Real>
MC_FN Real logit(Real p) {
  return log(p) - log1m(p);
}

template <class Real>
MC_FN Real cloglog(Real p) {
  return select(p < 0x1p-60, log(p), log(-log1m(p)));
}

template <class Real>
MC_FN Real icloglog(Real x) {
  return -expm1(-exp(x));
}

template <class Real>
MC_FN Real log_factorial(Real x) {
  return log_gamma(x + 1);
}

/// Halves go up, so -2.5 gives -2.
template <class Real>
MC_FN Real round_half_up(Real x) {
  return floor(x + 0.5);
}

template <class Real>
MC_FN Real round_half_even(Real x) {
  const Real below = floor(x);
  return select(x - below > 0.5 || (x - below == 0.5 && 2 * floor(0.5 * below) < below), below + 1, below);
}

/// To that many decimals, which are negative for tens, with halves to even.
template <class Real>
MC_FN Real round_to(Real x, Real digits) {
  const Real power = round_half_up(pow(Real(10), abs(round_half_up(digits))));  // a GPU's power can be an ulp off
  const Real scaled = select(digits < 0, x / power, x * power);
  const Real whole = round_half_even(scaled);
  return select(abs(scaled) >= 0x1p52, x, select(digits < 0, whole * power, whole / power));
}

template <class Real>
MC_FN Real ceiling(Real x) {
  return -floor(-x);
}

template <class Real>
MC_FN Real truncate(Real x) {
  return select(x < 0, ceiling(x), floor(x));
}

template <class Real>
MC_FN Real step(Real x) {
  return indicator<Real>(x >= 0);
}

/// Equal to within 16 machine epsilons.
template <class Real>
MC_FN Real nearly_equal(Real a, Real b) {
  return indicator<Real>(abs(a - b) < 0x1p-48);
}

/// The mean of two mirrored elements of a matrix, or NaN if they differ by more than round-off. `diagonals` is the
/// product of the two diagonal elements in their rows.
template <class Real>
MC_FN Real symmetrised(Real a, Real b, Real diagonals) {
  return select(square(a - b) <= 1e-12 * diagonals, 0.5 * (a + b), Real(kNaN));
}

template <class Real>
MC_FN Real positive_or_nan(Real x) {
  return select(x > 0, x, Real(kNaN));
}

/// A weight of a list with that sum, or 0 where round-off alone has made it negative.
template <class Real>
MC_FN Real weight_among(Real weight, Real sum) {
  return select(weight < 0 && weight >= -kRoundOff * sum, Real(0), weight);
}

}  // namespace manychain::kernels
