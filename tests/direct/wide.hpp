// Numbers with as many bits as are asked for, and exponents that reach far past those of a double.
#pragma once

#include <mpfr.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>
#include <vector>

namespace manychain::test {

/// Sets the bits of all results while it lives. Operands keep theirs, so 1 - p is right at any precision.
class Precision {
 public:
  /// Sums and products of several numbers such as 1 - 1e-400 are exact with these.
  static constexpr long kExact = 8192;

  explicit Precision(long bits) : before_(std::exchange(bits_, bits)) {}
  Precision(const Precision&) = delete;
  Precision& operator=(const Precision&) = delete;
  ~Precision() { bits_ = before_; }

  [[nodiscard]] static long bits() { return bits_; }

 private:
  static inline long bits_ = kExact;
  long before_;
};

/// An MPFR number.
class Wide {
 public:
  Wide(double x = 0) {  // NOLINT(google-explicit-constructor): formulas mix the two
    mpfr_init2(x_, std::numeric_limits<double>::digits);
    mpfr_set_d(x_, x, MPFR_RNDN);
  }
  Wide(const Wide& other) {
    mpfr_init2(x_, mpfr_get_prec(other.x_));
    mpfr_set(x_, other.x_, MPFR_RNDN);
  }
  Wide& operator=(Wide other) {
    mpfr_swap(x_, other.x_);
    return *this;
  }
  ~Wide() { mpfr_clear(x_); }

  /// The result of an MPFR function.
  template <class Function, class... Operands>
  [[nodiscard]] static Wide of(Function function, const Operands&... operands) {
    static const int widened = mpfr_set_emin(mpfr_get_emin_min()) + mpfr_set_emax(mpfr_get_emax_max());
    static_cast<void>(widened);
    Wide result;
    mpfr_set_prec(result.x_, Precision::bits());
    function(result.x_, operands.x_..., MPFR_RNDN);
    return result;
  }

  [[nodiscard]] double rounded() const { return mpfr_get_d(x_, MPFR_RNDN); }
  /// As exact as a double can be, and quick.
  [[nodiscard]] double rounded_log() const;
  [[nodiscard]] bool is_nan() const { return mpfr_nan_p(x_) != 0; }
  [[nodiscard]] bool is_finite() const { return mpfr_number_p(x_) != 0; }
  [[nodiscard]] bool is_whole() const { return mpfr_integer_p(x_) != 0; }
  /// How many bits lie before the point.
  [[nodiscard]] long whole_bits() const { return mpfr_regular_p(x_) != 0 ? std::max<long>(mpfr_get_exp(x_), 0) : 0; }

  friend bool operator<(const Wide& a, const Wide& b) { return mpfr_less_p(a.x_, b.x_) != 0; }
  friend bool operator<=(const Wide& a, const Wide& b) { return mpfr_lessequal_p(a.x_, b.x_) != 0; }
  friend bool operator==(const Wide& a, const Wide& b) { return mpfr_equal_p(a.x_, b.x_) != 0; }
  friend bool operator>(const Wide& a, const Wide& b) { return b < a; }
  friend bool operator>=(const Wide& a, const Wide& b) { return b <= a; }

  /// Whether it is lost beside `other`, even with `spare` bits fewer than the precision.
  [[nodiscard]] bool vanishes_beside(const Wide& other, long spare = 0) const {
    if (mpfr_regular_p(x_) == 0 || mpfr_regular_p(other.x_) == 0) return mpfr_zero_p(x_) != 0;
    return mpfr_get_exp(x_) < mpfr_get_exp(other.x_) - Precision::bits() + spare;
  }

 private:
  mpfr_t x_;
};

using Wides = std::vector<Wide>;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// Neighbouring states share most of their numbers.
template <auto Function>
Wide remembered(const Wide& x) {
  static std::map<long, std::map<Wide, Wide>> by_precision;
  if (x.is_nan()) return x;
  std::map<Wide, Wide>& known = by_precision[Precision::bits()];
  if (known.size() > 1000) known.clear();
  const auto [entry, is_new] = known.try_emplace(x);
  if (is_new) entry->second = Wide::of(Function, x);
  return entry->second;
}

inline Wide operator+(const Wide& a, const Wide& b) { return Wide::of(mpfr_add, a, b); }
inline Wide operator-(const Wide& a, const Wide& b) { return Wide::of(mpfr_sub, a, b); }
inline Wide operator*(const Wide& a, const Wide& b) { return Wide::of(mpfr_mul, a, b); }
inline Wide operator/(const Wide& a, const Wide& b) { return Wide::of(mpfr_div, a, b); }
inline Wide operator-(const Wide& x) { return Wide::of(mpfr_neg, x); }
inline Wide abs(const Wide& x) { return Wide::of(mpfr_abs, x); }
inline Wide floor(const Wide& x) { return Wide::of(mpfr_rint_floor, x); }
inline Wide ceil(const Wide& x) { return Wide::of(mpfr_rint_ceil, x); }
inline Wide sqrt(const Wide& x) { return Wide::of(mpfr_sqrt, x); }
inline Wide exp(const Wide& x) { return Wide::of(mpfr_exp, x); }
inline Wide expm1(const Wide& x) { return Wide::of(mpfr_expm1, x); }
inline Wide log(const Wide& x) { return remembered<mpfr_log>(x); }
inline Wide log1p(const Wide& x) { return Wide::of(mpfr_log1p, x); }
inline Wide lgamma(const Wide& x) { return remembered<mpfr_lngamma>(x); }
inline Wide pi() { return Wide::of(mpfr_const_pi); }

inline double Wide::rounded_log() const {
  const double x = rounded();
  if (x > 0.5 && x < 2) return std::log1p((*this - 1).rounded());
  if (std::isnormal(x) || !is_finite()) return std::log(x);
  long exponent = 0;
  const double mantissa = mpfr_get_d_2exp(&exponent, x_, MPFR_RNDN);
  return std::log(mantissa) + static_cast<double>(exponent) * std::log(2.0);
}

inline Wide sum_of(const Wides& terms) {
  Wide total;
  for (const Wide& term : terms) total = total + term;
  return total;
}

/// log(exp(x1) + exp(x2) + ...)
inline Wide log_sum(const Wides& logs) {
  Wide highest = -kInf;
  for (const Wide& x : logs) highest = std::max(highest, x);
  if (!highest.is_finite()) return highest;
  Wide total;
  for (const Wide& x : logs) total = total + exp(x - highest);
  return highest + log(total);
}

/// Thrown where the oracle itself cannot tell the answer. Such a state is passed over.
struct OutOfReach {};

}  // namespace manychain::test
