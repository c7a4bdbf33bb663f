// Quantiles and truncated variates of any distribution that has log_cdf and log_survival.
#pragma once

#include "kernels/distributions/distribution.hpp"
#include "kernels/random/stream.hpp"

namespace manychain::kernels {

/// The least x in [lower, upper] that `is_past` accepts, for a test that holds from some point on. The bisection is
/// of a logarithmic scale on either side of 0, so any double is reached to a relative error of about 1e-13.
template <class Real, class IsPast>
MC_FN Real bisect(Real lower, Real upper, bool whole, const IsPast& is_past) {
  constexpr double kMiddle = 745;  // exp(-kMiddle) is about the least double
  const auto value_at = [&](Real t) {
    const Real size = exp(abs(t) - kMiddle);
    const Real x = lesser(greater(select(t < 0, -size, size), lower), upper);
    return whole ? floor(x + 0.5) : x;
  };
  Real left = -(kMiddle + 709);
  Real right = kMiddle + 709;
  MC_NO_UNROLL
  for (int round = 0; round < 54; ++round) {
    const Real middle = 0.5 * (left + right);
    const Mask<Real> past = is_past(value_at(middle));
    left = select(past, left, middle);
    right = select(past, middle, right);
  }
  return value_at(right);
}

/// A variate between `from` and `to`: one of a few plain draws if any fits, or else by inversion in the smaller tail.
/// Both are exact, so the mixture is. It is NaN where the parameters are not allowed or the interval has no mass.
template <class Distribution, class Real, class... Parameters>
MC_LARGE_FN Real draw_truncated(const Stream<Real>& stream, Real from, Real to, const Parameters&... parameters) {
  constexpr bool kWhole = is_discrete(Distribution::kSupport);
  constexpr Word kPlainDraws = 3;
  const Real lower = greater(lower_end<Distribution, Real>(parameters...), kWhole ? -floor(-from) : from);
  const Real upper = lesser(upper_end<Distribution, Real>(parameters...), kWhole ? floor(to) : to);
  Real result = kNaN;
  Mask<Real> searching = Distribution::valid(parameters...) && lower <= upper;
  MC_NO_UNROLL
  for (Word part = 1; part <= kPlainDraws && any_lane(searching); ++part) {
    const Real x = Distribution::draw(stream.branch(part), parameters...);
    const Mask<Real> fits = searching && x >= lower && x <= upper;
    result = select(fits, x, result);
    searching = searching && !fits;
  }
  if (!any_lane(searching)) return result;

  const auto tails = [&](Real x) {
    const Mask<Real> before = x < lower_end<Distribution, Real>(parameters...) || x == -kInfinity;
    return Pair<Real>{
        select(before, Real(-kInfinity), select(x == kInfinity, Real(0), Distribution::log_cdf(x, parameters...))),
        select(before, Real(0),
               select(x == kInfinity, Real(-kInfinity), Distribution::log_survival(x, parameters...)))};
  };
  const Pair<Real> left = tails(kWhole ? lower - 1 : lower);
  const Pair<Real> right = tails(upper);
  const Mask<Real> upper_tail = left.second < right.first;
  const Real large = select(upper_tail, left.second, right.first);
  const Real small = select(upper_tail, right.second, left.first);
  const Real level = large + log1p(stream.uniform() * expm1(small - large));
  const Real x = bisect(lower, upper, kWhole, [&](Real trial) {
    const Pair<Real> at = tails(trial);
    return (upper_tail && at.second <= level) || (!upper_tail && at.first >= level);
  });
  return select(searching && small < large, x, result);
}

}  // namespace manychain::kernels
