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
#include "kernels/math/number.hpp"

#if defined(__CUDACC__)
#define MANYCHAIN_FN __host__ __device__
#else
#define MANYCHAIN_FN
#endif

namespace manychain {

/// As a log density, -kInfinity rules a point out.
inline constexpr double kInfinity = kernels::kInfinity;

/// For plain numbers. A Real has its own.
[[nodiscard]] MC_FN double square(double x) { return x * x; }

namespace detail {

static_assert(sizeof(::abs(0.5)) == sizeof(double));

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
