// The regularised incomplete gamma and beta functions, as logarithms. Each computes the tail that lies away from the
// mean, by one of three methods: a power series for a shape below 1, arranged so that the complement is exact too;
// a quadrature for large shapes, whose cost does not grow with them; and otherwise a series or continued fraction.
#pragma once

#include "kernels/math/number.hpp"
#include "kernels/math/stirling.hpp"
#include "kernels/math/tails.hpp"

namespace manychain::kernels {
namespace detail {

constexpr double kLargeShape = 500;
constexpr int kMaxSeriesTerms = 1000;  // smaller shapes need at most 250

template <class Real>
MC_FN Mask<Real> still_counts(Real term, Real sum) {
  return abs(term) > 0x1p-55 * abs(sum);
}

/// A fraction that ends at a whole shape goes on in its derivative.
template <class Base>
MC_FN manychain::detail::Truth<Base> still_counts(manychain::detail::Number<Base, 1> term,
                                                  manychain::detail::Number<Base, 1> sum) {
  return still_counts(term.value, sum.value) || still_counts(term.by(0), abs(sum.by(0)) + abs(sum.value));
}

/// `sum` + term(1) + term(2) + ... in the `wanted` lanes, or NaN where that does not converge.
template <class Real, class Term>
MC_FN Real sum_series(Mask<Real> wanted, Real sum, const Term& term) {
  MC_NO_UNROLL
  for (int n = 1; n <= kMaxSeriesTerms; ++n) {
    if (!any_lane(wanted)) break;
    const Real next = term(static_cast<double>(n));
    sum = select(wanted, sum + next, sum);
    wanted = wanted && still_counts(next, sum);
  }
  return select(wanted, Real(kNaN), sum);
}

/// first + a1 / (b1 + a2 / (b2 + ...)) by Steed's method, where `part(n)` gives an and bn.
template <class Real, class Part>
MC_FN Real continued_fraction(Mask<Real> wanted, Real first, const Part& part) {
  Real inverse = 0;
  Real carried = 1;
  return sum_series(wanted, first, [&](double n) {
    const Pair<Real> next = part(n);
    inverse = 1 / (next.second + next.first * inverse);
    const Real change = next.first * inverse * carried;
    carried = -inverse * change;
    return change;
  });
}

/// The integral over u > 0 of exp(log_integrand(u)), which falls like an exponential or a half normal within about
/// `scale`. It is the trapezoidal rule in t, with u = scale exp(t - exp(-t)).
template <class Real, class LogIntegrand>
MC_FN Real integrate_tail(Real scale, const LogIntegrand& log_integrand) {
  constexpr double kStep = 0.125;
  Real sum = 0;
  MC_NO_UNROLL
  for (int i = -29; i <= 32; ++i) {
    const double squeeze = exp(-kStep * i);
    const double u = exp(kStep * i - squeeze);
    sum = sum + u * (1 + squeeze) * exp(log_integrand(u * scale));
  }
  return kStep * scale * sum;
}

/// log(1 + shape (c1 / (shape + 1) + c2 / (shape + 2) + ...)), where `ratio(n)` is cn / c(n - 1) and c0 is 1.
template <class Real, class Ratio>
MC_FN Real log_small_shape_series(Mask<Real> wanted, Real shape, const Ratio& ratio) {
  Real coefficient = 1;
  return log1p(shape * sum_series(wanted, Real(0), [&](double n) {
                 coefficient = coefficient * ratio(n);
                 return coefficient / (shape + n);
               }));
}

/// A gamma's tail over x^a exp(-x) / Gamma(a).
template <class Real>
MC_FN Real gamma_tail_factor(Mask<Real> wanted, Mask<Real> upper, Real a, Real x) {
  const Mask<Real> large = wanted && a > kLargeShape;
  Real term = 1;
  const Real series = sum_series(wanted && !large && !upper, Real(1), [&](double n) {
    term = term * x / (a + n);
    return term;
  });
  const Real fraction = continued_fraction(wanted && !large && upper, x - a + 1, [&](double n) {
    return Pair<Real>{n * (a - n), x - a + (2 * n + 1)};
  });
  const Real factor = select(upper, 1 / fraction, series / a);
  if (!any_lane(large)) return factor;
  const Real integral = integrate_tail(1 / (abs(a - x) + sqrt(x)), [&](Real u) {
    const Real step = select(upper, u, -u);  // in log x
    return (a - x) * step - x * exp_excess(step);
  });
  return select(large, integral, factor);
}

/// A beta's lower tail over x^a y^b / B(a, b), where y = 1 - x. The fraction is that of DiDonato and Morris, which
/// loses nothing when x is near 1.
template <class Real>
MC_FN Real beta_tail_factor(Mask<Real> wanted, Real a, Real b, Real x, Real y) {
  const Mask<Real> large = wanted && lesser(a, b) > kLargeShape;
  const Real gap = a * y - b * x;
  const Real fraction = continued_fraction(wanted && !large, a / (a + 1) * (gap + 1), [&](double n) {
    const Real inverse = 1 / (a + (2 * n - 1));
    const Real shared = (b - n) * x * inverse * n;
    return Pair<Real>{(a + (n - 1)) * inverse * shared * ((a + b + (n - 1)) * x),
                      n + shared + (a + n) / (a + (2 * n + 1)) * (gap + 1 + n * (1 + y))};
  });
  if (!any_lane(large)) return 1 / fraction;
  const Real nearer = lesser(x, y);
  const Real integral = integrate_tail(1 / (abs(gap) + sqrt((a + b) * x * y)), [&](Real u) {
    const Real step = select(x < y, -u, u);  // in the log odds of the nearer end
    const Real bend = exp_excess(step);
    return -gap * u - (a + b) * (nearer * bend - log_shortfall(nearer * (step + bend)));
  });
  return select(large, integral, 1 / fraction);
}

}  // namespace detail

/// The tails at x of a gamma with shape a and rate 1. `log_x` serves where x has underflowed.
template <class Real>
MC_HEAVY_FN Tails<Real> gamma_tails(Real a, Real x, Real log_x) {
  const Mask<Real> allowed = a > 0 && a < kInfinity && x >= 0;
  const Mask<Real> upper = x > greater(a, Real(1)) + 1;
  const Mask<Real> small = allowed && a < 1 && !upper;
  const Mask<Real> other = allowed && !small && x < kInfinity;
  Real log_tail = select(allowed, Real(-kInfinity), Real(kNaN));
  if (any_lane(small)) {
    const Real series = detail::log_small_shape_series(small, a, [&](double n) { return x * (-1 / n); });
    log_tail = select(small, a * log_x - log_gamma_step(Real(1), a) + series, log_tail);
  }
  if (any_lane(other)) {
    const Real log_factor = log(a) + log(detail::gamma_tail_factor(other, upper, a, x));
    log_tail = select(other, log_poisson_term(a, x - a, log_x) + log_factor, log_tail);
  }
  return from_one_tail(upper, log_tail);
}

/// The tails of a beta at the point with these log odds, which can lie nearer to 0 or 1 than a double.
template <class Real>
MC_HEAVY_FN Tails<Real> beta_tails(Real first_shape, Real second_shape, Real log_odds) {
  const Mask<Real> allowed =
      first_shape > 0 && second_shape > 0 && first_shape + second_shape < kInfinity && is_number(log_odds);
  // The upper tail is the lower one of the mirror image.
  const Mask<Real> upper = exp(log_odds) * (second_shape + 1) > first_shape + 1;
  const Real a = select(upper, second_shape, first_shape);
  const Real b = select(upper, first_shape, second_shape);
  const Real t = select(upper, -log_odds, log_odds);
  const Real x = ilogit(t);
  const Real log_x = -softplus(-t);
  const Mask<Real> small = allowed && a < 1;
  const Mask<Real> other = allowed && !small;
  Real log_tail = kNaN;
  if (any_lane(small)) {
    const Real series = detail::log_small_shape_series(small, a, [&](double n) { return (n - b) * x * (1 / n); });
    log_tail = select(small, a * log_x + log_gamma_step(b, a) - log_gamma_step(Real(1), a) + series, log_tail);
  }
  if (any_lane(other)) {
    // x^a y^b / B(a, b) is a ratio of Poisson terms, in which nothing large cancels.
    const Real y = ilogit(-t);
    const Real log_total = log(a + b);
    const Real excess = b * x - a * y;
    const Real log_leading = log_poisson_term(a, excess, log_total + log_x) +
                             log_poisson_term(b, -excess, log_total - softplus(t)) -
                             log_poisson_term(a + b, Real(0), log_total) + log(a / (a + b) * b);
    log_tail = select(other, log_leading + log(detail::beta_tail_factor(other, a, b, x, y)), log_tail);
  }
  return from_one_tail(upper, log_tail);
}

}  // namespace manychain::kernels
