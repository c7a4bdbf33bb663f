// Continuous distributions with a lower bound. A density at its bound is the limit from the right.
#pragma once

#include "kernels/distributions/real.hpp"

namespace manychain::kernels {

struct TwoPositiveParameters {
  template <class Real>
  MC_FN static Mask<Real> valid(Real first, Real second) {
    return is_positive(first) && is_positive(second);
  }
};

/// exp(x) for a variate, which must not underflow onto the bound.
template <class Real>
MC_FN Real positive_exp(Real x) {
  return greater(exp(x), Real(kSmallestNormal));
}

/// Beyond the largest shape, only the ratio of x to the shape counts.
template <class Real>
MC_FN Tails<Real> held_gamma_tails(Real shape, Real x, Real log_x) {
  const Real held_x = select(shape > kLargestShape, kLargestShape * exp(log_x - log(shape)), x);
  const Tails<Real> held = gamma_tails(held_shape(shape), held_x, log_x - log_shape_excess(shape));
  return {held.below, held.above + log_shape_deficit(log(shape))};
}

/// dgamma(shape, rate), with mean shape / rate.
struct Gamma : TwoPositiveParameters {
  static constexpr Support kSupport = Support::kPositive;
  static constexpr int kShapes = 1;
  static constexpr Family kPriorFamily = Family::kGamma;
  static constexpr int kGammaLink = 1;

  template <class Real>
  MC_FN static Real log_density(Real x, Real shape, Real rate) {
    return shape * log(rate) - log_gamma(shape) + weighted(shape - 1, log(x)) - rate * x;
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real shape, Real rate) {
    return held_gamma_tails(shape, rate * x, log(rate) + log(x));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real shape, Real rate) {
    return draw_gamma(stream, shape, rate).value;
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real shape, Real rate) {
    return draw_gamma(stream, shape, Real(1)).log - log(rate);
  }
  template <class Real>
  MC_FN static Statistics<Real> as_prior(Real /*x*/, Real shape, Real rate) {
    return {shape, rate};
  }
  template <class Real>
  MC_FN static Statistics<Real> as_gamma_child(Real slope, Real x, Real shape, Real /*rate*/) {
    return {if_linked(slope, shape), slope * x};
  }
};

/// dchisqr(degrees of freedom)
struct ChiSquare {
  static constexpr Support kSupport = Support::kPositive;
  static constexpr int kShapes = 1;
  static constexpr Family kPriorFamily = Family::kGamma;

  template <class Real>
  MC_FN static Mask<Real> valid(Real freedom) {
    return is_positive(freedom);
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real freedom) {
    return Gamma::log_density(x, 0.5 * freedom, Real(0.5));
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real freedom) {
    return Gamma::tails(x, 0.5 * freedom, Real(0.5));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real freedom) {
    return Gamma::draw(stream, 0.5 * freedom, Real(0.5));
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real freedom) {
    return Gamma::draw_on_line(stream, 0.5 * freedom, Real(0.5));
  }
  template <class Real>
  MC_FN static Statistics<Real> as_prior(Real /*x*/, Real freedom) {
    return {0.5 * freedom, Real(0.5)};
  }
};

/// dexp(rate)
struct Exponential {
  static constexpr Support kSupport = Support::kPositive;
  static constexpr Family kBoundedFamilies[] = {Family::kNormal};  // NOLINT(*-c-arrays)
  static constexpr Family kPriorFamily = Family::kGamma;
  static constexpr int kGammaLink = 0;

  template <class Real>
  MC_FN static Mask<Real> valid(Real rate) {
    return is_positive(rate);
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real rate) {
    return log(rate) - rate * x;
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real rate) {
    return {log(-expm1(-(rate * x))), -(rate * x)};
  }
  static constexpr bool kInverts = true;
  template <class Real>
  MC_FN static Real inverse(const Tails<Real>& level, Real rate) {
    return abs(level.above) / rate;
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real rate) {
    return draw_exponential(stream) / rate;
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real rate) {
    return log(draw(stream, rate));
  }
  template <class Real>
  MC_FN static Statistics<Real> as_prior(Real /*x*/, Real rate) {
    return {Real(1), rate};
  }
  template <class Real>
  MC_FN static Statistics<Real> as_bounded_prior(Family /*family*/, Real rate) {
    return {Real(0), -rate};
  }
  template <class Real>
  MC_FN static Statistics<Real> as_gamma_child(Real slope, Real x, Real /*rate*/) {
    return {if_linked(slope, Real(1)), slope * x};
  }
};

/// dweib(shape, rate), with P(X > x) = exp(-rate x^shape).
struct Weibull : TwoPositiveParameters {
  static constexpr Support kSupport = Support::kPositive;
  static constexpr int kGammaLink = 1;

