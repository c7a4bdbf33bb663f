// The number type of code that runs inside chains.
//
// Write such code as a template over `Real`, and mark each function MANYCHAIN_FN. A Real holds one chain's value under
// nvcc, and one value per SIMD lane under g++ or clang; it may carry derivatives too. It mixes with doubles, and has
// arithmetic and the functions below, which are called unqualified. A comparison gives a truth per lane, so write
// `select(x < 0, a, b)` in place of `if`.
#pragma once

// The widest pack that the compiler's flags allow.
#if !defined(MC_LANES) && !defined(__CUDACC__)
#if defined(__AVX512DQ__) && defined(__AVX512VL__)
#define MC_LANES 8
#elif defined(__AVX2__)
#define MC_LANES 4
#else
#define MC_LANES 2
#endif
#endif

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "manychain needs infinities, NaN and exact rounding. Compile this file without -ffast-math or -Ofast."
#endif

// With <cmath> alone, an unqualified abs(0.5) is C's function of an int, and gives 0.
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers)

#include <cmath>

#include "kernels/math/functions.hpp"

#if defined(__CUDACC__)
#define MANYCHAIN_FN __host__ __device__
#else
#define MANYCHAIN_FN
#endif

namespace manychain {

/// As a log density, -kInfinity rules a point out.
inline constexpr double kInfinity = kernels::kInfinity;

[[nodiscard]] MC_FN double square(double x) { return x * x; }

namespace detail {

static_assert(sizeof(::abs(0.5)) == sizeof(double));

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
    return kernels::select(kernels::abs(slope) < kInfinity, slope, Base(0));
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
  MANYCHAIN_FUNCTION(floor, Base(0))
  MANYCHAIN_FUNCTION(sin, kernels::cos(x))
  MANYCHAIN_FUNCTION(cos, -kernels::sin(x))
  MANYCHAIN_FUNCTION(tan, 1 + y * y)
  MANYCHAIN_FUNCTION(atan, 1 / (1 + x * x))
  MANYCHAIN_FUNCTION(tanh, 1 - y * y)
  MANYCHAIN_FUNCTION(erfc, -1.1283791670955126 * kernels::exp(-x * x))
  MANYCHAIN_FUNCTION(log_gamma, kernels::digamma(x))
  MANYCHAIN_FUNCTION(ilogit, y*(1 - y))              // 1 / (1 + exp(-x))
  MANYCHAIN_FUNCTION(softplus, kernels::exp(x - y))  // log(1 + exp(x)), without overflow
#undef MANYCHAIN_FUNCTION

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

}  // namespace detail

/// A point, or any fixed number of values. Write one as `Vector<Real, 2>{a, b}`.
template <class Real, int Size>
struct Vector {
  Real elements[Size]{};  // NOLINT(modernize-avoid-c-arrays): std::array has no device functions

  [[nodiscard]] MC_FN static constexpr int size() { return Size; }
  MC_FN Real& operator[](int i) { return elements[i]; }
  MC_FN const Real& operator[](int i) const { return elements[i]; }
  [[nodiscard]] MC_FN Real* begin() { return elements; }
  [[nodiscard]] MC_FN Real* end() { return elements + Size; }
  [[nodiscard]] MC_FN const Real* begin() const { return elements; }
  [[nodiscard]] MC_FN const Real* end() const { return elements + Size; }
};

}  // namespace manychain
