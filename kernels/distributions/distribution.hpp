// What a distribution provides. Each is a struct of static templates, whose parameters follow BUGS:
//
//   kSupport                     which kind of values it takes
//   valid(parameters...)         whether the parameters are allowed; false for NaN
//   log_density(x, ...)          the formula alone, for valid parameters and x in the support
//   draw(stream, ...)            a variate, for valid parameters
//   draw_on_line(stream, ...)    for kPositive its logarithm and for kUnit its log odds, which do not underflow
//   for_drawing(...)             optional; parameters that give the same variates and that a double holds, with
//                                kHasLimit
//   lower(...), upper(...)       its bounds, where kSupport does not imply them
//   tails(x, ...)                log P(X <= x) and log P(X > x), for x in the support and short of its upper end
//   log_window_mass(from, to, otherwise, ...)
//                                optional; for a wide window that the tails cannot resolve, with kHasFlatTails
//   inverse(tails, ...)          optional; the x with those tails, where it has a closed form, with kInverts
//   kCost                        optional; roughly the operations of a density that is a sum or an integral
//   kShapes                      optional; how many leading parameters are shapes, which may have underflowed
//   kObservable                  marks a function that data can be given for; it needs no `tails`
//   kIsLevel                     marks a measure of flat.hpp
//   as_prior(...)                optional; its conjugate statistics, with kPriorFamily
//   as_bounded_prior(family, ...)  optional; its statistics in the families of kBoundedFamilies, to which it belongs
//                                but for its bounds
//   draw_unseen(stream, seen, chance, ...)
//                                optional; what a count has beyond `seen`, which is binomial with it for a size
//   as_normal_child(slope, x, ...), as_gamma_child, as_beta_child
//                                optional; its contribution when parameter kNormalLink, kGammaLink or kBetaLink
//                                changes with the updated node at the rate `slope`
//
// The compiler calls all but `draw` and `inverse` with symbolic values. It so sees a density term by term, drops what
// an update does not need, and rewrites log(p) and log1m(p) to use the logarithms that links and samplers provide.
#pragma once

#include "kernels/math/functions.hpp"
#include "kernels/math/lists.hpp"
#include "kernels/math/stirling.hpp"
#include "kernels/math/tails.hpp"

