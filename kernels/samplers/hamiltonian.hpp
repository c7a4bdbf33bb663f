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
constexpr double kDivergentError = 1000;  // of the energy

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

  /// Adds to all tallies but that of divergences, and returns whether the energy stayed in bounds.
  [[nodiscard]] MC_FN Mask<Real> tally(const Tuner<Real>& tuner) const {
    using Layout = HamiltonianLayout;
    const Mask<Real> stable = energy_error < kDivergentError && energy_error > -kInfinity;  // false for NaN
    const Real acceptance = select(stable, exp(-greater(energy_error, Real(0))), Real(0));  // for tuning
    tuner.tally(Layout::kStep, 1 / greater(acceptance, Real(0.02)));
    tuner.tally(Layout::kLength, weighted(acceptance, change * outward * time));
    tuner.tally(Layout::kCriterion, weighted(acceptance, 0.25 * square(change)));
    tuner.tally(Layout::kAcceptance, acceptance);
    return stable;
  }

  [[nodiscard]] MC_FN Mask<Real> is_accepted(const Stream<Real>& stream, const Tuner<Real>& tuner) const {
    const Mask<Real> stable = tally(tuner);
    tuner.tally(HamiltonianLayout::kDivergences, indicator<Real>(!stable));
    return stable && stream.branch(1).uniform() < odds * exp(-energy_error);
  }
};

namespace detail {

template <class Real, int Size>
struct Phase {
  Point<Real, Size> point;
  Point<Real, Size> momentum;
};

/// Moves `phase` on, and returns `excess(energy, is_start)` at its end. That is infinite if it blew up on the way, and
/// the steps end once it has in all the `wanted` lanes.
template <class Real, int Size, class Gradient, class Excess>
MC_FN Real leapfrog(const Gradient& gradient, const double* settings, double step, int steps, Mask<Real> wanted,
                    const Excess& excess, Phase<Real, Size>& phase) {
  constexpr HamiltonianLayout kLayout{Size};
  Real above = 0;
  MC_NO_UNROLL
  for (int done = 0; done <= steps; ++done) {
    Point<Real, Size> slopes;
    Real energy = -gradient(phase.point, slopes);
    MC_UNROLL
    for (int i = 0; i < Size; ++i) {
      const double stride = step * settings[kLayout.scale(i)];
      Real& momentum = phase.momentum.at[i];
      if (done > 0) momentum = momentum + 0.5 * stride * slopes.at[i];
      energy = energy + 0.5 * square(momentum);
      if (done == steps) continue;
      momentum = momentum + 0.5 * stride * slopes.at[i];
      phase.point.at[i] = phase.point.at[i] + stride * momentum;
    }
    above = excess(energy, done == 0);
    wanted = wanted && above < kDivergentError && above > -kInfinity;
    if (!any_lane(wanted)) break;
  }
  return select(wanted, above, Real(kInfinity));
}

}  // namespace detail

/// One trajectory. `gradient(point, slopes)` returns the log density and sets its slopes.
///
/// The step that suits most of a target is unstable where it curves more, as in the tail of a gamma on the log scale.
/// So a trajectory that ends far above the slice of acceptable energies is run again with shorter steps. That is
/// reversible if every longer step also fails from its end, which is checked. Only a trajectory that blows up at the
/// shortest step has diverged.
template <class Real, int Size, class Gradient>
MC_FN Point<Real, Size> hamiltonian(const Stream<Real>& stream, const Tuner<Real>& tuner, const Gradient& gradient,
                                    Point<Real, Size> point) {
  using Layout = HamiltonianLayout;
  constexpr Layout kLayout{Size};
  constexpr int kLevels = 3;  // each has steps a quarter as long as the last
  constexpr double kFarAbove = 4;
  const double* settings = tuner.settings;
  const double step = settings[Layout::kStep];
  const double wanted = halton(stream.iteration + 1) * settings[Layout::kLength] / step;
  const int steps = wanted < kMaxLeapfrogs ? 1 + static_cast<int>(wanted) : kMaxLeapfrogs;

  const Real slack = -log(stream.branch(1).uniform());
  Real first_energy = 0;
  Mask<Real> searching(true);
  Mask<Real> diverged(false);
  MC_NO_UNROLL
  for (int level = 0; level < kLevels; ++level) {
    if (!any_lane(searching)) break;
    detail::Phase<Real, Size> back{point, {}};
    Pair<Real> normals{0, 0};
    MC_UNROLL
    for (int i = 0; i < Size; ++i) {
      if (i % 2 == 0) normals = draw_normals(stream, i);
      back.momentum.at[i] = i % 2 == 0 ? normals.first : normals.second;
    }
    // The way out, and then the ways back. The loop keeps the code to one copy of the gradient.
    Mask<Real> accepted = searching;
    MC_NO_UNROLL
    for (int turn = 0; turn <= level; ++turn) {
      if (!any_lane(accepted)) break;
      const int division = 1 << 2 * (turn == 0 ? level : turn - 1);
      detail::Phase<Real, Size> end = back;
      const auto excess = [&](Real energy, bool is_start) {
        if (is_start && level == 0) first_energy = energy;
        return energy - first_energy - slack;
      };
      const Real above = detail::leapfrog(gradient, settings, step / division, steps * division, accepted, excess, end);
      const Mask<Real> fails = !(above < kFarAbove);
      if (turn > 0) {
        accepted = accepted && fails;
        continue;
      }
      accepted = searching && above < 0;
      searching = searching && fails;
      diverged = searching && above == kInfinity;
      Trajectory<Real> trajectory{0, 0, 0, steps * step};
      MC_UNROLL
      for (int i = 0; i < Size; ++i) {
        const double unit = 1 / settings[kLayout.scale(i)];
        const double centre = settings[Layout::centre(i)];
        trajectory.add((point.at[i] - centre) * unit, (end.point.at[i] - centre) * unit, end.momentum.at[i]);
        back.point.at[i] = end.point.at[i];
        back.momentum.at[i] = -end.momentum.at[i];
      }
      trajectory.energy_error = above + slack;
      if (level == 0) static_cast<void>(trajectory.tally(tuner));
    }
    MC_UNROLL
    for (int i = 0; i < Size; ++i) point.at[i] = select(accepted, back.point.at[i], point.at[i]);
  }
  tuner.tally(Layout::kDivergences, indicator<Real>(diverged));
  MC_UNROLL
  for (int i = 0; i < Size; ++i) {
    tuner.tally(Layout::centre(i), point.at[i] - settings[Layout::centre(i)]);
    tuner.tally(kLayout.scale(i), square(point.at[i] - settings[Layout::centre(i)]));
  }
  return point;
}

}  // namespace manychain::kernels
