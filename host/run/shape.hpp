#pragma once

#include "host/backend/chains.hpp"
#include "host/run/job.hpp"

namespace manychain::run {

/// Throws InputError for an option outside its range.
void check_options(const RunOptions& options);

/// The numbers of chains, superchains and kept draws. They never depend on the number of threads. Throws
/// MachineError if the chains do not fit in the device's memory.
[[nodiscard]] backend::Shape choose_shape(const Job& job, const RunOptions& options, const backend::Device& device);

}  // namespace manychain::run
