// All chains of HMC take the same number of steps, tuned by the ChEES criterion of Hoffman, Radul and Sountsov (2021).
#pragma once

#include "kernels/random/continuous.hpp"
#include "kernels/samplers/hmc_layout.hpp"
#include "kernels/samplers/tuner.hpp"

namespace manychain::kernels {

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

  /// False for NaN.
  [[nodiscard]] MC_FN Mask<Real> is_stable() const {
    return energy_error < kDivergentError && energy_error > -kInfinity;
  }

  /// Adds to the tallies that tune the step and the length.
  MC_FN void tally(const Tuner<Real>& tuner) const {
    const Real acceptance = select(is_stable(), exp(-greater(energy_error, Real(0))), Real(0));
    tuner.tally(HmcLayout::kStep, 1 / greater(acceptance, Real(0.02)));
    tuner.tally(HmcLayout::kLength, weighted(acceptance, change * outward * time));
    tuner.tally(HmcLayout::kCriterion, weighted(acceptance, 0.25 * square(change)));
    tuner.tally(HmcLayout::kAcceptance, acceptance);
  }

  /// The end is accepted if a uniform lies below it.
  [[nodiscard]] MC_FN Real ratio() const { return select(is_stable(), odds * exp(-energy_error), Real(0)); }
};

}  // namespace manychain::kernels
