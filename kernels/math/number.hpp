// Forward differentiation. A Number is also the `Real` of a user's functor, so it stands outside the namespace of the
// kernels, whose templates would otherwise compete with the user's own functions.
#pragma once

#include "kernels/math/special.hpp"

namespace manychain::detail {

template <class Base, int Count>
struct Partials {
  Base by[Count]{};  // NOLINT(modernize-avoid-c-arrays): std::array has no device functions
};

template <class Base>
struct Partials<Base, 0> {};

template <class Base, int Count = 0>
struct Number;

template <class Base>
struct Truth {
  kernels::Mask<Base> lanes;

  Truth() = default;
  MC_FN Truth(kernels::Mask<Base> each) : lanes(each) {}  // NOLINT(google-explicit-constructor)
  MC_FN explicit Truth(bool all) requires(kernels::Lanes<Base>::kCount > 1) : lanes(all) {}

  friend MC_FN Truth operator&&(Truth a, Truth b) { return {a.lanes && b.lanes}; }
  friend MC_FN Truth operator||(Truth a, Truth b) { return {a.lanes || b.lanes}; }
  friend MC_FN Truth operator!(Truth a) { return {!a.lanes}; }
  /// Whether it holds for any chain of the pack, to end a loop.
  friend MC_FN bool any_lane(Truth a) { return kernels::any_lane(a.lanes); }
  friend MC_FN Number<Base> select(Truth a, double yes, double no) {
    return Number<Base>::of(kernels::select(a.lanes, Base(yes), Base(no)));
  }
};

/// A value with its derivatives by `Count` inputs, for forward differentiation.
template <class Base, int Count>
struct Number {
  Base value{};
  [[no_unique_address]] Partials<Base, Count> partials{};

  Number() = default;
  MC_FN Number(double number) : value(number) {}  // NOLINT(google-explicit-constructor)
  template <int None>
  requires(None == 0 && Count > 0) MC_FN Number(const Number<Base, None>& plain)  // NOLINT(google-explicit-constructor)
      : value(plain.value) {}

  [[nodiscard]] MC_FN static Number of(Base lanes) {
    Number result;
    result.value = lanes;
    return result;
  }

  /// `partial(i)` gives derivative i.
  template <class Partial>
  [[nodiscard]] MC_FN static Number of(Base lanes, const Partial& partial) {
    Number result = of(lanes);
    if constexpr (Count > 0) {
      MC_UNROLL
      for (int i = 0; i < Count; ++i) result.partials.by[i] = partial(i);
    }
    return result;
  }

  [[nodiscard]] MC_FN Base by(int i) const {
    if constexpr (Count > 0) {
      return partials.by[i];
    } else {
      return Base(0 * i);
    }
  }

  /// An infinite slope, as of sqrt(0), would turn the derivatives that are 0 into NaN.
  [[nodiscard]] MC_FN static Base finite_or_zero(Base slope) {
    return kernels::select(kernels::is_finite(slope), slope, Base(0));
  }

  /// A function of this number, given its value and a way to get its slope.
  template <class Slope>
  [[nodiscard]] MC_FN Number through(Base result, const Slope& slope) const {
    if constexpr (Count > 0) {
      const Base factor = finite_or_zero(slope());
      return of(result, [&](int i) { return factor * by(i); });
    } else {
      return of(result);
    }
  }

  using In = const Number&;

  friend MC_FN Number operator+(In a, In b) {
    return of(a.value + b.value, [&](int i) { return a.by(i) + b.by(i); });
  }
  friend MC_FN Number operator-(In a, In b) {
    return of(a.value - b.value, [&](int i) { return a.by(i) - b.by(i); });
  }
  friend MC_FN Number operator-(In a) {
    return of(-a.value, [&](int i) { return -a.by(i); });
  }
  friend MC_FN Number operator*(In a, In b) {
    return of(a.value * b.value, [&](int i) { return a.by(i) * b.value + a.value * b.by(i); });
  }
  friend MC_FN Number operator/(In a, In b) {
    const Base quotient = a.value / b.value;
    return of(quotient, [&](int i) { return (a.by(i) - quotient * b.by(i)) * (1 / b.value); });
  }
  // A double's derivatives are known to be 0, which a compiler may not use.
  friend MC_FN Number operator+(In a, double b) {
    return of(a.value + b, [&](int i) { return a.by(i); });
  }
  friend MC_FN Number operator+(double a, In b) { return b + a; }
  friend MC_FN Number operator-(In a, double b) { return a + -b; }
  friend MC_FN Number operator-(double a, In b) { return -b + a; }
  friend MC_FN Number operator*(In a, double b) {
    return of(a.value * b, [&](int i) { return a.by(i) * b; });
  }
  friend MC_FN Number operator*(double a, In b) { return b * a; }
  friend MC_FN Number operator/(In a, double b) {
    return of(a.value / b, [&](int i) { return a.by(i) * (1 / b); });
  }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define MANYCHAIN_ASSIGNMENT(symbol)                                                \
  MC_FN Number& operator symbol##=(In other) { return *this = *this symbol other; } \
  MC_FN Number& operator symbol##=(double other) { return *this = *this symbol other; }
  MANYCHAIN_ASSIGNMENT(+)
  MANYCHAIN_ASSIGNMENT(-)
  MANYCHAIN_ASSIGNMENT(*)
  MANYCHAIN_ASSIGNMENT(/)
#undef MANYCHAIN_ASSIGNMENT
  // NOLINTEND(bugprone-macro-parentheses)

