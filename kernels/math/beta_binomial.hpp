// The beta-binomial's masses and tails. Its shapes come with their logarithms, which hold where they do not.
#pragma once

#include "kernels/math/stirling.hpp"
#include "kernels/math/tails.hpp"

namespace manychain::kernels {

/// The logarithm of a (a + 1) ... (a + n - 1), for whole n from 0.
template <class Real>
MC_FN Real log_rising_product(Real a, Real log_a, Real n) {
  constexpr double kLargest = 1e30;  // beyond it all factors are equal
  const Real second = lesser(a, Real(kLargest)) + 1;
  const Real rest = greater(n - 1, Real(0));
  const Real others = select(a > kLargest, rest * log_a, log_gamma_ratio(second, rest, log_gamma(second)));
  return select(n == 0, Real(0), log_a + others);
}

namespace detail {

/// log(exp(first) + exp(second)), in a form whose derivative is right where they are equal.
template <class Real>
MC_FN Real log_of_both(Real first, Real second) {
  const Mask<Real> rises = first < second;
  return select(rises, second, first) + log1p(exp(select(rises, first - second, second - first)));
}

/// log P(first <= X <= last) in the lanes that are `going`, term by term. It is NaN if there are too many terms.
template <class Real>
MC_FN Real beta_binomial_sum(Mask<Real> going, Real first, Real last, Real size, Real log_a, Real log_b) {
  constexpr int kMaxTerms = 1 << 20;
  const auto held = [](Real log_shape) { return exp(lesser(log_shape, Real(100))); };
  const auto log_shifted = [&](Real log_shape, Real k) {
    return select(k == 0 || log_shape > 100, log_shape, log(held(log_shape) + k));
  };
  Real term = log_choose(size, first, log_gamma(size + 1), log_gamma(first + 1));
  term = select(first == 0, Real(0), term);
  MC_NO_UNROLL
  for (int part = 0; part < 3; ++part) {
    const Real log_shape = part == 0 ? log_a : part == 1 ? log_b : log_of_both(log_a, log_b);
    const Real rise = log_rising_product(held(log_shape), log_shape,
                                         part == 0   ? first
                                         : part == 1 ? size - first
                                                     : size);
    term = part < 2 ? term + rise : term - rise;
  }
  going = going && last - first < kMaxTerms;
  Real sum = select(going, term, Real(kNaN));
  MC_NO_UNROLL
  for (int i = 0; i < kMaxTerms; ++i) {
    const Real k = first + static_cast<double>(i);
    going = going && k < last;
    if (!any_lane(going)) break;
    term = term + log((size - k) / (k + 1)) + (log_shifted(log_a, k) - log_shifted(log_b, size - k - 1));
    sum = select(going, log_of_both(sum, term), sum);
  }
  return sum;
}

}  // namespace detail

/// log P(from <= X <= to), for whole numbers within 0 to the size.
template <class Real>
MC_HEAVY_FN Real beta_binomial_log_window(Real from, Real to, Real size, Real log_a, Real log_b) {
  return select(from > to, Real(-kInfinity), detail::beta_binomial_sum(from <= to, from, to, size, log_a, log_b));
}

/// For whole x from 0 up to, but without, the size. The tail with fewer terms is summed, and the other only if little
/// is left for it.
template <class Real>
MC_HEAVY_FN Tails<Real> beta_binomial_tails(Real x, Real size, Real log_a, Real log_b) {
  Mask<Real> wanted = x >= 0 && x < size;
  Mask<Real> upper = 2 * x >= size;
  Real tail = 0;
  MC_NO_UNROLL
  for (int turn = 0; turn < 2; ++turn) {
    if (!any_lane(wanted)) break;
    const Real head = detail::beta_binomial_sum(wanted, Real(0), select(upper, size - x - 1, x), size,
                                                select(upper, log_b, log_a), select(upper, log_a, log_b));
    tail = select(wanted, head, tail);
    wanted = wanted && Mask<Real>(turn == 0) && tail > -0.01;
    upper = (wanted && !upper) || (!wanted && upper);
  }
  return from_one_tail(upper, tail);
}

}  // namespace manychain::kernels
