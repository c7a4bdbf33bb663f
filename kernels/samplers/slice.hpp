#pragma once

#include "kernels/samplers/leap.hpp"
#include "kernels/samplers/tuner.hpp"

namespace manychain::kernels {

namespace detail {

/// One slice update (Neal 2003) on the real line: the new point, and how many trials had no density.
///
/// Stepping left, stepping right and shrinking share one loop, so lanes in different phases share each evaluation.
/// Every lane takes one step per round and numbers are addressed by round, so a chain never depends on its
/// neighbours. A lane that meets the bound on rounds stays put; its interval is then far below any usable width.
template <class Real, class LogDensity>
MC_FN Pair<Real> slice_step(const Stream<Real>& stream, double width, const LogDensity& log_density, Real start,
                            Mask<Real> searching) {
  constexpr int kSteps = 10;
  constexpr int kMaxRounds = 200;

  const Position<Real> position = leap_if_due(stream, width, log_density, start);
  start = position.at;
  const Triple<Real> u = stream.triple();
  const Real depth = log(u.fine);
  Real left = start - width * u.second;
  Real right = left + width;
  Real left_steps = floor((kSteps + 1) * u.third);
  Real right_steps = kSteps - left_steps;

  CoarseUniforms<Real> uniforms(stream.branch(1));
  Real result = start;
  Real impossible = 0;

  for (int round = 0; round < kMaxRounds && any_lane(searching); ++round) {
    const Mask<Real> going_left = left_steps > 0;
    const Mask<Real> going_right = !going_left && right_steps > 0;
    const Mask<Real> shrinking = !going_left && !going_right;
    const Real trial = select(going_left, left, select(going_right, right, left + uniforms.next() * (right - left)));
    // A difference, because a huge height would swallow the depth. NaN is outside.
    const Real height = log_density(trial);
    const Mask<Real> inside = height - position.height > depth;
    impossible = select(searching && shrinking && !(height > -kInfinity), impossible + 1, impossible);

    left = select(going_left && inside, left - width, select(shrinking && trial < start, trial, left));
    right = select(going_right && inside, right + width, select(shrinking && trial >= start, trial, right));
    left_steps = select(inside, left_steps - 1, Real(0));
    right_steps = select(going_right, select(inside, right_steps - 1, Real(0)), right_steps);
    const Mask<Real> accepted = searching && shrinking && inside;
    result = select(accepted, trial, result);
    searching = searching && !accepted;
  }
  return {result, impossible};
}

}  // namespace detail

/// A slice update of the lanes that have not `settled` on `found` in another way. It tallies the distance moved.
template <class Real, class LogDensity>
MC_FN Real slice_unless(const Stream<Real>& stream, const Tuner<Real>& tuner, const LogDensity& log_density, Real start,
                        Mask<Real> settled, Real found) {
  if (any_lane(!settled)) {
    const Pair<Real> step = detail::slice_step(stream, tuner.settings[0], log_density, start, !settled);
    found = select(settled, found, step.first);
    tuner.count_impossible(step.second);
  }
  tuner.tally(0, abs(found - start));
  return found;
}

template <class Real, class LogDensity>
MC_FN Real slice(const Stream<Real>& stream, const Tuner<Real>& tuner, const LogDensity& log_density, Real start) {
  return slice_unless(stream, tuner, log_density, start, Mask<Real>(false), start);
}

}  // namespace manychain::kernels
