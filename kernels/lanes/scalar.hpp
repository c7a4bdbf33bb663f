// The lane operations for one chain per thread, where Real is double and a mask is bool.
#pragma once

#include "kernels/config.hpp"

namespace manychain::kernels {

/// What differs between lane types beyond their operators.
template <class Real>
struct Lanes;

template <>
struct Lanes<double> {
  static constexpr int kCount = 1;
  using Words = Word;

  MC_FN static double load(const double* from) { return *from; }
  MC_FN static void store(double* to, double value) { *to = value; }
  /// A number for each lane. Those that would pass `last` repeat it.
  MC_FN static Words count_from(Word first, Word /*last*/) { return first; }

  /// The result of `function(x, lane)` in each lane.
  template <class Function>
  MC_FN static double map(double x, const Function& function) {
    return function(x, 0);
  }
};

template <class Real>
using Mask = decltype(Real(0) < Real(0));

MC_FN double select(bool mask, double yes, double no) { return mask ? yes : no; }
MC_FN bool any_lane(bool mask) { return mask; }

/// A uniform on (0, 1) from 52 random bits, as (k + 1/2) / 2^52.
MC_FN double open_unit(Word high, Word low) {
  return (static_cast<double>((static_cast<Wide>(high) << 20) | (low >> 12)) + 0.5) * 0x1p-52;
}

/// A uniform on (0, 1) from 32 random bits.
MC_FN double open_unit(Word bits) { return (static_cast<double>(bits) + 0.5) * 0x1p-32; }

}  // namespace manychain::kernels