  template <class Real>
  MC_FN static Real log_density(Real x, Real shape, Real rate) {
    return log(shape) + log(rate) + weighted(shape - 1, log(x)) - exp(log(rate) + shape * log(x));
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real shape, Real rate) {
    const Real log_hazard = log(rate) + shape * log(x);
    const Real hazard = exp(log_hazard);
    return {select(hazard < 0x1p-60, log_hazard, log(-expm1(-hazard))), -hazard};
  }
  static constexpr bool kInverts = true;
  template <class Real>
  MC_FN static Real inverse(const Tails<Real>& level, Real shape, Real rate) {
    return exp((select(level.below < -40, level.below, log(-level.above)) - log(rate)) / shape);
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real shape, Real rate) {
    return positive_exp(draw_on_line(stream, shape, rate));
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real shape, Real rate) {
    return log(draw_exponential(stream) / rate) / shape;
  }
  template <class Real>
  MC_FN static Statistics<Real> as_gamma_child(Real slope, Real x, Real shape, Real /*rate*/) {
    return {if_linked(slope, Real(1)), slope * exp(shape * log(x))};
  }
};

/// dlnorm(mean, precision), both of log x.
struct LogNormal : LocationScale {
  static constexpr Support kSupport = Support::kPositive;
  static constexpr int kNormalLink = 0;
  static constexpr int kGammaLink = 1;

  template <class Real>
  MC_FN static Real log_density(Real x, Real mean, Real precision) {
    return barrier<Real>(x > 0) + Normal::log_density(log(x), mean, precision) - log(x);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real mean, Real precision) {
    return Normal::tails(log(x), mean, precision);
  }
  static constexpr bool kInverts = true;
  template <class Real>
  MC_FN static Real inverse(const Tails<Real>& level, Real mean, Real precision) {
    return exp(Normal::inverse(level, mean, precision));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real mean, Real precision) {
    return exp(Normal::draw(stream, mean, precision));
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real mean, Real precision) {
    return Normal::draw(stream, mean, precision);
  }
  template <class Real>
  MC_FN static Statistics<Real> as_normal_child(Real slope, Real x, Real mean, Real precision) {
    return Normal::as_normal_child(slope, log(x), mean, precision);
  }
  template <class Real>
  MC_FN static Statistics<Real> as_gamma_child(Real slope, Real x, Real mean, Real precision) {
    return Normal::as_gamma_child(slope, log(x), mean, precision);
  }
};

/// dpar(shape, least), with P(X > x) = (least / x)^shape.
struct Pareto : TwoPositiveParameters {
  static constexpr Support kSupport = Support::kAbove;

  template <class Real>
  MC_FN static Real lower(Real /*shape*/, Real least) {
    return least;
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real shape, Real least) {
    return log(shape) + shape * log(least) - (shape + 1) * log(x);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real shape, Real least) {
    return Exponential::tails(log1p((x - least) / least), shape);
  }
  static constexpr bool kInverts = true;
  template <class Real>
  MC_FN static Real inverse(const Tails<Real>& level, Real shape, Real least) {
    return least * exp(Exponential::inverse(level, shape));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real shape, Real least) {
    return least * exp(draw_exponential(stream) / shape);
  }
};

/// dgen.gamma(shape, rate, power), for which (rate x)^power is dgamma(shape, 1).
struct GeneralisedGamma {
  static constexpr Support kSupport = Support::kPositive;
  static constexpr int kShapes = 1;

  template <class Real>
  MC_FN static Mask<Real> valid(Real shape, Real rate, Real power) {
    return is_positive(shape) && is_positive(rate) && is_positive(power);
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real shape, Real rate, Real power) {
    return log(power) + power * shape * log(rate) - log_gamma(shape) + weighted(power * shape - 1, log(x)) -
           exp(power * (log(rate) + log(x)));
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real shape, Real rate, Real power) {
    const Real log_gamma_value = power * (log(rate) + log(x));
    return held_gamma_tails(shape, exp(log_gamma_value), log_gamma_value);
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real shape, Real rate, Real power) {
    return positive_exp(draw_on_line(stream, shape, rate, power));
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real shape, Real rate, Real power) {
    return draw_gamma(stream, shape, Real(1)).log / power - log(rate);
  }
};

/// df(top, bottom): the ratio of two chi-squares, each over its degrees of freedom.
struct VarianceRatio : TwoPositiveParameters {
  static constexpr Support kSupport = Support::kPositive;

