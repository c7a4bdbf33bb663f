// Elementary functions of a pack, from their Taylor series after range reduction. Most are inline and have no
// branches, so infinities and zeros, which rejected proposals often produce, cost nothing extra.
#pragma once

#include "kernels/lanes/pack.hpp"
#include "kernels/math/scalar.hpp"

namespace manychain::kernels {

#define MC_LANE_BY_LANE(name)                                                  \
  MC_LARGE_FN Pack name(Pack x) {                                              \
    return Lanes<Pack>::map(x, [](double value, int) { return name(value); }); \
  }
MC_RARE_FUNCTIONS(MC_LANE_BY_LANE)
#undef MC_LANE_BY_LANE

namespace detail {

// Adding this rounds a small double to a whole number, which then stands in the low bits of the mantissa.
constexpr double kRounder = 0x1.8p52;
// log(2) in two parts. The first has enough zero bits that its product with an exponent is exact.
constexpr double kLog2High = 0x1.62e42feep-1;
constexpr double kLog2Low = 0x1.a39ef35793c76p-33;

/// a + b x
MC_FN Pack line(Pack a, Pack b, Pack x) { return multiply_add(b, x, a); }

/// The cubic with these coefficients, by Estrin's scheme, which keeps the chain of dependent operations short.
MC_FN Pack cubic(double c0, double c1, double c2, double c3, Pack x, Pack x2) {
  return line(line(c0, c1, x), line(c2, c3, x), x2);
}

/// exp(r) - 1 for |r| <= log(2) / 2.
MC_FN Pack expm1_near_zero(Pack r) {
  const Pack r2 = r * r;
  const Pack r4 = r2 * r2;
  const Pack low = cubic(1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, r, r2);
  const Pack middle = cubic(1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880, r, r2);
  const Pack high = cubic(1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800, r, r2);
  return line(r, line(low, line(middle, high, r4), r4), r2);
}

/// x * 2^k for whole k, with gradual underflow.
MC_FN Pack scale_by_power_of_two(Pack x, Pack k) {
#if defined(MC_AVX512)
  asm("vscalefpd %2, %1, %0" : "=v"(x.lanes) : "v"(x.lanes), "v"(k.lanes));
  return x;
#else
  const Pack half = line(kRounder + 1023, 0.5, k);
  const Pack rest = k - (half - (kRounder + 1023)) + (kRounder + 1023);
  return x * from_bits(bits_of(half) << 52) * from_bits(bits_of(rest) << 52);
#endif
}

/// log((1 + s) / (1 - s)) for |s| <= 0.2.
MC_FN Pack twice_atanh(Pack s) {
  const Pack z = s * s;
  const Pack z2 = z * z;
  const Pack z4 = z2 * z2;
  const Pack low = cubic(2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, z, z2);
  const Pack high = cubic(2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, z, z2);
  return line(2 * s, line(low, line(high, line(2.0 / 19, 2.0 / 21, z), z4), z4), s * z);
}

/// A NaN stays.
MC_FN Pack clamp(Pack x, Pack least, Pack most) {
#if defined(MC_AVX512) || defined(MC_AVX2)
  asm("vmaxpd %0, %1, %0" : "+v"(x.lanes) : "v"(least.lanes));
  asm("vminpd %0, %1, %0" : "+v"(x.lanes) : "v"(most.lanes));
  return x;
#elif defined(MC_NEON)
  asm("fmax %0.2d, %1.2d, %2.2d" : "=w"(x.lanes) : "w"(x.lanes), "w"(least.lanes));
  asm("fmin %0.2d, %1.2d, %2.2d" : "=w"(x.lanes) : "w"(x.lanes), "w"(most.lanes));
  return x;
#else
  return select(x < least, least, select(x > most, most, x));
#endif
}

/// log(mantissa 2^exponent), for a mantissa from 2/3 to 3/2.
MC_FN Pack log_of_parts(Pack mantissa, Pack exponent) {
  const Pack small_part = multiply_add(exponent, kLog2Low, twice_atanh((mantissa - 1) / (mantissa + 1)));
  return multiply_add(exponent, kLog2High, small_part);
}

}  // namespace detail

MC_FN Pack exp(Pack x) {
  x = detail::clamp(x, -746, 710);
  const Pack k = multiply_add(x, 1 / kLog2, detail::kRounder) - detail::kRounder;
  const Pack r = multiply_add(k, -detail::kLog2Low, multiply_add(k, -detail::kLog2High, x));
  return detail::scale_by_power_of_two(1 + detail::expm1_near_zero(r), k);
}

/// 1 / sqrt(x) for a positive finite x, to within a few ulps.
MC_FN Pack inverse_root(Pack x) {
#if defined(MC_AVX512)
  Pack r;
  asm("vrsqrt14pd %1, %0" : "=v"(r.lanes) : "v"(x.lanes));
  const Pack e = multiply_add(-x * r, r, 1);
  return detail::line(r, detail::line(0.5, detail::line(0.375, 0.3125, e), e), r * e);
#else
  return 1 / sqrt(x);
#endif
}

MC_FN Pack expm1(Pack x) { return select(abs(x) < kLog2 / 2, detail::expm1_near_zero(x), exp(x) - 1); }

MC_FN Pack log(Pack x) {
#if defined(MC_AVX512)
  // The mantissa lies in [3/4, 3/2). It is 1 for 0 and infinity, whose exponents are infinite, and NaN below 0.
  Pack mantissa;
  Pack exponent;
  asm("vgetmantpd $15, %1, %0" : "=v"(mantissa.lanes) : "v"(x.lanes));
  asm("vgetexppd %1, %0" : "=v"(exponent.lanes) : "v"(x.lanes));
  return detail::log_of_parts(mantissa, select(mantissa < 1, exponent + 1, exponent));
#else
  const PackMask subnormal = x < kSmallestNormal;
  // The shift makes the exponent field step at sqrt(2), so the mantissa lies in [sqrt(1/2), sqrt(2)).
  constexpr Wide kSqrtHalfBits = __builtin_bit_cast(Wide, kSqrtHalf);
  const WideVector shifted = bits_of(select(subnormal, x * 0x1p54, x)) + (kBitsOfOne - kSqrtHalfBits);
  const Pack mantissa = from_bits((shifted & kMantissaBits) + kSqrtHalfBits);
  const Pack exponent =
      from_bits((shifted >> 52) | kBitsOfTwoTo52) - select(subnormal, Pack(0x1p52 + 1023 + 54), Pack(0x1p52 + 1023));
  const Pack result = detail::log_of_parts(mantissa, exponent);
  const Pack unless_positive = select(x == 0, Pack(-kInfinity), Pack(kNaN));
  return select(x > 0, select(x < kInfinity, result, x), unless_positive);
#endif
}

MC_FN Pack log1p(Pack x) {
  const Pack rounded = 1 + x;
  const Pack correction = (x - (rounded - 1)) / rounded;  // NaN only where the logarithm is not finite
  return log(rounded) + select(abs(correction) < 1, correction, Pack(0));
}

/// log1p of a number from 0 to 1, which leaves no case to tell apart.
MC_FN Pack log1p_of_share(Pack t) {
  const PackMask is_halved = t > 0.5;
  return select(is_halved, Pack(kLog2), Pack(0)) +
         detail::twice_atanh(select(is_halved, t - 1, t) / (t + select(is_halved, Pack(3), Pack(2))));
}

/// Takes the place of the template.
MC_FN Pack logistic_tail(Pack x) { return log1p_of_share(exp(-abs(x))); }

/// Whole exponents go to the C library, which is exact where it can be and knows negative bases.
MC_LARGE_FN Pack pow(Pack x, Pack y) {
  const Pack result = exp(y * log(x));
  const PackMask whole = floor(y) == y;
  if (!any_lane(whole)) return result;
  return select(whole, Lanes<Pack>::map(x, [&](double base, int lane) { return pow(base, y.lanes[lane]); }), result);
}

MC_FN Pair<Pack> unit_circle(Pack turns) {
  using detail::cubic, detail::line;
  const Pack rounded = line(detail::kRounder, 4, turns);
  const Pack angle = line(turns, -0.25, rounded - detail::kRounder) * (2 * kPi);
  const Pack z = angle * angle;
  const Pack z2 = z * z;
  const Pack z4 = z2 * z2;
  const Pack sine_low = cubic(-1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, z, z2);
  const Pack sine_high = line(line(-1.0 / 39916800, 1.0 / 6227020800, z), -1.0 / 1307674368000, z2);
  const Pack sine = line(angle, line(sine_low, sine_high, z4), angle * z);
  const Pack cosine_low = cubic(-1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, z, z2);
  const Pack cosine_high = cubic(-1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000, z, z2);
  const Pack cosine = line(1, line(cosine_low, cosine_high, z4), z);
  const WideVector quadrant = bits_of(rounded);
  const PackMask odd = from_bits((quadrant & 1) << 62) > 0;
  const WideVector sign = (quadrant & 2) << 62;
  return {from_bits(bits_of(select(odd, -sine, cosine)) ^ sign), from_bits(bits_of(select(odd, cosine, sine)) ^ sign)};
}

}  // namespace manychain::kernels
