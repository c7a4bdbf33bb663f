// Sequential Monte Carlo as the method of a whole run.
#pragma once

#include "host/engine/run/recorder.hpp"
#include "host/engine/tempering/side_chains.hpp"

namespace manychain::run {

/// Anneals particles from the prior, lets them go on at the posterior, and summarises those draws. It does so afresh
/// with more of them until the options' ESS is reached, or their limit. The job must have the path from the prior.
[[nodiscard]] Summary sample_by_smc(const Job& job, const RunContext& context, Recorder* recorder);

}  // namespace manychain::run
