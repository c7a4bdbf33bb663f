// Quantiles and truncated variates of any distribution that has `tails`.
#pragma once

#include "kernels/distributions/distribution.hpp"
#include "kernels/random/stream.hpp"

namespace manychain::kernels {
namespace detail {

/// A point that splits the doubles between two others about evenly. On a very wide range it stays near 1, where most
/// answers lie. Sizes below `least` are not told apart.
template <class Real>
MC_FN Real split(Real left, Real right, double least) {
  const Mask<Real> negative = right <= 0;
  const Real inner = greater(select(negative, -right, left), Real(least));
  const Real outer = lesser(select(negative, -left, right), Real(0x1p1023));
  const Real geometric = lesser(greater(sqrt(inner) * sqrt(outer), 0.25 * square(lesser(outer, Real(1)))),
                                4 * square(greater(inner, Real(1))));
  const Real size = select(outer > 4 * inner, geometric, inner + 0.5 * (outer - inner));
  return select(left < 0 && right > 0, Real(0), select(negative, -size, size));
}

/// The least x from `lower` to `upper` whose tails reach `level`, in the `wanted` lanes. Without a closed form it
/// bisects to the last bit, comparing the smaller tail.
template <class Distribution, class Real, class... Parameters>
MC_FN Real invert(Mask<Real> wanted, const Tails<Real>& level, Real lower, Real upper,
                  const Parameters&... parameters) {
  if constexpr (kHasInverse<Distribution>) {
    return lesser(greater(Distribution::inverse(level, parameters...), lower), upper);
  } else {
    constexpr bool kWhole = is_discrete(Distribution::kSupport);
    constexpr int kMaxRounds = 96;  // the sign takes 1, the exponent up to 22 and the mantissa 54
    const Mask<Real> by_upper = level.above < level.below;
    Real left = kWhole ? lower - 1 : lower;
    Real right = upper;
    MC_NO_UNROLL
    for (int round = 0; round < kMaxRounds; ++round) {
      const Real middle = kWhole ? floor(split(left, right, 1)) : split(left, right, kSmallestNormal);
      wanted = wanted && left < middle && middle < right;
      if (!any_lane(wanted)) break;
      const Tails<Real> at = Distribution::tails(middle, parameters...);
      const Real tail = select(by_upper, -at.above, at.below);
      const Real goal = select(by_upper, -level.above, level.below);
      left = select(wanted && tail < goal, middle, left);
      right = select(wanted && !(tail < goal), select(tail >= goal, middle, Real(kNaN)), right);
    }
    return select(wanted, Real(kNaN), right);
  }
}

/// The point at that share of the way, on the scale of the support.
template <Support Kind, class Real>
MC_FN Real between(Real from, Real to, Real way) {
  if constexpr (Kind == Support::kUnit) return ilogit(logit(from) + way * window_width<Kind>(from, to));
  if constexpr (Kind == Support::kPositive || Kind == Support::kAbove)
    return from * exp(way * window_width<Kind>(from, to));
  return from + (to - from) * way;
}

/// The mass from `from` on, in place of tails that are too flat to show it.
template <class Distribution>
struct Window {
  static constexpr Support kSupport = Distribution::kSupport;

