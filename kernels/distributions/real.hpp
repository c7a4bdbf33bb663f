// Distributions on the whole real line. `precision` and `rate` are never standard deviations.
#pragma once

#include "kernels/distributions/distribution.hpp"
#include "kernels/random/continuous.hpp"

namespace manychain::kernels {

struct LocationScale {
  static constexpr Support kSupport = Support::kReal;

  template <class Real>
  MC_FN static Mask<Real> valid(Real location, Real precision) {
    return is_finite(location) && is_positive(precision);
  }
};

/// dnorm(mean, precision)
struct Normal : LocationScale {
  static constexpr Family kPriorFamily = Family::kNormal;
  static constexpr int kNormalLink = 0;
  static constexpr int kGammaLink = 1;

  template <class Real>
  MC_FN static Real log_density(Real x, Real mean, Real precision) {
    return 0.5 * log(precision) - 0.5 * precision * square(x - mean) - kHalfLog2Pi;
  }
  template <class Real>
  MC_FN static Real log_cdf(Real x, Real mean, Real precision) {
    return log_phi((x - mean) * sqrt(precision));
  }
  template <class Real>
  MC_FN static Real log_survival(Real x, Real mean, Real precision) {
    return log_phi((mean - x) * sqrt(precision));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real mean, Real precision) {
    return mean + draw_normals(stream).first / sqrt(precision);
  }
  template <class Real>
  MC_FN static Statistics<Real> as_prior(Real x, Real mean, Real precision) {
    return {precision, precision * (mean - x)};
  }
  template <class Real>
  MC_FN static Statistics<Real> as_normal_child(Real slope, Real x, Real mean, Real precision) {
    return {precision * square(slope), precision * (slope * (x - mean))};
  }
  template <class Real>
  MC_FN static Statistics<Real> as_gamma_child(Real slope, Real x, Real mean, Real /*precision*/) {
    return {if_linked(slope, Real(0.5)), 0.5 * slope * square(x - mean)};
  }
};

/// dlogis(location, rate), with P(X <= x) = ilogit(rate (x - location)).
struct Logistic : LocationScale {
  template <class Real>
  MC_FN static Real log_density(Real x, Real location, Real rate) {
    const Real z = rate * (x - location);
    return log(rate) - abs(z) - 2 * logistic_tail(z);
  }
  template <class Real>
  MC_FN static Real log_cdf(Real x, Real location, Real rate) {
    return -softplus(rate * (location - x));
  }
  template <class Real>
  MC_FN static Real log_survival(Real x, Real location, Real rate) {
    return -softplus(rate * (x - location));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real location, Real rate) {
    return location + logit(stream.uniform()) / rate;
  }
};

/// ddexp(location, rate), the double exponential.
struct Laplace : LocationScale {
  static constexpr int kGammaLink = 1;

  template <class Real>
  MC_FN static Real log_density(Real x, Real location, Real rate) {
    return log(rate) - rate * abs(x - location) - kLog2;
  }
  template <class Real>
  MC_FN static Real log_cdf(Real x, Real location, Real rate) {
    const Real log_tail = -rate * abs(x - location) - kLog2;
    return select(x < location, log_tail, log1m(exp(log_tail)));
  }
  template <class Real>
  MC_FN static Real log_survival(Real x, Real location, Real rate) {
    return log_cdf(location, x, rate);
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real location, Real rate) {
    const Pair<Real> uniforms = stream.uniforms();
    return location + log(uniforms.first / uniforms.second) / rate;
  }
  template <class Real>
  MC_FN static Statistics<Real> as_gamma_child(Real slope, Real x, Real location, Real /*rate*/) {
    return {if_linked(slope, Real(1)), slope * abs(x - location)};
  }
};

/// dt(location, precision, degrees of freedom)
struct Student {
  static constexpr Support kSupport = Support::kReal;

  template <class Real>
  MC_FN static Mask<Real> valid(Real location, Real precision, Real freedom) {
    return LocationScale::valid(location, precision) && is_positive(freedom);
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real location, Real precision, Real freedom) {
    const Real power = 0.5 * (freedom + 1);
    return log_gamma(power) - log_gamma(0.5 * freedom) + 0.5 * log(precision) - 0.5 * log(kPi * freedom) -
           power * log1p(precision / freedom * square(x - location));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real location, Real precision, Real freedom) {
    const Real log_mixing = draw_gamma(stream.branch(1), 0.5 * freedom, 0.5 * freedom).log;
    return location + draw_normals(stream).first * exp(-0.5 * log_mixing) / sqrt(precision);
  }
};

}  // namespace manychain::kernels
