// Distributions whose density is itself a sum or an integral.
#pragma once

#include "kernels/distributions/positive.hpp"
#include "kernels/math/hypergeometric.hpp"
#include "kernels/math/noncentral.hpp"
#include "kernels/random/discrete.hpp"

namespace manychain::kernels {

/// dnt(mean, precision, freedom): a dnorm(mean, precision) over the root of a chi-square over its freedom.
struct NoncentralT {
  static constexpr double kCost = 1000;
  static constexpr Support kSupport = Support::kReal;

  template <class Real>
  MC_FN static Mask<Real> valid(Real mean, Real precision, Real freedom) {
    return Student::valid(mean, precision, freedom);
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real mean, Real precision, Real freedom) {
    freedom = held_in_range(freedom, kAsymptotic);
    return 0.5 * log(precision) + noncentral_t_log_density(x * sqrt(precision), freedom, mean * sqrt(precision));
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real mean, Real precision, Real freedom) {
    return noncentral_t_tails(x * sqrt(precision), held_in_range(freedom, kAsymptotic), mean * sqrt(precision));
  }

  static constexpr bool kHasFlatTails = true;
  template <class Real>
  MC_FN static Real log_window_mass(Real from, Real to, Real otherwise, Real mean, Real precision, Real freedom) {
    const Real held = held_in_range(freedom, kAsymptotic);
    const Real root = sqrt(precision);
    const Real within = noncentral_t_log_window(from * root, to * root, held, mean * root);
    // With less freedom than is held, the peak at 0 is narrower and holds more.
    const Real peak = select(from < 0 && to > 0, 0.5 * (log(held) - log_of_freedom(freedom)), Real(0));
    const Mask<Real> is_wide = held < kFewDegrees && to - from > kNarrowWindow * abs(to);
    return select(is_wide, log(exp(within - log(held)) + peak) + log(held), otherwise);
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real mean, Real precision, Real freedom) {
    const Real log_mixing = draw_gamma(stream.branch(1), 0.5 * freedom, 0.5 * freedom).log;
    return Normal::draw(stream, mean, precision) * exp(-0.5 * log_mixing);
  }
};

/// dnchisqr(freedom, noncentrality), whose mean is their sum.
struct NoncentralChiSquare {
  static constexpr double kCost = 500;
  static constexpr Support kSupport = Support::kPositive;

  template <class Real>
  MC_FN static Mask<Real> valid(Real freedom, Real shift) {
    return is_positive(freedom) && shift >= 0 && shift < kInfinity;
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real freedom, Real shift) {
    const Real at_zero = weighted(freedom - 2, Real(-kInfinity)) - kLog2 - 0.5 * shift;
    // Below the least double, the density is a power of x.
    const Real held = greater(x, Real(kSmallestNormal));
    const Real below = (0.5 * freedom - 1) * select(x <= kSmallestNormal, log(x) - log(held), Real(0));
    return select(x > 0, noncentral_chi_square_log_density(held, freedom, shift) + below, at_zero);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real freedom, Real shift) {
    return noncentral_chi_square_tails(x, held_in_range(freedom, kAsymptotic), shift);
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real freedom, Real shift) {
    return ChiSquare::draw(stream.branch(1), freedom + 2 * draw_poisson(stream.branch(2), 0.5 * shift));
  }

  template <class Real>
  MC_FN static Real draw_on_line(const Stream<Real>& stream, Real freedom, Real shift) {
    return ChiSquare::draw_on_line(stream.branch(1), freedom + 2 * draw_poisson(stream.branch(2), 0.5 * shift));
  }
};

/// dhyper(marked, others, taken, odds): the marked items among those taken, when each has those odds on another.
struct Hypergeometric {
  static constexpr double kCost = 200;
  static constexpr Support kSupport = Support::kFinite;
  static constexpr double kLargestOdds = 1e290;

  template <class Real>
  MC_FN static Mask<Real> valid(Real marked, Real others, Real taken, Real odds) {
    return Urn<Real>{marked, others, taken, odds}.valid();
  }
  template <class Real>
  MC_FN static Real lower(Real marked, Real others, Real taken, Real odds) {
    return Urn<Real>{marked, others, taken, odds}.least();
  }
  template <class Real>
  MC_FN static Real upper(Real marked, Real others, Real taken, Real odds) {
    return Urn<Real>{marked, others, taken, odds}.most();
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real marked, Real others, Real taken, Real odds) {
    odds = held_in_range(odds, kLargestOdds);
    return Urn<Real>{marked, others, taken, odds}.log_weight(x) - urn_log_total(marked, others, taken, odds);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real marked, Real others, Real taken, Real odds) {
    return urn_tails(x, marked, others, taken, held_in_range(odds, kLargestOdds));
  }
  /// By inversion, with the counts in the order: down from the mode, up from it, and the mode itself.
  template <class Real>
  MC_LARGE_FN static Real draw(const Stream<Real>& stream, Real marked, Real others, Real taken, Real odds) {
    const Urn<Real> urn{marked, others, taken, odds};
    const Real mode = urn.mode();
    const Pair<Real> sides = urn.sides(mode);
    const Real level = stream.uniform() * (sides.first + sides.second + 1);
    const Mask<Real> up = level > sides.first;
    const Real end = urn.walk(level < sides.first + sides.second, mode, up, select(up, level - sides.first, level)).end;
    return select(level > 0, end, Real(kNaN));
  }
};

}  // namespace manychain::kernels
