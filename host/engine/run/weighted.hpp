#pragma once

#include "host/engine/run/job.hpp"
#include "host/engine/run/pacer.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// Importance or rejection sampling, until the wanted ESS or the cap. Throws InputError if a draw exceeds the bound.
void sample_weighted(const Job& job, const RunOptions& options, Ensemble& chains, Pacer& pacer, SamplingState& state,
                     Summary& summary);

}  // namespace manychain::run
