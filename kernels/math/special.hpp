// Functions built from the elementary ones, for any lane type. With those, they are the primitives of the IR.
#pragma once

#include "kernels/math/scalar.hpp"

#if MC_LANES > 1
#include "kernels/math/pack.hpp"
#include "kernels/math/pack_normal.hpp"
#endif

namespace manychain::kernels {

template <class Real>
MC_FN Real lesser(Real a, Real b) {
  return select(b < a, b, a);
}

template <class Real>
MC_FN Real greater(Real a, Real b) {
  return select(b > a, b, a);
}

template <class Real>
MC_FN Real square(Real x) {
  return x * x;
}

/// weight * x, but 0 where the weight is 0, even if x is infinite.
template <class Real>
MC_FN Real weighted(Real weight, Real x) {
  return select(weight == 0, Real(0), weight * x);
}

/// The product as BUGS has it: a zero factor wins over an infinite one.
template <class Real>
MC_FN Real product(Real a, Real b) {
  return select(a == 0 || b == 0, Real(0), a * b);
}

/// False for NaN.
template <class Real>
MC_FN Mask<Real> is_number(Real x) {
  return abs(x) <= kInfinity;
}

template <class Real>
MC_FN Mask<Real> is_finite(Real x) {
  return abs(x) < kInfinity;
}

/// A model's a - b and ifelse. For symbolic values, the compiler keeps what it knows of the operands near 0 and 1.
template <class Real>
MC_FN Real difference(Real a, Real b) {
  return a - b;
}

template <class Real>
MC_FN Real either(Mask<Real> mask, Real yes, Real no) {
  return select(mask, yes, no);
}

/// A value or a list as it is. Of a symbolic one, the compiler forgets the logarithms that it knows, so that a
/// quotient's two sides agree where they have underflowed.
template <class Thing>
MC_FN Thing as_stored(const Thing& x) {
  return x;
}

/// What is left of 1. It is 0 where round-off alone has made it negative.
template <class Real>
MC_FN Real remainder_of_one(Real x) {
  return select(x < 0 && x > -kRoundOff, Real(0), x);
}

/// The logarithm of a constraint's indicator.
template <class Real>
MC_FN Real barrier(Mask<Real> holds) {
  return select(holds, Real(0), Real(-kInfinity));
}

/// log(1 - x)
template <class Real>
MC_FN Real log1m(Real x) {
  return log1p(-x);
}

/// log(p) where `first` holds, and log(1 - p) elsewhere, for the price of one logarithm.
template <class Real>
MC_FN Real log_either(Mask<Real> first, Real p) {
  return log(select(first, p, 1 - p));
}

/// log(p) and log(1 - p). For a symbolic value they share what is costly in a link.
template <class Real>
MC_FN Pair<Real> log_both(Real p) {
  return {log(p), log1m(p)};
}

template <class Real>
MC_FN Real ilogit(Real x) {
  return 1 / (1 + exp(-x));
}

/// log(1 + exp(-|x|)), the part that log(ilogit(x)) and log(1 - ilogit(x)) share.
template <class Real>
MC_FN Real logistic_tail(Real x) {
  return log1p(exp(-abs(x)));
}

/// log(exp(a) + exp(b))
template <class Real>
MC_FN Real log_add(Real a, Real b) {
  const Real larger = greater(a, b);
  return select(is_finite(larger), larger + logistic_tail(a - b), larger);
}

template <class Real>
MC_FN Real softplus_from(Real x, Real tail) {
  return greater(x, Real(0)) + tail;
}

/// log(1 + exp(x)) without overflow.
template <class Real>
MC_FN Real softplus(Real x) {
  return softplus_from(x, logistic_tail(x));
}

/// What Stirling's formula lacks of log Gamma(1 / r), for r <= 1 / 8.
template <class Real>
MC_FN Real stirling_series(Real r) {
  const Real r2 = r * r;
  const Real tail = -1.0 / 1680 + r2 * (1.0 / 1188 + r2 * (-691.0 / 360360 + r2 * (1.0 / 156)));
  return r * (1.0 / 12 + r2 * (-1.0 / 360 + r2 * (1.0 / 1260 + r2 * tail)));
}

/// log Gamma(x) for x >= 0, by Stirling's series after moving x past 8. The absolute error is about 1e-14 there.
/// Unlike the C library's, it writes no global variable.
template <class Real>
MC_LARGE_FN Real log_gamma(Real x) {
  const Mask<Real> small = x < 8;
  const Real ends = x * (x + 7);  // x (x + 1) ... (x + 7), with the factors paired from both ends
  const Real rising = select(small, ends * (ends + 6) * ((ends + 10) * (ends + 12)), Real(1));
  const Real z = select(small, x + 8, x);
  const Real result = (z - 0.5) * (log(z) - 1) + (kHalfLog2Pi - 0.5) + stirling_series(1 / z) -
                      (any_lane(small) ? log(rising) : Real(0));
  return select(x >= 0, select(x == 1 || x == 2, Real(0), result), Real(kNaN));
}

/// The derivative of log_gamma, for x > 0.
template <class Real>
MC_LARGE_FN Real digamma(Real x) {
  Real steps = 0;
  for (int i = 0; i < 10; ++i) steps = steps + 1 / (x + i);
  const Real r = 1 / (x + 10);
  const Real r2 = r * r;
  const Real series = 1.0 / 12 - r2 * (1.0 / 120 - r2 * (1.0 / 252 - r2 * (1.0 / 240 - r2 * (1.0 / 132))));
  return log(x + 10) - 0.5 * r - r2 * series - steps;
}

/// The standard normal distribution function.
template <class Real>
MC_FN Real phi(Real x) {
  return 0.5 * erfc(-kSqrtHalf * x);
}

/// log(phi(x)), finite however far out x lies.
template <class Real>
MC_LARGE_FN Real log_phi(Real x) {
  const Real tail = phi(-abs(x));
  const Real r = 1 / (x * x);
  const Real series = r * (-1 + r * (3 + r * (-15 + r * (105 + r * (-945 + r * 10395)))));
  const Real far_left = -0.5 * x * x - log(-x) - kHalfLog2Pi + log1p(series);
  return select(x > 0, log1m(tail), select(x < -35, far_left, log(tail)));
}

/// About the x >= 0 for which phi(-x) is exp(-t^2 / 2).
template <class Real>
MC_FN Real rough_normal_quantile(Real t) {
  return t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
}

/// The inverse of phi: a rational first guess, then two steps of Halley's method.
template <class Real>
MC_HEAVY_FN Real probit(Real p) {
  const Real tail = lesser(p, 1 - p);
  const Real t = sqrt(-2 * log(tail));
  Real x = rough_normal_quantile(t);
  for (int step = 0; step < 2; ++step) {
    const Real r = (phi(-x) - tail) / exp(-0.5 * x * x - kHalfLog2Pi);
    x = x + r / (1 - 0.5 * x * r);
  }
  x = select(tail == 0, Real(kInfinity), select(tail == 0.5, Real(0), x));
  return select(p < 0.5, -x, x);
}

}  // namespace manychain::kernels
