// The scalar functions that NIMBLE takes from R, as formulas of those in functions.hpp.
#pragma once

#include "kernels/math/functions.hpp"
#include "kernels/math/stirling.hpp"

namespace manychain::kernels {

template <class Real>
MC_FN Real sign_of(Real x) {
  return select(x > 0, Real(1), select(x < 0, Real(-1), select(x == 0, Real(0), Real(kNaN))));
}

/// The division may round up to a whole number.
template <class Real>
MC_FN Real whole_quotient(Real a, Real b) {
  const Real rounded = floor(a / b);
  return select((a - b * rounded) * sign_of(b) < 0, rounded - 1, rounded);
}

/// It has the sign of the divisor.
template <class Real>
MC_FN Real modulo(Real a, Real b) {
  return a - b * whole_quotient(a, b);
}

/// At a power of the base it is whole, so that its floor counts digits.
template <class Real>
MC_FN Real log_to_base(Real x, double base) {
  const Real plain = log(x) / log(base);
  const Real whole = round_half_up(plain);
  return select(abs(plain - whole) < 0x1p-51 * abs(whole), whole, plain);
}

/// For a result that `is_whole` but for round-off.
template <class Real>
MC_FN Real rounded_if(Mask<Real> is_whole, Real x) {
  return select(is_whole && x < 0x1p52, round_half_up(x), x);
}

/// Below 0 it follows by reflection, and is NaN at its poles.
template <class Real>
MC_FN Real gamma_function(Real x) {
  const Mask<Real> is_whole = floor(x) == x;
  const Real size = exp(log_gamma(select(x > 0, x, 1 - x)));
  const Real reflected = select(is_whole, Real(kNaN), kPi / (sin(kPi * modulo(x, Real(2))) * size));
  return select(x > 0, rounded_if<Real>(is_whole, size), reflected);
}

/// For any n from 0 and k up to n + 1. Of whole numbers, it is -infinity for any k outside 0 to n.
template <class Real>
MC_FN Real log_binomial(Real n, Real k) {
  const Mask<Real> is_none = n >= 0 && floor(k) == k && (k < 0 || (floor(n) == n && k > n));
  const Real plain = -log1p(n) - log_beta(n - k + 1, k + 1);
  return select(is_none, Real(-kInfinity), select(n >= 0 && (k == 0 || k == n), Real(0), plain));
}

template <class Real>
MC_FN Real binomial_coefficient(Real n, Real k) {
  return rounded_if<Real>(floor(n) == n && floor(k) == k, exp(log_binomial(n, k)));
}

/// The angle of the point (x, y), from -pi to pi.
template <class Real>
MC_FN Real angle_of(Real y, Real x) {
  const Mask<Real> is_flat = abs(y) < abs(x);
  const Real half_turn = select(y < 0, Real(-kPi), Real(kPi));
  const Real small = atan(select(is_flat, y, x) / select(is_flat, x, y));
  const Real angle = select(is_flat, select(x < 0, small + half_turn, small), 0.5 * half_turn - small);
  return select(x == 0 && y == 0, Real(0), angle);
}

}  // namespace manychain::kernels
