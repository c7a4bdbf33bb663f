// Occasional long jumps, which free a chain from a minor mode that local moves would never leave.
#pragma once

#include "kernels/random/stream.hpp"

namespace manychain::kernels {

constexpr Word kSweepsPerLeap = 8;
/// A chain that is still far from the posterior would accept almost any leap, and could land in a funnel's neck.
constexpr Word kFirstLeap = 48;

template <class Real>
MC_FN bool is_leap_due(const Stream<Real>& stream) {
  return stream.iteration >= kFirstLeap && stream.iteration % kSweepsPerLeap == 0;
}

/// A symmetric step of 2 to 65,536 units, uniform in its logarithm, since nothing says how far away another mode is.
template <class Real>
MC_FN Real leap_length(const Triple<Real>& u) {
  const Real length = exp(kLog2 * (1 + 15 * u.fine));
  return select(u.second < 0.5, -length, length);
}

template <class Real>
MC_FN Triple<Real> leap_uniforms(const Stream<Real>& stream) {
  return stream.branch(2).triple(1);
}

template <class Real>
struct Position {
  Real at;
  Real height;  // the log density there
};

/// The start with its log density, after a Metropolis leap if one is due. The loop keeps the code to one copy of the
/// density.
template <class Real, class LogDensity>
MC_FN Position<Real> leap_if_due(const Stream<Real>& stream, double unit, const LogDensity& log_density, Real start) {
  Position<Real> position{start, 0};
  Real trial = start;
  Real depth = 0;
  const int leaps = is_leap_due(stream) ? 1 : 0;
  MC_NO_UNROLL
  for (int round = 0; round <= leaps; ++round) {
    const Real height = log_density(trial);
    const Mask<Real> accepted = Mask<Real>(round == 0) || height - position.height > depth;
    position = {select(accepted, trial, position.at), select(accepted, height, position.height)};
    if (round == leaps) break;
    const Triple<Real> u = leap_uniforms(stream);
    trial = start + unit * leap_length(u);
    depth = log(u.third);
  }
  return position;
}

}  // namespace manychain::kernels
