// Distributions on the whole real line. `precision` and `rate` are never standard deviations.
#pragma once

#include "kernels/distributions/distribution.hpp"
#include "kernels/math/extremes.hpp"
#include "kernels/math/incomplete.hpp"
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
  MC_FN static Tails<Real> tails(Real x, Real mean, Real precision) {
    const Real z = (x - mean) * sqrt(precision);
    return {log_phi(z), log_phi(-z)};
  }
  static constexpr bool kInverts = true;
  template <class Real>
  MC_FN static Real inverse(const Tails<Real>& level, Real mean, Real precision) {
    return mean + normal_with_tails(level) / sqrt(precision);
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
  MC_FN static Tails<Real> tails(Real x, Real location, Real rate) {
    const Real z = rate * (x - location);
    return {-softplus(-z), -softplus(z)};
  }
  static constexpr bool kInverts = true;
  template <class Real>
  MC_FN static Real inverse(const Tails<Real>& level, Real location, Real rate) {
    return location + (level.below - level.above) / rate;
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
  MC_FN static Tails<Real> tails(Real x, Real location, Real rate) {
    return from_one_tail(x > location, -rate * abs(x - location) - kLog2);
  }
  static constexpr bool kInverts = true;
  template <class Real>
  MC_FN static Real inverse(const Tails<Real>& level, Real location, Real rate) {
    return location + select(level.below < level.above, level.below + kLog2, -level.above - kLog2) / rate;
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
    freedom = held_in_range(freedom, kAsymptotic);
    const Real half = 0.5 * freedom;
    return log_gamma_ratio(half, Real(0.5), log_gamma(half)) + 0.5 * log(precision) - 0.5 * log(kPi * freedom) -
           (half + 0.5) * log1p_scaled_square(precision / freedom, log(precision) - log(freedom), x - location);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real location, Real precision, Real freedom) {
    return from_one_tail(x > location, beyond(x - location, precision, freedom).below - kLog2);
  }

  /// The masses farther from the location than that, and nearer.
  template <class Real>
  MC_FN static Tails<Real> beyond(Real distance, Real precision, Real freedom) {
    const Real log_odds = log_of_freedom(freedom) - log(precision) - 2 * log(abs(distance));
    return beta_tails(0.5 * held_in_range(freedom, kAsymptotic), Real(0.5), log_odds);
  }
  /// With next to no freedom both tails are a half everywhere, and what differs is the mass nearer to the location.
  static constexpr bool kHasFlatTails = true;
  template <class Real>
  MC_FN static Real log_window_mass(Real from, Real to, Real otherwise, Real location, Real precision, Real freedom) {
    const auto from_location = [&](Real x) {
      return select(x < location, Real(-0.5), Real(0.5)) * exp(beyond(x - location, precision, freedom).above);
    };
    const Real at_end = from_location(to);
    const Real mass = at_end - from_location(from);
    return select(mass > kNarrowWindow * abs(at_end), log(mass), otherwise);
  }

  static constexpr bool kHasLimit = true;
  template <class Real>
  MC_FN static void for_drawing(Real& /*location*/, Real& /*precision*/, Real& freedom) {
    freedom = lesser(freedom, Real(kAsymptotic));
  }

  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real location, Real precision, Real freedom) {
    const Real log_mixing = draw_gamma(stream.branch(1), 0.5 * freedom, 0.5 * freedom).log;
    return location + draw_normals(stream).first * exp(-0.5 * log_mixing) / sqrt(precision);
  }
};

/// An observed dround(exact, digits): all its mass is on the rounded value.
struct Rounded {
  static constexpr Support kSupport = Support::kReal;
  static constexpr bool kObservable = true;

  template <class Real>
  MC_FN static Mask<Real> valid(Real exact, Real digits) {
    return is_finite(exact) && is_finite(digits);
  }
  /// A datum that a program computed may be a few bits from the decimal that it stands for.
  template <class Real>
  MC_FN static Real log_density(Real x, Real exact, Real digits) {
    const Real rounded = round_to(exact, digits);
    return barrier<Real>(abs(x - rounded) <= 0x1p-50 * abs(rounded));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& /*stream*/, Real exact, Real digits) {
    return round_to(exact, digits);
  }
};

}  // namespace manychain::kernels
