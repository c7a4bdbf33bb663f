#pragma once

#include "kernels/reduce/record.hpp"
#include "kernels/reduce/record_weighted.hpp"

namespace manychain::kernels {

/// After warm-up the log density serves only to find stray chains, for which a sample of it will do.
constexpr Word kSweepsPerLogDensity = 16;

template <class Real>
MC_FN void begin_launch(Chain<Real>& chain, const Launch& launch) {
  if (launch.recorded != 0) return;
  MC_FLAT_FOR(chain.team, row, launch.rows.first_tally(), launch.rows.count(), true) { chain.store(row, 0); }
}

/// `draw` is counted from 1.
MC_FN bool wants_log_density(const Launch& launch, Word draw) {
  return launch.with_log_density || draw <= 2 * kSweepsPerLogDensity || draw % kSweepsPerLogDensity == 0;
}

/// Runs a launch for the chains from `first_chain` that fit in a Real. `Model` has three functions of a Chain:
/// `sweep` updates the unknowns, `derive` computes what is only monitored, and `log_density` stores that. A model
/// whose draws are weighted has `weigh`, which stores the log weight, in place of the last.
template <class Real, class Model>
MC_FN void advance(const Launch& launch, int first_chain, const Model& model = {}) {
  Chain<Real> chain(launch, first_chain);
  begin_launch(chain, launch);
  MC_NO_UNROLL
  for (int sweep = 0; sweep < launch.sweeps; ++sweep) {
    const Word draw = launch.recorded + sweep + 1;
    chain.begin_sweep(launch.first_iteration + sweep, draw == 1);
    model.sweep(chain);
    model.derive(chain);
    if constexpr (requires { model.weigh(chain); }) {
      model.weigh(chain);
      record_weighted(chain, launch, first_chain, draw);
    } else {
      if (wants_log_density(launch, draw)) model.log_density(chain);
      update_moments(chain, launch.rows, draw);
      keep_thinned(chain, launch, first_chain, draw);
    }
  }
}

}  // namespace manychain::kernels
