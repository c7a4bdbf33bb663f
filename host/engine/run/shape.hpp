#pragma once

#include "host/engine/run/communicator.hpp"
#include "host/engine/run/job.hpp"

namespace manychain::run {

constexpr std::int64_t kKeptPerQuantity = 1 << 18;

/// Throws InputError for an option outside its range.
void check_options(const RunOptions& options);

/// How many chains run if so many are asked for. Weighted draws are kept a whole pack at a time.
[[nodiscard]] int chains_that_run(int asked, bool is_weighted);

/// The numbers of chains, superchains and kept draws. They never depend on the number of threads, and are those of
/// the `saved` run if there is one. Throws MachineError if the chains do not fit in the devices' memory.
[[nodiscard]] backend::Shape choose_shape(const Job& job, const RunOptions& options, const Communicator& communicator,
                                          const std::optional<backend::Shape>& saved);

/// The cap on the draws per chain of a method that has no warm-up to judge its speed by.
[[nodiscard]] std::int64_t most_independent_draws(const Job& job, const RunOptions& options, int chains);

/// Every `stride`th place of kept draws, as [chain][draw].
[[nodiscard]] std::vector<std::vector<double>> by_chain(const std::vector<double>& kept, int chains, int stride);

/// How many threads share a chain, on a GPU that runs that many at once.
[[nodiscard]] int team_size(const Job& job, std::optional<int> chains, int threads);

}  // namespace manychain::run
