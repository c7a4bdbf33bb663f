// Arithmetic that stays exact where a double underflows, overflows or rounds to 1. An operand comes with its
// logarithm, or with NaN if nothing better is known than its value. Ordinary values pay for one test.
#pragma once

#include "kernels/math/special.hpp"

namespace manychain::kernels {

/// Above this, 1 - x has lost three digits.
constexpr double kNearOne = 0.999;

/// A product or quotient of two values with larger logarithms could leave the range of a double.
constexpr double kLargestOrdinaryLog = 350;

template <class Real>
MC_FN Mask<Real> is_extreme(Real logarithm) {
  return abs(logarithm) > kLargestOrdinaryLog && abs(logarithm) < kInfinity;
}

/// `logarithm`, or log(x) where that is NaN, as the sum of those of two negative factors is.
template <class Real>
MC_FN Real log_or(Real logarithm, Real x) {
  const Mask<Real> is_known = logarithm <= kInfinity;
  return any_lane(!is_known) ? select(is_known, logarithm, log(x)) : logarithm;
}

namespace detail {

enum class Combination { kQuotient, kShare, kLogShare, kLogSum };

template <class Real>
MC_LARGE_FN Real from_logarithms(Combination combination, Real plain, Pair<Real> values, Pair<Real> logarithms) {
  const Mask<Real> is_wanted = is_extreme(logarithms.first) || is_extreme(logarithms.second);
  const Real first = log_or(logarithms.first, abs(values.first));
  const Real second = log_or(logarithms.second, abs(values.second));
  const Real gap = first - second;
  const Mask<Real> is_known = is_wanted && gap <= kInfinity;
  if (combination == Combination::kQuotient) {
    const Real size = exp(gap);
    return select(is_known, select(values.first < 0, -size, size) * select(values.second < 0, Real(-1), Real(1)),
                  plain);
  }
  const Real tail = logistic_tail(gap);
  const Real exact = combination == Combination::kLogSum ? greater(first, second) + tail : -softplus_from(-gap, tail);
  return select(is_known && !(values.first < 0) && !(values.second < 0),
                combination == Combination::kShare ? exp(exact) : exact, plain);
}

template <class Real>
MC_FN Real unless_extreme(Combination combination, Real plain, Real a, Real b, Real log_a, Real log_b) {
  if (!any_lane(is_extreme(log_a) || is_extreme(log_b))) return plain;
  return from_logarithms<Real>(combination, plain, {a, b}, {log_a, log_b});
}

}  // namespace detail

template <class Real>
MC_FN Real quotient(Real a, Real b, Real log_a, Real log_b) {
  return detail::unless_extreme(detail::Combination::kQuotient, a / b, a, b, log_a, log_b);
}

/// a / (a + b)
template <class Real>
MC_FN Real share(Real a, Real b, Real log_a, Real log_b) {
  return detail::unless_extreme(detail::Combination::kShare, a / (a + b), a, b, log_a, log_b);
}

template <class Real>
MC_FN Real log_share(Real a, Real b, Real log_a, Real log_b) {
  return detail::unless_extreme(detail::Combination::kLogShare, -log1p(b / a), a, b, log_a, log_b);
}

/// log(a + b)
template <class Real>
MC_FN Real log_sum(Real a, Real b, Real log_a, Real log_b) {
  return detail::unless_extreme(detail::Combination::kLogSum, log(a + b), a, b, log_a, log_b);
}

/// 1 - x, given its logarithm.
template <class Real>
MC_FN Real complement_from_log(Real x, Real logarithm) {
  const Mask<Real> is_near = x > kNearOne && x <= 1;
  return any_lane(is_near) ? select(is_near, exp(logarithm), 1 - x) : 1 - x;
}

/// 1 - x, given the logarithm of x.
template <class Real>
MC_FN Real complement_from_exponent(Real x, Real exponent) {
  const Mask<Real> is_near = x > kNearOne && x <= 1;
  return any_lane(is_near) ? select(is_near, -expm1(exponent), 1 - x) : 1 - x;
}

/// 1 - x, given the log odds of x.
template <class Real>
MC_FN Real complement_from_logit(Real x, Real log_odds) {
  const Mask<Real> is_near = x > kNearOne;
  return any_lane(is_near) ? select(is_near, x * exp(-log_odds), 1 - x) : 1 - x;
}

/// 1 - x, given a form of it that is exact near 1.
template <class Real>
MC_FN Real complement_given(Real x, Real near_one) {
  return select(x > kNearOne && x <= 1, near_one, 1 - x);
}

/// log(1 - x), given 1 - x, with a small relative error at both ends.
template <class Real>
MC_FN Real log1m_given(Real x, Real complement) {
  return log(complement) + select(abs(x) < 0.5, ((1 - complement) - x) / complement, Real(0));
}

/// log(1 + scale x^2), also where the product overflows.
template <class Real>
MC_FN Real log1p_scaled_square(Real scale, Real log_scale, Real x) {
  const Real plain = log1p(weighted(square(x), scale));
  const Mask<Real> is_lost = plain == kInfinity;
  return any_lane(is_lost) ? select(is_lost, softplus(log_scale + 2 * log(abs(x))), plain) : plain;
}

/// The logarithm of `sum`, which is that of a list's positions `first` to `last`, given its elements' logarithms.
template <class List, class Real>
MC_FN Real list_log_sum(const List& logarithms, Real sum, Real first, Real last) {
  const Real plain = log(sum);
  const Mask<Real> is_wanted = abs(plain) > kLargestOrdinaryLog;
  if (!any_lane(is_wanted)) return plain;
  const auto at = [&](int i) { return select(first <= i + 1 && last >= i + 1, logarithms[i], Real(-kInfinity)); };
  Real highest = -kInfinity;
  for (int i = 0; i < logarithms.size(); ++i) highest = greater(highest, at(i));
  Real total = 0;
  for (int i = 0; i < logarithms.size(); ++i) total = total + exp(at(i) - highest);
  return select(is_wanted && total >= 1, highest + log(total), plain);
}

}  // namespace manychain::kernels
