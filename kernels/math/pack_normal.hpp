// The normal distribution function of a pack. These take the place of the templates that call the C library's erfc.
#pragma once

#include "kernels/math/pack.hpp"

namespace manychain::kernels {
namespace detail {

/// phi(-a) exp(a^2 / 2) for a from 0 to 1e10. The ratio is a minimax fit of the relative error on [0, infinity), which
/// is 1e-17, by Lawson's reweighted least squares in mpmath at 240 points 4 tan(t), with t at Chebyshev's nodes. No
/// coefficient is negative, so nothing cancels.
MC_FN Pack scaled_normal_tail(Pack a) {
  const Pack a2 = a * a;
  const Pack a4 = a2 * a2;
  const Pack top_low = cubic(0.5, 0.8575806542082414, 0.7266871267165763, 0.39423644962249, a, a2);
  const Pack top_middle =
      cubic(0.15041512720721986, 0.04201603122115356, 0.008696832823122242, 0.0013198861435277896, a, a2);
  const Pack top_high = line(line(0.00014125697864552725, 9.711450106560887e-06, a), 3.3087062551783914e-07, a2);
  const Pack low = cubic(1, 2.5130458692193494, 2.958494753072632, 2.1584487715966834, a, a2);
  const Pack middle = cubic(1.0871493278928384, 0.3981346733158802, 0.10857834980040124, 0.022152147051225902, a, a2);
  const Pack high =
      cubic(0.0033328069220879115, 0.0003549081063269804, 2.434299542477379e-05, 8.29369665167861e-07, a, a2);
  return line(top_low, line(top_middle, top_high, a4), a4) / line(low, line(middle, high, a4), a4);
}

/// factor exp(-rate a^2) for a >= 0 and a rate of 1 or 1/2. Rounding the square would cost a^2 ulps, so it is split.
MC_FN Pack times_gaussian(Pack factor, double rate, Pack a) {
  constexpr double kKeepsTwentyPlaces = 0x1.8p32;
  a = clamp(a, 0, rate == 1 ? 28 : 40);  // where the result has underflowed
  const Pack head = (a + kKeepsTwentyPlaces) - kKeepsTwentyPlaces;
  const Pack exact = -rate * head * head;
  const Pack k = multiply_add(exact, 1 / kLog2, kRounder) - kRounder;
  const Pack small_part = multiply_add(k, -kLog2Low, rate * (head - a) * (head + a));
  const Pack r = multiply_add(k, -kLog2High, exact) + small_part;
  return scale_by_power_of_two(multiply_add(factor, expm1_near_zero(r), factor), k);
}

/// Beyond this the scaled tail is lost beside a^2 / 2, even in a logarithm.
constexpr double kFarthestScaledTail = 1e10;

}  // namespace detail

MC_LARGE_FN Pack erfc(Pack x) {
  const Pack a = detail::clamp(abs(x), 0, detail::kFarthestScaledTail);
  const Pack tail = detail::times_gaussian(2 * detail::scaled_normal_tail(2 * kSqrtHalf * a), 1, a);
  return select(x < 0, 2 - tail, tail);
}

MC_LARGE_FN Pack phi(Pack x) {
  const Pack a = detail::clamp(abs(x), 0, detail::kFarthestScaledTail);
  const Pack tail = detail::times_gaussian(detail::scaled_normal_tail(a), 0.5, a);
  return select(x > 0, 1 - tail, tail);
}

/// Both sides share one logarithm, and the left needs no exponential.
MC_LARGE_FN Pack log_phi(Pack x) {
  const Pack a = detail::clamp(abs(x), 0, detail::kFarthestScaledTail);
  const Pack scaled = detail::scaled_normal_tail(a);
  const Pack exponent = -0.5 * x * x;
  const PackMask is_right = x > 0;
  if (!any_lane(is_right)) return log(scaled) + exponent;
  const Pack tail = detail::times_gaussian(scaled, 0.5, a);
  const Pack rounded = 1 - tail;
  const Pack lost = (1 - rounded) - tail;
  return log(select(is_right, rounded, scaled)) + select(is_right, multiply_add(lost, tail, lost), exponent);
}

}  // namespace manychain::kernels
