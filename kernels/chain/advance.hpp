#pragma once

#include "kernels/reduce/record.hpp"
#include "kernels/reduce/weighted.hpp"

namespace manychain::kernels {

/// After warm-up the log density serves only to find stray chains, for which a sample of it will do.
constexpr Word kSweepsPerLogDensity = 16;

/// Runs a launch for the chains from `first_chain` that fit in a Real. `Model` has three functions of a Chain:
/// `sweep` updates the unknowns, `derive` computes what is only monitored, and `log_density` stores that. A model
/// whose draws are weighted has `weigh`, which stores the log weight, in place of the last.
template <class Real, class Model>
MC_FN void advance(const Launch& launch, int first_chain, const Model& model = {}) {
  Chain<Real> chain(launch, first_chain);
  if (launch.recorded == 0) {
    MC_SHARED_FOR(chain.team, row, launch.rows.first_tally(), launch.rows.count(), true) {
      chain.store(row, 0);
    }
  }
  MC_NO_UNROLL
  for (int sweep = 0; sweep < launch.sweeps; ++sweep) {
    chain.begin_sweep(launch.first_iteration + sweep, launch.recorded + sweep == 0);
    model.sweep(chain);
    model.derive(chain);
    const Word draw = launch.recorded + sweep + 1;
    if constexpr (requires { model.weigh(chain); }) {
      model.weigh(chain);
      record_weighted(chain, launch, first_chain, draw);
    } else {
      if (launch.with_log_density || draw <= 2 * kSweepsPerLogDensity || draw % kSweepsPerLogDensity == 0)
        model.log_density(chain);
      update_moments(chain, launch.rows, draw);
      keep_thinned(chain, launch, first_chain, draw);
    }
  }
}

}  // namespace manychain::kernels
