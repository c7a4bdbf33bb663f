// Importance and rejection sampling, whose draws are independent and have weights.
#pragma once

#include "host/engine/run/job.hpp"
#include "host/engine/run/pacer.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

[[nodiscard]] std::int64_t first_weighted_goal(const RunOptions& options, int chains);

/// The monitors whose means differ between two independent runs of that many chains.
[[nodiscard]] std::vector<std::string> find_differences(const Job& job, int chains,
                                                        const std::vector<kernels::WeightedMoments>& one,
                                                        const std::vector<kernels::WeightedMoments>& other);

/// Importance or rejection sampling, from its first goal until the wanted ESS or the cap. Throws InputError if a draw
/// exceeds the bound.
void sample_weighted(const Job& job, const RunOptions& options, Ensemble& chains, Pacer& pacer, SamplingState& state,
                     Summary& summary);

}  // namespace manychain::run
