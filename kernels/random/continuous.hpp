// Continuous variates for lanes that run in lock step.
#pragma once

#include "kernels/random/stream.hpp"

namespace manychain::kernels {

/// Every rejection loop accepts with probability above 0.7, so this bound is met only with broken parameters.
/// The variate is then NaN.
constexpr Word kMaxAttempts = 256;

/// A positive value with its logarithm, which stays exact when the value underflows.
template <class Real>
struct PositiveDraw {
  Real value;
  Real log;
};

/// A probability with log(p) and log(1 - p).
template <class Real>
struct UnitDraw {
  Real value;
  Real log;
  Real log1m;
};

/// Two independent standard normals, by Box and Muller.
template <class Real>
MC_FN Pair<Real> normals_from(Real radial, Real turns) {
  const Real radius = sqrt(-2 * log(radial));
  const Pair<Real> point = unit_circle(turns);
  return {radius * point.first, radius * point.second};
}

template <class Real>
MC_LARGE_FN Pair<Real> draw_normals(const Stream<Real>& stream, Word attempt = 0) {
  const Pair<Real> uniforms = stream.uniforms(attempt);
  return normals_from(uniforms.first, uniforms.second);
}

template <class Real>
MC_FN Real draw_exponential(const Stream<Real>& stream) {
  return -log(stream.uniform());
}

/// Gamma(shape, rate) by Marsaglia and Tsang. A shape below 1 draws at shape + 1 and multiplies by U^(1 / shape).
/// It is NaN unless both parameters are positive and finite.
template <class Real>
MC_LARGE_FN PositiveDraw<Real> draw_gamma(const Stream<Real>& stream, Real shape, Real rate) {
  const Mask<Real> boosted = shape < 1;
  const Real d = select(boosted, shape + 1, shape) - 1.0 / 3;
  const Real c = 1 / sqrt(9 * d);
  Real value = kNaN;
  Mask<Real> searching = shape > 0 && shape < kInfinity && rate > 0 && rate < kInfinity;
  for (Word attempt = 0; attempt < kMaxAttempts && any_lane(searching); ++attempt) {
    const Triple<Real> u = stream.triple(attempt);
    const Real z = normals_from(u.fine, u.second).first;
    const Real root = 1 + c * z;
    const Real v = root * root * root;
    const Mask<Real> accepted = searching && log(u.third) < 0.5 * z * z + d * (1 - v + log(v));  // v <= 0 fails
    value = select(accepted, d * v / rate, value);
    searching = searching && !accepted;
  }
  if (!any_lane(boosted)) return {greater(value, Real(kSmallestNormal)), log(value)};
  const Real log_value = log(value) - select(boosted, draw_exponential(stream.branch(1)) / shape, Real(0));
  return {greater(select(boosted, exp(log_value), value), Real(kSmallestNormal)), log_value};
}

/// Beta(a, b) from the logarithms of two gammas.
template <class Real>
MC_LARGE_FN UnitDraw<Real> draw_beta(const Stream<Real>& stream, Real a, Real b) {
  Real log_odds = 0;
  MC_NO_UNROLL
  for (Word part = 1; part <= 2; ++part) {
    const Real log_draw = draw_gamma(stream.branch(part), part == 1 ? a : b, Real(1)).log;
    log_odds = part == 1 ? log_draw : log_odds - log_draw;
  }
  return {ilogit(log_odds), -softplus(-log_odds), -softplus(log_odds)};
}

}  // namespace manychain::kernels
