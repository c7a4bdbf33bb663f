// Distributions on whole numbers.
#pragma once

#include "kernels/distributions/distribution.hpp"
#include "kernels/math/beta_binomial.hpp"
#include "kernels/math/incomplete.hpp"
#include "kernels/random/continuous.hpp"
#include "kernels/random/discrete.hpp"

namespace manychain::kernels {

/// dbern(probability)
struct Bernoulli {
  static constexpr Support kSupport = Support::kFinite;
  static constexpr int kBetaLink = 0;

  template <class Real>
  MC_FN static Mask<Real> valid(Real probability) {
    return is_about_probability(probability);
  }
  template <class Real>
  MC_FN static Real lower(Real /*probability*/) {
    return Real(0);
  }
  template <class Real>
  MC_FN static Real upper(Real /*probability*/) {
    return Real(1);
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real probability) {
    return log_either(x == 1, probability);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real /*x*/, Real probability) {
    return {log1m(within_unit(probability)), log(within_unit(probability))};
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real probability) {
    return indicator<Real>(stream.uniform() < probability);
  }
  template <class Real>
  MC_FN static Statistics<Real> as_beta_child(Real slope, Real x, Real /*probability*/) {
    return {slope * x, slope * (1 - x)};
  }
};

/// dbin(probability, size). A size of 0 is allowed.
struct Binomial {
  static constexpr Support kSupport = Support::kFinite;
  static constexpr int kBetaLink = 0;

  template <class Real>
  MC_FN static Mask<Real> valid(Real probability, Real size) {
    return is_about_probability(probability) && size >= 0 && size < kInfinity && is_whole(size);
  }
  template <class Real>
  MC_FN static Real lower(Real /*probability*/, Real /*size*/) {
    return Real(0);
  }
  template <class Real>
  MC_FN static Real upper(Real /*probability*/, Real size) {
    return size;
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real probability, Real size) {
    const Pair<Real> logarithms = log_both(probability);
    return log_choose(size, x, log_factorial(size), log_factorial(x)) + weighted(x, logarithms.first) +
           weighted(size - x, logarithms.second);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real probability, Real size) {
    return swapped(beta_tails(x + 1, size - x, logit(within_unit(probability))));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real probability, Real size) {
    return draw_binomial(stream, within_unit(probability), size);
  }
  template <class Real>
  MC_FN static Real draw_unseen(const Stream<Real>& stream, Real seen, Real chance, Real probability, Real size) {
    const Real missed = probability * (1 - chance);
    return draw_checked<Binomial>(stream, select(missed <= 0, Real(0), missed / (1 - probability + missed)),
                                  size - seen);
  }
  template <class Real>
  MC_FN static Statistics<Real> as_beta_child(Real slope, Real x, Real /*probability*/, Real size) {
    return {slope * x, slope * (size - x)};
  }
};

/// dbetabin(a, b, size): a dbin whose probability is dbeta(a, b).
struct BetaBinomial {
  static constexpr double kCost = 30;
  static constexpr Support kSupport = Support::kFinite;

  template <class Real>
  MC_FN static Mask<Real> valid(Real a, Real b, Real size) {
    return is_positive(a) && is_positive(b) && size >= 0 && size < kInfinity && is_whole(size);
  }
  template <class Real>
  MC_FN static Real lower(Real /*a*/, Real /*b*/, Real /*size*/) {
    return Real(0);
  }
  template <class Real>
  MC_FN static Real upper(Real /*a*/, Real /*b*/, Real size) {
    return size;
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real a, Real b, Real size) {
    return log_choose(size, x, log_factorial(size), log_factorial(x)) + log_rising_product(a, log(a), x) +
           log_rising_product(b, log(b), size - x) - log_rising_product(a + b, log(a + b), size);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real a, Real b, Real size) {
    return beta_binomial_tails(x, size, log(a), log(b));
  }
  /// With two tiny shapes nearly all the mass is at the two ends.
  static constexpr bool kHasFlatTails = true;
  template <class Real>
  MC_FN static Real log_window_mass(Real from, Real to, Real /*otherwise*/, Real a, Real b, Real size) {
    return beta_binomial_log_window(from, to, size, log(a), log(b));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real a, Real b, Real size) {
    return draw_binomial(stream.branch(3), draw_beta(stream, a, b).value, size);
  }
};

/// dcat(weights[]), from 1. The weights need not sum to 1.
struct Categorical {
  static constexpr Support kSupport = Support::kFinite;
  static constexpr int kBetaLink = 0;

  template <class List>
  MC_FN static auto valid(const List& weights) {
    return are_weights(weights, list_sum(weights)) && is_positive(list_sum(weights));
  }
  template <class List>
  MC_FN static auto lower(const List& /*weights*/) {
    return ElementOf<List>(1);
  }
  template <class List>
  MC_FN static auto upper(const List& weights) {
    return list_size(weights);
  }
  template <class Real, class List>
  MC_FN static Real log_density(Real x, const List& weights) {
    return log(list_at(weights, x) / list_sum(weights));
  }
  template <class Real, class List>
  MC_FN static Tails<Real> tails(Real x, const List& weights) {
    const Real log_total = log(list_sum(weights));
    const auto log_part = [&](Real sum) { return select(sum >= 0, log(sum) - log_total, Real(-kInfinity)); };
    return {log_part(list_sum_between(weights, Real(1), x)),
            log_part(list_sum_between(weights, x + 1, Real(kInfinity)))};
  }
  template <class Real, class List>
  MC_FN static Real draw(const Stream<Real>& stream, const List& weights) {
    return draw_categorical(stream, weights);
  }
  /// For weights that hold a Dirichlet's shares, as one of its breaks b changes: each is constant, or a multiple of b
  /// or of 1 - b, and their sum is constant.
  template <class Real, class List>
  MC_FN static Statistics<Real> as_beta_child(const List& slopes, Real x, const List& /*weights*/) {
    return {indicator<Real>(list_at(slopes, x) > 0), indicator<Real>(list_at(slopes, x) < 0)};
  }
};

/// dpois(mean). A mean of 0 is allowed.
struct Poisson {
  static constexpr Support kSupport = Support::kCounts;
  static constexpr int kGammaLink = 0;

