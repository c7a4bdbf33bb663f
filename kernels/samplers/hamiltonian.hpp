// Hamiltonian Monte Carlo in which all chains take the same number of steps, tuned by the ChEES criterion of Hoffman,
// Radul and Sountsov (2021).
#pragma once

#include "kernels/samplers/metropolis.hpp"

namespace manychain::kernels {

/// Positions in the settings and tallies. Times are in units of each coordinate's scale.
struct HamiltonianLayout {
  static constexpr int kStep = 0;       // the step size; 1 / acceptance, for a mean that stuck chains dominate
  static constexpr int kLength = 1;     // the longest trajectory's time; the criterion's slope in its logarithm
  static constexpr int kCriterion = 2;  // these three are tallies only
  static constexpr int kAcceptance = 3;
  static constexpr int kDivergences = 4;

  int size;

  /// A point near the mean; the offsets from it.
  [[nodiscard]] MC_FN static constexpr int centre(int i) { return 5 + i; }
  /// The standard deviations; the squared offsets.
  [[nodiscard]] MC_FN constexpr int scale(int i) const { return centre(size) + i; }
  [[nodiscard]] MC_FN constexpr int width() const { return scale(size); }
};

constexpr int kMaxLeapfrogs = 1000;

/// 1/2, 1/4, 3/4, 1/8, ...: any few consecutive ones cover (0, 1) evenly.
MC_FN double halton(Word number) {
  double result = 0;
  for (double digit = 0.5; number != 0; number /= 2, digit /= 2) result += digit * (number % 2);
  return result;
}

/// What decides on a trajectory's end, and tunes the next ones.
template <class Real>
struct Trajectory {
  Real energy_error;  // `add` supplies the kinetic energy at the end
  Real change;        // of the squared distance from the centre
  Real outward;       // half its rate at the end
  double time;
  Real odds = 1;  // of choosing such a trajectory back, against this one

  /// One coordinate, in units of its scale and from its centre.
  MC_FN void add(Real start, Real end, Real momentum) {
    change = change + square(end) - square(start);
    outward = outward + end * momentum;
    energy_error = energy_error + 0.5 * square(momentum);
  }

  [[nodiscard]] MC_FN Mask<Real> is_accepted(const Stream<Real>& stream, const Tuner<Real>& tuner) const {
    using Layout = HamiltonianLayout;
    const Mask<Real> stable = energy_error < 1000 && energy_error > -kInfinity;             // false for NaN
    const Real acceptance = select(stable, exp(-greater(energy_error, Real(0))), Real(0));  // for tuning
    tuner.tally(Layout::kStep, 1 / greater(acceptance, Real(0.02)));
    tuner.tally(Layout::kLength, weighted(acceptance, change * outward * time));
    tuner.tally(Layout::kCriterion, weighted(acceptance, 0.25 * square(change)));
    tuner.tally(Layout::kAcceptance, acceptance);
    tuner.tally(Layout::kDivergences, indicator<Real>(!stable));
    return stable && stream.branch(1).uniform() < odds * exp(-energy_error);
  }
};

/// One trajectory. `gradient(point, slopes)` returns the log density and sets its slopes.
template <class Real, int Size, class Gradient>
MC_FN Point<Real, Size> hamiltonian(const Stream<Real>& stream, const Tuner<Real>& tuner, const Gradient& gradient,
                                    Point<Real, Size> point) {
  using Layout = HamiltonianLayout;
  constexpr Layout kLayout{Size};
  const double* settings = tuner.settings;
  const double step = settings[Layout::kStep];
  const double wanted = halton(stream.iteration + 1) * settings[Layout::kLength] / step;
  const int steps = wanted < kMaxLeapfrogs ? 1 + static_cast<int>(wanted) : kMaxLeapfrogs;

  Point<Real, Size> momentum;
  Real energy_error = 0;
  Pair<Real> normals{0, 0};
  MC_UNROLL
  for (int i = 0; i < Size; ++i) {
    if (i % 2 == 0) normals = draw_normals(stream, i);
    momentum.at[i] = i % 2 == 0 ? normals.first : normals.second;
    energy_error = energy_error - 0.5 * square(momentum.at[i]);
  }
  Point<Real, Size> end = point;
  Pair<Real> heights{0, 0};
  MC_NO_UNROLL
  for (int done = 0; done <= steps; ++done) {
    Point<Real, Size> slopes;
    heights.second = gradient(end, slopes);
    if (done == 0) heights.first = heights.second;
    const double kick = done == 0 || done == steps ? step / 2 : step;
    MC_UNROLL
    for (int i = 0; i < Size; ++i) {
      momentum.at[i] = momentum.at[i] + kick * settings[kLayout.scale(i)] * slopes.at[i];
      if (done < steps) end.at[i] = end.at[i] + step * settings[kLayout.scale(i)] * momentum.at[i];
    }
  }

  Trajectory<Real> trajectory{energy_error + (heights.first - heights.second), 0, 0, steps * step};
  MC_UNROLL
  for (int i = 0; i < Size; ++i) {
    const double unit = 1 / settings[kLayout.scale(i)];
    const double centre = settings[Layout::centre(i)];
    trajectory.add((point.at[i] - centre) * unit, (end.at[i] - centre) * unit, momentum.at[i]);
  }
  const Mask<Real> accepted = trajectory.is_accepted(stream, tuner);
  MC_UNROLL
  for (int i = 0; i < Size; ++i) {
    point.at[i] = select(accepted, end.at[i], point.at[i]);
    tuner.tally(Layout::centre(i), point.at[i] - settings[Layout::centre(i)]);
    tuner.tally(kLayout.scale(i), square(point.at[i] - settings[Layout::centre(i)]));
  }
  return point;
}

}  // namespace manychain::kernels
