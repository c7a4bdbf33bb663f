// Random-walk Metropolis with normal proposals. A NaN density rejects.
#pragma once

#include "kernels/math/functions.hpp"
#include "kernels/random/continuous.hpp"
#include "kernels/samplers/leap.hpp"
#include "kernels/samplers/tuner.hpp"

namespace manychain::kernels {

/// One step on the real line, which tallies whether it moved.
template <class Real, class LogDensity>
MC_FN Real metropolis(const Stream<Real>& stream, const Tuner<Real>& tuner, const LogDensity& log_density, Real start) {
  const Position<Real> position = leap_if_due(stream, tuner.settings[0], log_density, start);
  start = position.at;
  const Triple<Real> u = stream.triple();
  const Real proposal = start + tuner.settings[0] * normals_from(u.fine, u.second).first;
  const Real height = log_density(proposal);
  const Mask<Real> accepted = height - position.height > log(u.third);
  tuner.count_impossible(indicator<Real>(!(height > -kInfinity)));
  tuner.tally(0, indicator<Real>(accepted && proposal != start));
  return select(accepted, proposal, start);
}

template <class Real, int Size>
struct Point {
  Real at[Size];  // NOLINT(modernize-avoid-c-arrays): kernels have no <array>
};

template <class Real, class... Rest>
MC_FN Point<Real, 1 + sizeof...(Rest)> make_point(Real first, Rest... rest) {
  return {{first, rest...}};
}

namespace detail {

template <class Real, int Size>
MC_FN Point<Real, Size> propose(const Stream<Real>& stream, int step, const double* settings, Point<Real, Size> point) {
  constexpr BlockLayout kLayout{Size};
  Pair<Real> normals{0, 0};
  MC_UNROLL
  for (int j = 0; j < Size; ++j) {
    if (j % 2 == 0) normals = draw_normals(stream, step * Size + j);
    const Real push = settings[0] * (j % 2 == 0 ? normals.first : normals.second);
    MC_UNROLL
    for (int i = j; i < Size; ++i) point.at[i] = point.at[i] + settings[kLayout.cell(i, j)] * push;
  }
  return point;
}

/// Along one coordinate, each in its turn.
template <class Real, int Size>
MC_FN Point<Real, Size> propose_leap(const Stream<Real>& stream, const double* settings, Point<Real, Size> point) {
  const auto turn = static_cast<int>(stream.iteration / kSweepsPerLeap % Size);
  const Real length = settings[0] * settings[BlockLayout{Size}.cell(turn, turn)] * leap_length(leap_uniforms(stream));
  MC_UNROLL
  for (int i = 0; i < Size; ++i) point.at[i] = point.at[i] + select(Mask<Real>(i == turn), length, Real(0));
  return point;
}

template <class Real, int Size>
MC_FN void tally_moments(const Tuner<Real>& tuner, Point<Real, Size> point) {
  constexpr BlockLayout kLayout{Size};
  MC_UNROLL
  for (int i = 0; i < Size; ++i) {
    point.at[i] = point.at[i] - tuner.settings[BlockLayout::centre(i)];
    tuner.tally(BlockLayout::centre(i), point.at[i]);
    MC_UNROLL
    for (int j = 0; j <= i; ++j) tuner.tally(kLayout.cell(i, j), point.at[i] * point.at[j]);
  }
}

}  // namespace detail

/// Steps per dimension. A step costs one evaluation of the density, against about eight for a slice of one node.
constexpr int kBlockStepsPerNode = 2;

/// Several steps that move all coordinates at once, shaped by the covariance of all chains.
template <class Real, int Size, class LogDensity>
MC_FN Point<Real, Size> block_metropolis(const Stream<Real>& stream, const Tuner<Real>& tuner,
                                         const LogDensity& log_density, Point<Real, Size> point) {
  constexpr int kSteps = kBlockStepsPerNode * Size;
  CoarseUniforms<Real> uniforms(stream.branch(1));
  Real height = log_density(point);
  Real acceptances = 0;
  MC_NO_UNROLL
  for (int step = is_leap_due(stream) ? -1 : 0; step < kSteps; ++step) {
    const Point<Real, Size> proposal = step < 0 ? detail::propose_leap(stream, tuner.settings, point)
                                                : detail::propose(stream, step, tuner.settings, point);
    const Real proposed_height = log_density(proposal);
    if (step >= 0) tuner.count_impossible(indicator<Real>(!(proposed_height > -kInfinity)));
    const Mask<Real> accepted = proposed_height - height > log(uniforms.next());
    MC_UNROLL
    for (int i = 0; i < Size; ++i) point.at[i] = select(accepted, proposal.at[i], point.at[i]);
    height = select(accepted, proposed_height, height);
    acceptances = acceptances + indicator<Real>(accepted);
  }
  tuner.tally(0, acceptances * (1.0 / kSteps));
  detail::tally_moments(tuner, point);
  return point;
}

}  // namespace manychain::kernels
