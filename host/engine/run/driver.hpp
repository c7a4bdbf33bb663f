#pragma once

#include "host/engine/run/job.hpp"
#include "host/engine/run/recorder.hpp"
#include "host/engine/run/state.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// Starts, warms up, samples and summarises. It always ends: at its cap it returns the latest draws as not converged.
[[nodiscard]] Summary drive(const Job& job, const RunOptions& options, const std::shared_ptr<backend::Device>& device,
                            Recorder* recorder = nullptr, Checkpoint* checkpoint = nullptr);

}  // namespace manychain::run