  template <class Real>
  MC_FN static Mask<Real> valid(Real mean) {
    return mean >= 0 && mean < kInfinity;
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real mean) {
    return weighted(x, log(mean)) - mean - log_factorial(x);
  }
  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real mean) {
    // With the usual truncation, T(1, ), the compiler keeps only the first of these.
    return select_tails<Real>(x == 0, {-mean, log(-expm1(-mean))}, swapped(gamma_tails(x + 1, mean, log(mean))));
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real mean) {
    return draw_poisson(stream, mean);
  }
  template <class Real>
  MC_FN static Real draw_unseen(const Stream<Real>& stream, Real /*seen*/, Real chance, Real mean) {
    return draw_checked<Poisson>(stream, mean * (1 - within_unit(chance)));
  }
  template <class Real>
  MC_FN static Statistics<Real> as_gamma_child(Real slope, Real x, Real /*mean*/) {
    return {if_linked(slope, x), slope};
  }
};

/// dnegbin(probability, size): failures before `size` successes. With a size of 0 the count is 0.
struct NegativeBinomial {
  static constexpr Support kSupport = Support::kCounts;
  static constexpr int kBetaLink = 0;

  template <class Real>
  MC_FN static Mask<Real> valid(Real probability, Real size) {
    return probability > 0 && probability <= 1 + kRoundOff && size >= 0 && size < kInfinity;
  }
  template <class Real>
  MC_FN static Real log_density(Real x, Real probability, Real size) {
    // Towards the Poisson limit only size (1 - probability) counts, and logarithms hold it when neither factor fits.
    const Real held = lesser(size, Real(kAsymptotic));
    const Real log_failure = log1m(probability);
    const Real successes = select(log_failure < -12, -exp(log(size) + log_failure) * (1.5 - 0.5 * probability),
                                  weighted(size, log(probability)));
    return select(x == 0, Real(0), log_gamma_ratio(held, x, log_gamma(held))) - log_factorial(x) + successes +
           weighted(x, log_failure + log_excess(size));
  }

  template <class Real>
  MC_FN static Tails<Real> tails(Real x, Real probability, Real size) {
    const Real log_odds = select(probability <= 1, logit(probability), Real(kInfinity)) - log_excess(size);
    return select_tails<Real>(size > 0, beta_tails(lesser(size, Real(kAsymptotic)), x + 1, log_odds), {0, -kInfinity});
  }

  /// Of size (size + 1) ... (size + n - 1), for n from 1.
  template <class Real>
  MC_FN static Real log_rising(Real size, Real n) {
    const Real held = lesser(size, Real(kAsymptotic));
    return log_gamma_ratio(held, n, log_gamma(held)) + n * log_excess(size);
  }

  /// The logarithm of the size over the most that a formula holds.
  template <class Real>
  MC_FN static Real log_excess(Real size) {
    return select(size > kAsymptotic, log(size) - log(Real(kAsymptotic)), Real(0));
  }

  /// A chance of failure this small changes the variance as little as its rounding changes the mean.
  static constexpr bool kHasLimit = true;
  template <class Real>
  MC_FN static void for_drawing(Real& probability, Real& size) {
    constexpr double kLeastFailure = 0x1p-27;
    const Real log_failure = log1m(probability);
    const Mask<Real> is_at_limit = log_failure < log(Real(kLeastFailure));
    size = select(is_at_limit, exp(log(size) + log_failure) * (1 / kLeastFailure - 1), size);
    probability = select(is_at_limit, Real(1 - kLeastFailure), probability);
  }

  template <class Real>
  MC_FN static Real draw(const Stream<Real>& stream, Real probability, Real size) {
    const Real mean = draw_gamma(stream.branch(1), size, Real(1)).value * (1 - within_unit(probability)) / probability;
    return draw_poisson(stream.branch(2), select(size == 0, Real(0), mean));
  }
  template <class Real>
  MC_FN static Real draw_unseen(const Stream<Real>& stream, Real seen, Real chance, Real probability, Real size) {
    return draw_checked<NegativeBinomial>(stream, probability + chance * (1 - probability), size + seen);
  }
  template <class Real>
  MC_FN static Statistics<Real> as_beta_child(Real slope, Real x, Real /*probability*/, Real size) {
    return {slope * size, slope * x};
  }
};

/// An observed dinterval(time, cuts[]): all its mass is on the number of cuts below the time. They must rise.
struct Interval {
  static constexpr Support kSupport = Support::kCounts;
  static constexpr bool kObservable = true;

  template <class Real, class List>
  MC_FN static Mask<Real> valid(Real time, const List& cuts) {
    return abs(time) <= kInfinity && list_rises(cuts) == 1;
  }
  template <class Real, class List>
  MC_FN static Real log_density(Real x, Real time, const List& cuts) {
    return barrier<Real>(x == list_below(cuts, time));
  }
  template <class Real, class List>
  MC_FN static Real draw(const Stream<Real>& /*stream*/, Real time, const List& cuts) {
    return list_below(cuts, time);
  }
};

}  // namespace manychain::kernels