  template <class Real, class... Parameters>
  MC_FN static Tails<Real> tails(Real x, Real from, const Parameters&... parameters) {
    return {log_window_mass<Distribution>(from, x, Real(0), Real(0), parameters...), 0};
  }
};

/// The point with that share of the mass of a window that is lost in the difference of its ends' tails.
template <class Distribution, class Real, class... Parameters>
MC_FN Real within_window(Mask<Real> wanted, Real from, Real to, Real way, const Parameters&... parameters) {
  if constexpr (requires { Distribution::kHasFlatTails; }) {
    // Only the lower tail is compared while it is the smaller.
    const Tails<Real> level{Window<Distribution>::tails(to, from, parameters...).below + log(way), 0};
    return invert<Window<Distribution>>(wanted, level, from, to, from, parameters...);
  } else {
    return lesser(greater(between<Distribution::kSupport>(from, to, way), from), to);
  }
}

}  // namespace detail

/// The least x of the support with P(X <= x) >= p. It is NaN where p or the parameters are not allowed.
template <class Distribution, class Real, class... Parameters>
MC_HEAVY_FN Real quantile_of(Real p, const Parameters&... parameters) {
  constexpr bool kWhole = is_discrete(Distribution::kSupport);
  const Mask<Real> allowed = Distribution::valid(parameters...) && is_probability(p);
  const Real lower = lower_end<Distribution, Real>(parameters...);
  const Real upper = upper_end<Distribution, Real>(parameters...);
  Tails<Real> level{log(p), log1m(p)};
  if constexpr (kWhole) {
    // A p that is on a step but for rounding must not fall to the next value.
    level = select_tails(p < 1, from_one_tail(Mask<Real>(false), level.below * (1 + 1e-12) - 0x1p-52), level);
  }
  const Mask<Real> searched = allowed && p > 0 && (p < 1 || Mask<Real>(kWhole));
  const Real x = detail::invert<Distribution>(searched, level, lower, upper, parameters...);
  const Mask<Real> at_top = p == 1 && !(Mask<Real>(kWhole) && x < 0x1p53);  // a count may be certain before its end
  return select(allowed, select(p == 0, lower, select(at_top, upper, x)), Real(kNaN));
}

/// A variate from `from` to `to`, both included, by inversion in the smaller tail. Where that takes a search, a few
/// plain draws are tried first; both ways are exact, so their mixture is. It is NaN where the parameters are not
/// allowed or the interval has no mass. It branches `stream` up to four deep.
template <class Distribution, class Real, class... Parameters>
MC_HEAVY_FN Real draw_truncated(const Stream<Real>& stream, Real from, Real to, const Parameters&... parameters) {
  constexpr bool kWhole = is_discrete(Distribution::kSupport);
  const Real lower = greater(kWhole ? ceiling(from) : from, lower_end<Distribution, Real>(parameters...));
  const Real upper = lesser(kWhole ? floor(to) : to, upper_end<Distribution, Real>(parameters...));
  Real result = kNaN;
  Mask<Real> searching = Distribution::valid(parameters...) && (kWhole ? lower <= upper : lower < upper);
  if constexpr (!kHasInverse<Distribution>) {
    constexpr Word kPlainDraws = 9;  // one for each pair of branches from 1 to 3
    MC_NO_UNROLL
    for (Word attempt = 0; attempt < kPlainDraws; ++attempt) {
      if (!any_lane(searching)) break;
      const Real x = Distribution::draw(stream.branch(1 + attempt / 3).branch(1 + attempt % 3), parameters...);
      const Mask<Real> fits = searching && x >= lower && x <= upper;
      result = select(fits, x, result);
      searching = searching && !fits;
    }
  }
  if (!any_lane(searching)) return result;

  Tails<Real> left{-kInfinity, 0};
  Tails<Real> right{0, -kInfinity};
  MC_NO_UNROLL
  for (int end = 0; end < 2; ++end) {
    const Real x = end == 1 ? upper : kWhole ? lower - 1 : lower;
    if (!any_lane(is_finite(x))) continue;
    const Tails<Real> at = tails_anywhere<Distribution>(x, parameters...);
    if (end == 0) left = at;
    if (end == 1) right = at;
  }
  const Mask<Real> by_upper = left.above < right.below;
  const Real large = select(by_upper, left.above, right.below);
  const Real small = select(by_upper, right.above, left.below);
  const Real uniform = stream.uniform();
  const Tails<Real> level = from_one_tail(by_upper, large + log1p(uniform * expm1(small - large)));
  const Mask<Real> has_mass = searching && small < large;
  result = select(has_mass, detail::invert<Distribution>(has_mass, level, lower, upper, parameters...), result);
  constexpr bool kMayBeFlat = requires { Distribution::kHasFlatTails; };
  if constexpr (kWhole && !kMayBeFlat) return result;
  const Mask<Real> flat = searching && large - small < kNarrowWindow && is_finite(large) && is_finite(upper - lower);
  if (!any_lane(flat)) return result;
  return select(flat, detail::within_window<Distribution>(flat, lower, upper, uniform, parameters...), result);
}

/// log x and log(1 - x) for such a variate. Where a double has lost either, it is drawn anew from the power law that
/// the distribution follows there.
template <class Distribution, class Real, class... Parameters>
MC_HEAVY_FN Pair<Real> logarithms_of_draw(const Stream<Real>& stream, Real x, Real from, Real to,
                                          const Parameters&... parameters) {
  constexpr double kNearZero = 1e-300;
  constexpr double kNearTop = 0x1p-46;
  const Mask<Real> is_low = x <= kNearZero && from <= 0;
  const Mask<Real> is_high = Mask<Real>(Distribution::kSupport == Support::kUnit) && 1 - x <= kNearTop && to >= 1;
  const Pair<Real> plain{log(x), log1m(x)};
  if (!any_lane(is_low || is_high)) return plain;
  const Real edge = select(is_low, lesser(Real(kNearZero), to), greater(Real(1 - kNearTop), from));
  const Tails<Real> tails = Distribution::tails(edge, parameters...);
  const Real log_distance = log_either(is_low, edge);
  const Real power =
      exp(Distribution::log_density(edge, parameters...) + log_distance - select(is_low, tails.below, tails.above));
  const Real drawn = log_distance + log(stream.uniforms().second) / power;
  return {select(is_low, drawn, plain.first), select(is_high, drawn, plain.second)};
}

}  // namespace manychain::kernels