  friend MC_FN Truth<Base> operator<(In a, In b) { return {a.value < b.value}; }
  friend MC_FN Truth<Base> operator>(In a, In b) { return {a.value > b.value}; }
  friend MC_FN Truth<Base> operator<=(In a, In b) { return {a.value <= b.value}; }
  friend MC_FN Truth<Base> operator>=(In a, In b) { return {a.value >= b.value}; }
  friend MC_FN Truth<Base> operator==(In a, In b) { return {a.value == b.value}; }
  friend MC_FN Truth<Base> operator!=(In a, In b) { return {a.value != b.value}; }

  friend MC_FN Number select(Truth<Base> holds, In yes, In no) {
    return of(kernels::select(holds.lanes, yes.value, no.value),
              [&](int i) { return kernels::select(holds.lanes, yes.by(i), no.by(i)); });
  }

// The slope is written in x, the argument, and y, the result.
#define MANYCHAIN_FUNCTION(name, slope)                \
  friend MC_FN Number name(In argument) {              \
    const Base x = argument.value;                     \
    const Base y = kernels::name(x);                   \
    return argument.through(y, [&] { return slope; }); \
  }
  MANYCHAIN_FUNCTION(exp, y)
  MANYCHAIN_FUNCTION(expm1, y + 1)
  MANYCHAIN_FUNCTION(log, 1 / x)
  MANYCHAIN_FUNCTION(log1p, 1 / (1 + x))
  MANYCHAIN_FUNCTION(sqrt, 0.5 / y)
  MANYCHAIN_FUNCTION(square, 2 * x)
  MANYCHAIN_FUNCTION(abs, kernels::select(x < 0, Base(-1), Base(1)))
  MANYCHAIN_FUNCTION(sin, kernels::cos(x))
  MANYCHAIN_FUNCTION(cos, -kernels::sin(x))
  MANYCHAIN_FUNCTION(tan, 1 + y * y)
  MANYCHAIN_FUNCTION(atan, 1 / (1 + x * x))
  MANYCHAIN_FUNCTION(sinh, kernels::cosh(x))
  MANYCHAIN_FUNCTION(cosh, kernels::sinh(x))
  MANYCHAIN_FUNCTION(asinh, 1 / kernels::cosh(y))
  MANYCHAIN_FUNCTION(tanh, 1 - y * y)
  MANYCHAIN_FUNCTION(erfc, -1.1283791670955126 * kernels::exp(-x * x))
  MANYCHAIN_FUNCTION(log_gamma, kernels::digamma(x))
  MANYCHAIN_FUNCTION(ilogit, y*(1 - y))              // 1 / (1 + exp(-x))
  MANYCHAIN_FUNCTION(softplus, kernels::exp(x - y))  // log(1 + exp(x)), without overflow
#undef MANYCHAIN_FUNCTION

  friend MC_FN Number floor(In x) { return of(kernels::floor(x.value)); }
  friend MC_FN Number min(In a, In b) { return select(b < a, b, a); }
  friend MC_FN Number max(In a, In b) { return select(b > a, b, a); }
  friend MC_FN Number pow(In x, double power) {
    return x.through(kernels::pow(x.value, Base(power)),
                     [&] { return power * kernels::pow(x.value, Base(power - 1)); });
  }
  friend MC_FN Number pow(In x, In power) {
    const Base y = kernels::pow(x.value, power.value);
    return x.through(y, [&] { return power.value * kernels::pow(x.value, power.value - 1); }) +
           power.through(Base(0), [&] { return y * kernels::log(x.value); });
  }
};

}  // namespace manychain::detail
