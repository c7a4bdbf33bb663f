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

/// dgamma(shape, rate), with mean shape / rate.
struct Gamma : TwoPositiveParameters {
  static constexpr Support kSupport = Support::kPositive;
  static constexpr Family kPriorFamily = Family::kGamma;
  static constexpr int kGammaLink = 1;

  template <class Real>
  MC_FN static Real log_density(Real x, Real shape, Real rate) {
    return shape * log(rate) - log_gamma(shape) + weighted(shape - 1, log(x)) - rate * x;
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real shape, Real rate) {
    return draw_gamma(stream, shape, rate).value;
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
  MC_FN static Real draw(const Stream<Real>& stream, Real freedom) {
    return Gamma::draw(stream, 0.5 * freedom, Real(0.5));
  }
  template <class Real>
  MC_FN static Statistics<Real> as_prior(Real /*x*/, Real freedom) {
    return {0.5 * freedom, Real(0.5)};
  }
};

/// dexp(rate)
struct Exponential {
  static constexpr Support kSupport = Support::kPositive;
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
  MC_FN static Real log_cdf(Real x, Real rate) {
    return log(-expm1(log_survival(x, rate)));
  }
  template <class Real>
  MC_FN static Real log_survival(Real x, Real rate) {
    return -rate * x;
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real rate) {
    return draw_exponential(stream) / rate;
  }
  template <class Real>
  MC_FN static Statistics<Real> as_prior(Real /*x*/, Real rate) {
    return {Real(1), rate};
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
    return log(shape) + log(rate) + weighted(shape - 1, log(x)) + log_survival(x, shape, rate);
  }
  template <class Real>
  MC_FN static Real log_cdf(Real x, Real shape, Real rate) {
    return log(-expm1(log_survival(x, shape, rate)));
  }
  template <class Real>
  MC_FN static Real log_survival(Real x, Real shape, Real rate) {
    return -(rate * exp(shape * log(x)));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real shape, Real rate) {
    return exp(log(draw_exponential(stream) / rate) / shape);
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
  MC_FN static Real log_cdf(Real x, Real mean, Real precision) {
    return Normal::log_cdf(log(x), mean, precision);
  }
  template <class Real>
  MC_FN static Real log_survival(Real x, Real mean, Real precision) {
    return Normal::log_survival(log(x), mean, precision);
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real mean, Real precision) {
    return exp(Normal::draw(stream, mean, precision));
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
  MC_FN static Real log_cdf(Real x, Real shape, Real least) {
    return log(-expm1(log_survival(x, shape, least)));
  }
  template <class Real>
  MC_FN static Real log_survival(Real x, Real shape, Real least) {
    return -shape * log1p((x - least) / least);
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real shape, Real least) {
    return least * exp(draw_exponential(stream) / shape);
  }
};

}  // namespace manychain::kernels