namespace manychain::kernels {

enum class Support {
  kReal,
  kPositive,  // x >= 0
  kAbove,     // x >= lower()
  kUnit,      // 0 <= x <= 1
  kBetween,   // lower() <= x <= upper()
  kCounts,    // 0, 1, 2, ...
  kFinite,    // whole numbers from lower() to upper()
};

MC_FN constexpr bool is_discrete(Support support) { return support == Support::kCounts || support == Support::kFinite; }

/// The support says which bounds a distribution defines, since NVRTC does not find them with `requires`.
MC_FN constexpr bool has_own_upper_end(Support support) {
  return support == Support::kBetween || support == Support::kFinite;
}

MC_FN constexpr bool has_upper_end(Support support) { return support == Support::kUnit || has_own_upper_end(support); }

/// By a marker, since g++ and NVIDIA's compilers agree on no way to find the function itself.
template <class Distribution>
constexpr bool kHasInverse = requires {
  Distribution::kInverts;
};

enum class Family { kNone, kNormal, kGamma, kBeta, kInverseGamma };

/// Conjugate statistics, which add over a node's prior and children.
///   normal: the precision, and the slope of the log density at the node's current value
///   gamma: the shape and the rate
///   beta: the two shapes
///   inverse gamma: those of the gamma that 1 / x has
template <class Real>
using Statistics = Pair<Real>;

template <class Real>
MC_FN Mask<Real> is_positive(Real x) {
  return x > 0 && x < kInfinity;
}

template <class Real>
MC_FN Mask<Real> is_probability(Real x) {
  return x >= 0 && x <= 1;
}

/// A probability that a model computed may lie outside its range by round-off.
template <class Real>
MC_FN Mask<Real> is_about_probability(Real x) {
  return x >= -kRoundOff && x <= 1 + kRoundOff;
}

template <class Real>
MC_FN Real within_unit(Real x) {
  return either(x >= 0, either(x <= 1, x, Real(1)), Real(0));
}

/// Likewise for weights, of which round-off may have made some negative.
template <class List, class Real>
MC_FN Mask<Real> are_weights(const List& weights, Real sum) {
  return list_min(weights) >= -kRoundOff * sum;
}

constexpr double kLeastHeld = 1e-290;

/// A parameter held where it is a plain double, for formulas in which its exact logarithm would disagree with that.
template <class Real>
MC_FN Real held_in_range(Real x, double most) {
  return lesser(greater(x, Real(kLeastHeld)), Real(most));
}

constexpr double kLargestShape = 1e290;

/// A shape that is valid by its logarithm may have underflowed or overflowed.
template <class Real>
MC_FN Real held_shape(Real shape) {
  return held_in_range(shape, kLargestShape);
}

/// The logarithm of a tiny shape over what held_shape makes of it. The density and the far tail scale with that.
template <class Real>
MC_FN Real log_shape_deficit(Real log_shape) {
  return lesser(log_shape - log(Real(kLeastHeld)), Real(0));
}

/// The logarithm of how far a shape exceeds what held_shape makes of it.
template <class Real>
MC_FN Real log_shape_excess(Real shape) {
  return select(shape > kLargestShape, log(shape) - log(Real(kLargestShape)), Real(0));
}

/// Degrees of freedom or a size beyond which a distribution equals its limit to the last bit.
constexpr double kAsymptotic = 1e30;

/// The logarithm of degrees of freedom, which counts in the odds of a beta however small they are.
template <class Real>
MC_FN Real log_of_freedom(Real freedom) {
  return lesser(log(freedom), log(Real(kAsymptotic)));
}

template <class Real>
MC_FN Mask<Real> is_whole(Real x) {
  return floor(x) == x;
}

/// `amount` for a child that depends on the updated node. A slope of 0 means that it selects another node.
template <class Real>
MC_FN Real if_linked(Real slope, Real amount) {
  return select(slope == 0, Real(0), amount);
}

/// The least value of the support, or -infinity.
template <class Distribution, class Real, class... Parameters>
MC_FN Real lower_end(const Parameters&... parameters) {
  if constexpr (has_own_upper_end(Distribution::kSupport) || Distribution::kSupport == Support::kAbove) {
    return Distribution::lower(parameters...);
  } else {
    return Real(Distribution::kSupport == Support::kReal ? -kInfinity : 0);
  }
}

/// The greatest value of the support, or infinity.
template <class Distribution, class Real, class... Parameters>
MC_FN Real upper_end(const Parameters&... parameters) {
  if constexpr (has_own_upper_end(Distribution::kSupport)) {
    return Distribution::upper(parameters...);
  } else {
    return Real(Distribution::kSupport == Support::kUnit ? 1 : kInfinity);
  }
}

/// A window that holds less than this share of the nearer tail is lost in the difference of its ends' tails. The
/// density is then level across it, on the scale of the support: log x if that is positive, and log odds if it is
/// kUnit.
constexpr double kNarrowWindow = 1e-5;

template <Support Kind, class Real>
MC_FN Real window_width(Real from, Real to) {
  if constexpr (Kind == Support::kUnit) return log1p((to - from) / from) + log1p((to - from) / (1 - to));
  if constexpr (Kind == Support::kPositive || Kind == Support::kAbove) return log1p((to - from) / from);
  return to - from;
}

/// The logarithm of the mass of such a window.
template <class Distribution, class Real, class... Parameters>
MC_FN Real log_narrow_mass(Real from, Real to, const Parameters&... parameters) {
  constexpr Support kSupport = Distribution::kSupport;
  const Real width = window_width<kSupport>(from, to);
  if constexpr (kSupport == Support::kUnit) {
    const Real middle = ilogit(logit(from) + 0.5 * width);
    return Distribution::log_density(middle, parameters...) + log(width) + log(middle) + log1m(middle);
  } else if constexpr (kSupport == Support::kPositive || kSupport == Support::kAbove) {
    const Real middle = from * exp(0.5 * width);
    return Distribution::log_density(middle, parameters...) + log(width) + log(middle);
  } else {
    return Distribution::log_density(from + 0.5 * width, parameters...) + log(width);
  }
}

/// That of any window, given the log tail `large` at one end and its `gap` to the other.
template <class Distribution, class Real, class... Parameters>
MC_FN Real log_window_mass(Real from, Real to, Real large, Real gap, const Parameters&... parameters) {
  Real mass = large + log(-expm1(-gap));
  if constexpr (!is_discrete(Distribution::kSupport))
    mass = select(gap < kNarrowWindow, log_narrow_mass<Distribution>(from, to, parameters...), mass);
  if constexpr (requires { Distribution::kHasFlatTails; })
    return Distribution::log_window_mass(from, to, mass, parameters...);
  return mass;
}

/// The log density with all its checks. Zero density is -infinity or NaN; samplers reject both.
template <class Distribution, class Real, class... Parameters>
MC_FN Real log_density_checked(Real x, const Parameters&... parameters) {
  constexpr Support kSupport = Distribution::kSupport;
  auto allowed = Mask<Real>(Distribution::valid(parameters...));
  if constexpr (kSupport != Support::kReal) allowed = allowed && x >= lower_end<Distribution, Real>(parameters...);
  if constexpr (has_upper_end(kSupport)) allowed = allowed && x <= upper_end<Distribution, Real>(parameters...);
  if constexpr (is_discrete(kSupport)) allowed = allowed && is_whole(x);
  return barrier<Real>(allowed) + Distribution::log_density(x, parameters...);
}

/// The tails at any x but NaN, for valid parameters.
template <class Distribution, class Real, class... Parameters>
MC_FN Tails<Real> tails_anywhere(Real x, const Parameters&... parameters) {
  constexpr bool kWhole = is_discrete(Distribution::kSupport);
  const Real lower = lower_end<Distribution, Real>(parameters...);
  const Tails<Real> within = Distribution::tails(kWhole ? floor(x) : x, parameters...);
  return select_tails<Real>(x < upper_end<Distribution, Real>(parameters...),
                            select_tails<Real>(kWhole ? x >= lower : x > lower, within, {-kInfinity, 0}),
                            {0, -kInfinity});
}

/// A variate, or NaN where the parameters are not allowed.
template <class Distribution, class Real, template <class> class Stream, class... Parameters>
MC_FN Real draw_checked(const Stream<Real>& stream, const Parameters&... parameters) {
  return select(Mask<Real>(Distribution::valid(parameters...)), Distribution::draw(stream, parameters...), Real(kNaN));
}

template <class Distribution, class Real, template <class> class Stream, class... Parameters>
MC_FN Real draw_on_line_checked(const Stream<Real>& stream, const Parameters&... parameters) {
  return select(Distribution::valid(parameters...), Distribution::draw_on_line(stream, parameters...), Real(kNaN));
}

}  // namespace manychain::kernels
