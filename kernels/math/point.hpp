// A few coordinates that a thread holds in registers.
#pragma once

#include "kernels/config.hpp"

// The interpreter learns the size of a point at run time, and so defines this as nothing.
#ifndef MC_UNROLL_POINT
#define MC_UNROLL_POINT MC_UNROLL
#endif

namespace manychain::kernels {

template <class Real, int Size>
struct Point {
  Real at[Size];  // NOLINT(modernize-avoid-c-arrays): kernels have no <array>

  MC_FN static constexpr int size() { return Size; }
};

template <class Real, class... Rest>
MC_FN Point<Real, 1 + sizeof...(Rest)> make_point(Real first, Rest... rest) {
  return {{first, rest...}};
}

}  // namespace manychain::kernels
