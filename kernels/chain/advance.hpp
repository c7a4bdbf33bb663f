#pragma once

#include "kernels/reduce/record.hpp"

namespace manychain::kernels {

/// Runs a launch for the chains from `first_chain` that fit in a Real. `Model` has three functions of a Chain:
/// `sweep` updates the unknowns, `derive` computes what is only monitored, and `log_density` stores that.
template <class Real, class Model>
MC_FN void advance(const Launch& launch, int first_chain) {
  Chain<Real> chain(launch, first_chain);
  if (launch.recorded == 0) {
    for (int row = launch.rows.first_tally(); row < launch.rows.count(); ++row) chain.store(row, 0);
  }
  MC_NO_UNROLL
  for (int sweep = 0; sweep < launch.sweeps; ++sweep) {
    chain.begin_sweep(launch.first_iteration + sweep);
    Model::sweep(chain);
    Model::derive(chain);
    if (launch.with_log_density) Model::log_density(chain);
    const Word draw = launch.recorded + sweep + 1;
    update_moments(chain, launch.rows, draw);
    keep_thinned(chain, launch, first_chain, draw);
  }
}

}  // namespace manychain::kernels
