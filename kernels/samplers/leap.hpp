// Occasional long steps of one coordinate, which free a chain from a minor mode that local moves would never leave.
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

/// How a search opens: with the log density at its start, and then a Metropolis leap if one is due.
template <class Real>
struct Opening {
  Real at;
  Real log_density = 0;  // there
  Real depth = 0;        // the logarithm of a uniform: how far below that a trial may lie
  bool has_leapt = false;

  /// Takes the log density at `trial`. If it returns true, it has moved that and wants another.
  MC_FN bool observe(const Stream<Real>& stream, double unit, Real& trial, Real at_trial) {
    const Mask<Real> accepted = Mask<Real>(!has_leapt) || at_trial - log_density > depth;
    at = select(accepted, trial, at);
    log_density = select(accepted, at_trial, log_density);
    if (has_leapt || !is_leap_due(stream)) return false;
    const Triple<Real> u = leap_uniforms(stream);
    trial = at + unit * leap_length(u);
    depth = log(u.third);
    has_leapt = true;
    return true;
  }
};

}  // namespace manychain::kernels