  template <class Real>
  MC_FN static Real log_density(Real x, Real top, Real bottom) {
    const Real a = 0.5 * held_in_range(top, kAsymptotic);
    const Real b = 0.5 * held_in_range(bottom, kAsymptotic);
    const Real log_odds = log_of_freedom(top) - log_of_freedom(bottom) + log(x);
    const Real at_zero = a * (log(a) - log(b)) + weighted(a - 1, Real(-kInfinity));
    return select(x > 0, -a * softplus(-log_odds) - b * softplus(log_odds) - log(x), at_zero) - log_beta(a, b);
  }

  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real top, Real bottom) {
    const Real a = 0.5 * held_in_range(top, kAsymptotic);
    const Real b = 0.5 * held_in_range(bottom, kAsymptotic);
    return beta_tails(a, b, log_of_freedom(top) - log_of_freedom(bottom) + log(x));
  }

  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real top, Real bottom) {
    return positive_exp(draw_on_line(stream, top, bottom));
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real top, Real bottom) {
    const UnitDraw<Real> part = draw_beta(stream, 0.5 * top, 0.5 * bottom);
    return part.log - part.log1m + log(bottom / top);
  }
};

/// dinvgamma(shape, scale), for which 1 / x is dgamma(shape, scale).
struct InverseGamma : TwoPositiveParameters {
  static constexpr Support kSupport = Support::kPositive;
  static constexpr int kShapes = 1;
  static constexpr Family kPriorFamily = Family::kInverseGamma;
  static constexpr int kGammaLink = 1;

  template <class Real>
  MC_FN static Real log_density(Real x, Real shape, Real scale) {
    return barrier<Real>(x > 0) + shape * log(scale) - log_gamma(shape) - (shape + 1) * log(x) - scale / x;
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real shape, Real scale) {
    return swapped(held_gamma_tails(shape, scale / x, log(scale) - log(x)));
  }
  /// It is held below infinity as a gamma's is held above 0.
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real shape, Real scale) {
    return 1 / Gamma::draw(stream, shape, scale);
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real shape, Real scale) {
    return -Gamma::draw_on_line(stream, shape, scale);
  }
  template <class Real>
  MC_FN static Statistics<Real> as_prior(Real /*x*/, Real shape, Real scale) {
    return {shape, scale};
  }
  template <class Real>
  MC_FN static Statistics<Real> as_gamma_child(Real slope, Real x, Real shape, Real /*scale*/) {
    return {if_linked(slope, shape), slope / x};
  }
};

/// dscaled.gamma(scale, freedom): a precision whose standard deviation is the scale times a half t. So scale^2 x is
/// df(freedom, 1).
struct ScaledGamma : TwoPositiveParameters {
  static constexpr Support kSupport = Support::kPositive;

  template <class Real>
  MC_FN static Real log_density(Real x, Real scale, Real freedom) {
    const Real a = 0.5 * held_in_range(freedom, kAsymptotic);
    const Real log_square = -log(x) - log_unit(scale, freedom);  // of the t, over its freedom
    const Real at_zero = a * log_unit(scale, freedom) + weighted(a - 1, Real(-kInfinity));
    return select(x > 0, 0.5 * log_square - (a + 0.5) * softplus(log_square) - log(x), at_zero) -
           log_beta(a, Real(0.5));
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real scale, Real freedom) {
    return beta_tails(0.5 * held_in_range(freedom, kAsymptotic), Real(0.5), log_unit(scale, freedom) + log(x));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real scale, Real freedom) {
    return positive_exp(draw_on_line(stream, scale, freedom));
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real scale, Real freedom) {
    return VarianceRatio::draw_on_line(stream, lesser(freedom, Real(kAsymptotic)), Real(1)) - 2 * log(scale);
  }

  /// The log odds of the underlying beta at x = 1.
  template <class Real>
  MC_FN static Real log_unit(Real scale, Real freedom) {
    return log_of_freedom(freedom) + 2 * log(scale);
  }
};

}  // namespace manychain::kernels
