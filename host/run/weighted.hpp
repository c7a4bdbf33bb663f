#pragma once

#include "host/backend/chains.hpp"
#include "host/run/job.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// Importance or rejection sampling, until the wanted ESS or the cap. Throws InputError if a draw exceeds the bound.
void sample_weighted(const Job& job, const RunOptions& options, backend::Chains& chains, Summary& summary);

}  // namespace manychain::run
