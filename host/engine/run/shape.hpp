// How many chains a run has and how many draws they keep, as its options and the devices' memory allow.
#pragma once

#include "host/engine/run/communicator.hpp"
#include "host/engine/run/job.hpp"
#include "host/engine/run/policy.hpp"

namespace manychain::run {

constexpr std::int64_t kKeptPerQuantity = 1 << 18;
/// A warm-up of fixed length needs so many sweeps for a window.
constexpr std::int64_t kWarmupWithWindow = 64;

/// Throws InputError for an option outside its range.
void check_options(const RunOptions& options);

/// How many chains run if so many are asked for. Weighted draws are kept a whole pack at a time.
[[nodiscard]] int chains_that_run(int asked, bool is_weighted);

[[nodiscard]] inline Workload workload_of(const Job& job) {
  return {job.cost,      job.rows.count(),  job.serial_share,
          job.has_teams, job.fewest_chains, static_cast<int>(job.program.bytecode.size())};
}

/// The superchains and kept draws that go with so many chains.
[[nodiscard]] backend::Shape shape_of(const Job& job, const RunOptions& options, int chains);

/// The shape that a run begins with, which is that of the `saved` chains if there are any. Throws as `check_fit` does,
/// also for the chains that were asked for.
[[nodiscard]] backend::Shape first_shape(const Job& job, const RunOptions& options, const Communicator& communicator,
                                         const std::optional<backend::Shape>& saved);

/// The size that MANYCHAIN_GPU_TEAM asks for, if the job can have teams. Throws InputError for one that cannot be.
[[nodiscard]] std::optional<int> forced_team(const Job& job);

/// Throws MachineError if the chains do not fit in the devices' memory.
void check_fit(const Job& job, const RunOptions& options, const Communicator& communicator, const backend::Shape& shape,
               bool is_saved = false);

void warn_of_idle_ranks(int chains, int ranks, const RunOptions& options);

}  // namespace manychain::run
