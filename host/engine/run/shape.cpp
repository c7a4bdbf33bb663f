#include "host/engine/run/shape.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/engine/diagnostics/diagnostics.hpp"
#include "host/engine/run/gpu_policy.hpp"
#include "host/engine/run/partition.hpp"
#include "host/system/process.hpp"
#include "manychain/errors.hpp"

namespace manychain::run {
namespace {

template <class Number>
void check_range(std::string_view name, std::optional<Number> value, Number least, Number most) {
  if (!value || (*value >= least && *value <= most)) return;
  throw InputError(fmt::format("error: --{} is {}, but must be from {} to {}", name, *value, least, most));
}

int superchains_of(const Job& job, int chains) {
  constexpr int kMostSuperchains = 16;
  constexpr int kFewestSuperchains = 4;
  constexpr int kChainsForMost = 64;
  if (job.explores && chains % kExplorers == 0) return kExplorers;
  const int wanted = chains < kChainsForMost ? kMostSuperchains / 2 : kMostSuperchains;
  for (int count = std::min(wanted, chains / 2); count >= kFewestSuperchains && chains >= kFewestWholeChains; --count) {
    if (chains % count == 0) return count;
  }
  return chains;  // each chain starts by itself, and nested R-hat is the classic one
}

/// Many chains show the error of a mean by their spread alone. So must those that may be periodic.
int mark_places_of(const Job& job, int chains) {
  constexpr std::int64_t kPerQuantity = 2048;
  constexpr std::int64_t kFewestPerQuantity = 128;
  constexpr std::int64_t kInAll = 1 << 22;
  constexpr std::int64_t kFewestPerChain = 8;
  if (chains * kFewestPerChain > kPerQuantity || (!job.explores && chains >= kFewestWholeChains)) return 0;
  const std::int64_t each = std::clamp<std::int64_t>(kInAll / job.rows.watched, kFewestPerQuantity, kPerQuantity);
  return static_cast<int>(std::max(each / chains / 2 * 2, kFewestPerChain));
}

/// On a CPU every chain pays for its own warm-up, so only the explorers make it, if they can be copied afterwards.
int first_chains(const Job& job, const RunOptions& options, const Communicator& communicator) {
  const int asked = options.chains.value_or(0);
  if (job.explores && asked > 0 && asked < kExplorers &&
      options.warmup.value_or(kWarmupWithWindow) >= kWarmupWithWindow)
    return kExplorers;
  if (communicator.own().device().backend() == Backend::kCuda)
    return chains_on_gpus(workload_of(job), communicator.own().device().card(), options, communicator.size());
  if (job.explores && !options.warmup) return kExplorers;
  return chains_on_cpus(workload_of(job), options);
}

}  // namespace

backend::Shape shape_of(const Job& job, const RunOptions& options, int chains) {
  chains = chains_that_run(chains, job.is_weighted());
  constexpr std::int64_t kKeptInAll = 1 << 25;
  const std::int64_t kept = std::min(kKeptPerQuantity, kKeptInAll / job.rows.watched);
  const std::int64_t asked = std::min<std::int64_t>(options.keep, options.draws.value_or(options.keep));
  return {.rows = job.rows,
          .chains = chains,
          .superchains = superchains_of(job, chains),
          .kept_places = static_cast<int>(std::max<std::int64_t>({kept / chains / 2, 1, (asked + 1) / 2}) * 2),
          .mark_places = mark_places_of(job, chains)};
}

void warn_of_idle_ranks(int chains, int ranks, const RunOptions& options) {
  int idle = 0;
  for (int rank = 0; rank < ranks; ++rank)
    idle += first_chain_of(chains, rank, ranks) == first_chain_of(chains, rank + 1, ranks) ? 1 : 0;
  if (idle == 0 || !options.on_message) return;
  options.on_message(fmt::format("warning: {} chains leave {} of the {} ranks idle; more --chains would employ them",
                                 chains, idle, ranks));
}

int chains_that_run(int asked, bool is_weighted) {
  constexpr int kTile = kernels::tile_width(1);
  return is_weighted ? (asked + kTile - 1) / kTile * kTile : asked;
}

void check_options(const RunOptions& options) {
  constexpr std::int64_t kMostSweeps = 1'000'000'000;
  check_range("chains", options.chains, 1, kMostChains);
  check_range("threads", options.threads, 1, 4096);
  check_range<std::int64_t>("warmup", options.warmup, 0, kMostSweeps);
  check_range<std::int64_t>("draws", options.draws, 1, kMostSweeps);
  check_range<int>("keep", options.keep, 0, 1 << 20);
  check_range<double>("ess", options.ess, 1, 1e11);
  if (!std::ranges::all_of(options.quantiles, [](double level) { return level > 0 && level < 1; }))
    throw InputError("error: the probability of a quantile must lie between 0 and 1");
  if (options.method == Method::kSmc && options.warmup)
    throw InputError("error: --method smc chooses its own stages, so it takes no --warmup");
  if (options.chains == 1 && options.draws.value_or(4) < 4)
    throw InputError("error: one chain needs --draws 4 or more for an error bar");
}

std::optional<int> forced_team(const Job& job) {
  const std::optional<std::string> word = system::environment_variable("MANYCHAIN_GPU_TEAM");
  if (!word || !job.program.units || job.is_weighted()) return std::nullopt;
  for (int size = 1; size <= kernels::kLargestTeam; size = std::max(2 * size, kernels::kWarpSize)) {
    if (*word == std::to_string(size)) return size;
  }
  throw InputError(fmt::format("error: MANYCHAIN_GPU_TEAM is `{}`, but must be 1, 32, 64, 128 or 256", *word));
}

void check_fit(const Job& job, const RunOptions& options, const Communicator& communicator, const backend::Shape& shape,
               bool is_saved) {
  const std::size_t free = communicator.free_bytes();
  const auto bytes = [&](backend::Shape of) {
    of.team = shape.team;
    return job.reals.size_bytes() + job.indices.size_bytes() +
           backend::bytes_needed(of, first_chain_of(of.chains, 1, communicator.size()),
                                 communicator.own().device().tile_width());
  };
  if (bytes(shape) <= free) return;
  int fitting = shape.chains;
  while (fitting > 0 && bytes(shape_of(job, options, fitting)) > free) fitting /= 2;
  std::string cure = fitting > 0 ? fmt::format("--chains {} would fit", fitting) : "monitor fewer values";
  if (fitting > 0 && fitting < kExplorers && job.explores)
    cure +=
        fmt::format(", with a --warmup below {}, since a longer one takes {} chains", kWarmupWithWindow, kExplorers);
  throw MachineError(fmt::format("error: {} chains need {} MiB{}, but {} MiB are free\nhelp: {}", shape.chains,
                                 bytes(shape) >> 20, communicator.size() > 1 ? " on each rank" : "", free >> 20,
                                 is_saved ? "a checkpoint keeps its chains, so use more memory or more ranks" : cure));
}

backend::Shape first_shape(const Job& job, const RunOptions& options, const Communicator& communicator,
                           const std::optional<backend::Shape>& saved) {
  backend::Shape shape = saved ? *saved : shape_of(job, options, first_chains(job, options, communicator));
  shape.rows = job.rows;
  // Teams round differently, so for given chains the choice must not depend on the ranks. A saved team stays as it is.
  const backend::Device& device = communicator.own().device();
  if (device.backend() != Backend::kCuda || !job.has_teams) {
    shape.team = 1;
  } else if (shape.team == 1) {
    shape.team =
        plan_for_gpu(workload_of(job), device.card(), options.ess, saved ? saved->chains : options.chains).team;
  }
  if (device.backend() == Backend::kCuda) shape.team = forced_team(job).value_or(shape.team);
  if (options.chains && !saved) check_fit(job, options, communicator, shape_of(job, options, *options.chains));
  check_fit(job, options, communicator, shape, saved.has_value());
  return shape;
}

}  // namespace manychain::run
