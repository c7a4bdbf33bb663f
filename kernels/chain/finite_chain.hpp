// The program that simulates a finite Markov chain.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/math/functions.hpp"

namespace manychain::kernels {

struct FiniteChainLayout {
  enum Row { kState, kHasPhase, kFirstIndicator };
  enum Table { kSizeTable = kFixedTableCount, kCumulativeTable, kPeriodTable, kTableCount };
};

template <class Real>
struct FiniteChain : FiniteChainLayout {
  MC_FN static Real look_up(const double* table, Real position) {
    return Lanes<Real>::map(position, [&](double i, int) { return table[static_cast<int>(i)]; });
  }

  /// Bisects the state's row of cumulative probabilities, in as many rounds in every lane.
  MC_FN static Real step(const Chain<Real>& chain, Real state, Real uniform) {
    const int states = chain.indices(kSizeTable)[0];
    Real next = 0;
    for (int left = states; left > 1; left -= left / 2) {
      const int half = left / 2;
      const Real middle = next + Real(half);
      const Real below = look_up(chain.reals(kCumulativeTable), state * Real(states) + middle - Real(1));
      next = select(below <= uniform, middle, next);
    }
    return next;
  }

  /// On entering a closed class, a chain skips a random part of its period. Chains then cycle out of step, and a run
  /// of any length favours no state.
  MC_FN static Real skip_to_random_phase(const Chain<Real>& chain, Real state) {
    const Real period = look_up(chain.reals(kPeriodTable), state);
    const Real skipped = (Real(1) - chain.load(kHasPhase)) * period * chain.stream(1).uniform();
    for (int i = 1; any_lane(Real(i) <= skipped); ++i) {
      state = select(Real(i) <= skipped, step(chain, state, chain.stream(2).uniforms(i).first), state);
    }
    chain.store(kHasPhase, indicator<Real>(Real(0) < period));
    return state;
  }

  MC_FN static void sweep(Chain<Real>& chain) {
    Real state = step(chain, chain.load(kState), chain.stream(0).uniform());
    if (any_lane(chain.load(kHasPhase) == Real(0))) state = skip_to_random_phase(chain, state);
    chain.store(kState, state);
  }

  MC_FN static void derive(Chain<Real>& chain) {
    const int states = chain.indices(kSizeTable)[0];
    const Real state = chain.load(kState);
    for (int i = 0; i < states; ++i) chain.store(kFirstIndicator + i, indicator<Real>(state == Real(i)));
  }

  MC_FN static void log_density(Chain<Real>& /*chain*/) {}
};

}  // namespace manychain::kernels
