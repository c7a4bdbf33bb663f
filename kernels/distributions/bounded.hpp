// Continuous distributions on an interval.
#pragma once

#include "kernels/distributions/positive.hpp"

namespace manychain::kernels {

/// dunif(from, to)
struct Uniform {
  static constexpr Support kSupport = Support::kBetween;
  static constexpr Family kBoundedFamilies[] = {Family::kNormal, Family::kGamma, Family::kBeta};  // NOLINT(*-c-arrays)

  template <class Real>
  MC_FN static Mask<Real> valid(Real from, Real to) {
    return is_positive(to - from);
  }
  template <class Real>
  MC_FN static Real lower(Real from, Real /*to*/) {
    return from;
  }
  template <class Real>
  MC_FN static Real upper(Real /*from*/, Real to) {
    return to;
  }
  template <class Real>
  MC_FN static Real log_density(Real /*x*/, Real from, Real to) {
    return -log(to - from);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real from, Real to) {
    return {log((x - from) / (to - from)), log((to - x) / (to - from))};
  }
  static constexpr bool kInverts = true;
  template <class Real>
  MC_FN static Real inverse(const Tails<Real>& level, Real from, Real to) {
    const Real distance = (to - from) * exp(lesser(level.below, level.above));
    return select(level.below < level.above, from + distance, to - distance);
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real from, Real to) {
    return from + (to - from) * stream.uniform();
  }
  template <class Real>
  MC_FN static Statistics<Real> as_bounded_prior(Family family, Real /*from*/, Real /*to*/) {
    return {Real(family == Family::kNormal ? 0 : 1), Real(family == Family::kBeta ? 1 : 0)};
  }
};

/// dbeta(a, b), with mean a / (a + b).
struct Beta : TwoPositiveParameters {
  static constexpr Support kSupport = Support::kUnit;
  static constexpr int kShapes = 2;
  static constexpr Family kPriorFamily = Family::kBeta;

  template <class Real>
  MC_FN static Real log_density(Real x, Real a, Real b) {
    return weighted(a - 1, log(x)) + weighted(b - 1, log1m(x)) - log_beta(a, b);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real a, Real b) {
    // Of two tiny shapes, only the ratio counts.
    const Real shortfall = greater(-400 - greater(log(a), log(b)), Real(0));
    const auto held = [&](Real shape) { return held_shape(select(shortfall > 0, exp(log(shape) + shortfall), shape)); };
    const Tails<Real> tails = beta_tails(held(a), held(b), logit(x) + (log_shape_excess(b) - log_shape_excess(a)));
    return {tails.below + log_shape_deficit(log(b) + shortfall), tails.above + log_shape_deficit(log(a) + shortfall)};
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real a, Real b) {
    return draw_beta(stream, a, b).value;
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real a, Real b) {
    const UnitDraw<Real> drawn = draw_beta(stream, a, b);
    return drawn.log - drawn.log1m;
  }
  template <class Real>
  MC_FN static Statistics<Real> as_prior(Real /*x*/, Real a, Real b) {
    return {a, b};
  }
};

}  // namespace manychain::kernels
