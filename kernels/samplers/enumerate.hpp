#pragma once

#include "kernels/random/stream.hpp"

namespace manychain::kernels {

/// An exact draw from the whole numbers first .. first + count - 1, in one pass with no storage: each value replaces
/// the choice so far with its share of the mass so far. It is NaN if no value is possible.
template <class Real, class LogDensity>
MC_FN Real enumerate(const Stream<Real>& stream, const LogDensity& log_density, int first, int count) {
  Real current = kNaN;
  Real highest = -kInfinity;
  Real total = 0;  // relative to exp(highest)
  Pair<Real> uniforms{0, 0};
  MC_NO_UNROLL
  for (int i = 0; i < count; ++i) {
    if (i % 2 == 0) uniforms = stream.uniforms(i / 2);
    const Real value = first + i;
    const Real height = log_density(value);
    const Mask<Real> possible = height > -kInfinity;  // false for NaN
    const Mask<Real> higher = height > highest;
    const Real ratio = select(possible, exp(-abs(height - highest)), Real(0));
    const Real mass = select(higher, Real(1), ratio);
    total = select(higher, total * ratio, total) + mass;
    highest = select(higher, height, highest);
    current = select((i % 2 == 0 ? uniforms.first : uniforms.second) * total < mass, value, current);
  }
  return select(highest < kInfinity, current, Real(kNaN));
}

/// The logarithm of the density's sum over those whole numbers.
template <class Real, class LogDensity>
MC_FN Real log_sum_over(const LogDensity& log_density, int first, int count) {
  Real highest = -kInfinity;
  Real total = 0;  // relative to exp(highest)
  MC_NO_UNROLL
  for (int i = 0; i < count; ++i) {
    const Real height = log_density(Real(first + i));
    const Real ratio = select(height > -kInfinity, exp(-abs(height - highest)), Real(0));
    total = select(height > highest, total * ratio + 1, total + ratio);
    highest = select(height > highest, height, highest);
  }
  return highest + log(total);
}

template <class Real, class LogDensity>
MC_FN Real share_of(const LogDensity& log_density, Real x, Real log_sum) {
  const Real share = exp(log_density(x) - log_sum);
  return select(share > 0, share, Real(0));  // also for NaN
}

}  // namespace manychain::kernels
