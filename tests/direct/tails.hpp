// The special functions behind the distribution functions, from their textbook series and continued fractions.
#pragma once

#include "tests/direct/wide.hpp"

namespace manychain::test {

/// The bits of a result that must survive cancellation.
constexpr long kSpareBits = 100;

/// log P(X <= x) and log P(X > x). One that the precision does not suffice for is NaN.
struct WideTails {
  Wide below;
  Wide above;

  [[nodiscard]] WideTails mirrored() const { return {above, below}; }
};

/// log(1 - exp(x))
[[nodiscard]] Wide log_complement(const Wide& x);
/// The same for an x whose error is absolute. It is NaN where too few bits are left.
[[nodiscard]] Wide checked_complement(const Wide& x);
/// log(Gamma(a + n) / Gamma(a)), however large a is.
[[nodiscard]] Wide log_rise(const Wide& a, const Wide& n);

/// With rate 1.
[[nodiscard]] WideTails wide_gamma_tails(const Wide& shape, const Wide& x);
/// At left / (left + right).
[[nodiscard]] WideTails wide_beta_tails(const Wide& a, const Wide& b, const Wide& left, const Wide& right);
/// Of a law that is symmetric about 0, from log P(|X| > |x|).
[[nodiscard]] WideTails symmetric_tails(const Wide& x, const Wide& outside);
[[nodiscard]] WideTails wide_normal_tails(const Wide& z);

/// The logarithm of the noncentral density over the central one, and the tails.
[[nodiscard]] Wide noncentral_chi_square_factor(const Wide& x, const Wide& freedom, const Wide& shift);
[[nodiscard]] WideTails wide_noncentral_chi_square_tails(const Wide& x, const Wide& freedom, const Wide& shift);
[[nodiscard]] Wide noncentral_t_factor(const Wide& t, const Wide& freedom, const Wide& shift);
[[nodiscard]] WideTails wide_noncentral_t_tails(const Wide& t, const Wide& freedom, const Wide& shift);

}  // namespace manychain::test
