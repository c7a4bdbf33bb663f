// Numbers of any size, as a mantissa and a power of two. Sums of their products cannot underflow, so a state that is
// all but impossible for a long time can still win later.
#pragma once

#include "kernels/math/special.hpp"

namespace manychain::kernels {

MC_FN Wide bits_of(double x) { return __builtin_bit_cast(Wide, x); }
MC_FN double from_bits(Wide bits) { return __builtin_bit_cast(double, bits); }

/// 2^k for a whole k up to 0, with 0 in place of what is not a normal number.
template <class Real>
MC_FN Real power_of_half(Real k) {
  const Real held = select(k > -1023, select(k < 0, k, Real(0)), Real(-1023));
  return from_bits(bits_of(held + (0x1p52 + 1023)) << 52);
}

/// The mantissa is from 1 to 2, or else 0 with an exponent below any other.
template <class Real>
struct Extended {
  static constexpr double kExponentOfZero = -1e200;

  Real mantissa;
  Real exponent;

  /// NaN gives 0, and so does a pole, which no sampler may settle on.
  MC_FN static Extended from_log(Real logarithm) {
    const Mask<Real> is_nonzero = abs(logarithm) < 1e100;
    const Real binary = select(is_nonzero, logarithm * (1 / kLog2), Real(0));
    const Real whole = floor(binary);
    return {select(is_nonzero, exp((binary - whole) * kLog2), Real(0)),
            select(is_nonzero, whole, Real(kExponentOfZero))};
  }

  /// sum * 2^scale, where the sum is 0 or a normal number.
  MC_FN static Extended from_scaled(Real sum, Real scale) {
    const Real own = from_bits((bits_of(sum) >> 52) | kBitsOfTwoTo52) - (0x1p52 + 1023);
    return {select(sum > 0, from_bits((bits_of(sum) & kMantissaBits) | kBitsOfOne), Real(0)),
            select(sum > 0, scale + own, Real(kExponentOfZero))};
  }

  [[nodiscard]] MC_FN Real logarithm() const { return log(mantissa) + exponent * kLog2; }

  /// Its product with another, over 2^scale. The scale may not be less than the sum of their exponents.
  [[nodiscard]] MC_FN Real times(const Extended& other, Real scale) const {
    return mantissa * other.mantissa * power_of_half(exponent + other.exponent - scale);
  }
};

}  // namespace manychain::kernels
