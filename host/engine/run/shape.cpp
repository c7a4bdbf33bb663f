#include "host/engine/run/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "host/engine/run/partition.hpp"
#include "kernels/lanes/team.hpp"
#include "manychain/errors.hpp"

namespace manychain::run {
namespace {

constexpr int kFewestDefaultChains = 16;
constexpr int kMostChains = 1 << 24;

template <class Number>
void check_range(std::string_view name, std::optional<Number> value, Number least, Number most) {
  if (!value || (*value >= least && *value <= most)) return;
  throw InputError(fmt::format("error: --{} is {}, but must be from {} to {}", name, *value, least, most));
}

int superchains_of(int chains) {
  const int wanted = chains < 64 ? 8 : 16;
  for (int count = std::min(wanted, chains / 2); count >= 4; --count) {
    if (chains % count == 0) return count;
  }
  return chains;  // each chain starts by itself, and nested R-hat is the classic one
}

backend::Shape shape_of(const Job& job, const RunOptions& options, int chains) {
  chains = chains_that_run(chains, job.is_weighted());
  constexpr std::int64_t kKeptInAll = 1 << 25;
  const std::int64_t kept = std::min(kKeptPerQuantity, kKeptInAll / job.rows.watched);
  const std::int64_t asked = std::min<std::int64_t>(options.keep, options.draws.value_or(options.keep));
  return {job.rows, chains, superchains_of(chains),
          static_cast<int>(std::max<std::int64_t>({kept / chains / 2, 1, (asked + 1) / 2}) * 2)};
}

/// On a CPU every chain pays for its own warm-up, so there are only as many as the wanted ESS makes cheap.
int wanted_chains(const Job& job, const RunOptions& options, const Communicator& communicator) {
  const backend::Device& device = communicator.own().device();
  if (device.backend() == Backend::kCuda) {
    const int threads = device.concurrent_chains();
    const auto each = static_cast<int>(std::bit_floor<unsigned>(threads / team_size(job, std::nullopt, threads)));
    return each * std::min(communicator.size(), kMostChains / each);
  }
  if (job.cost > 2e5) return job.cost > 1e8 ? kFewestDefaultChains : job.cost > 1e7 ? 32 : 64;
  const double ess = options.draws ? 0 : options.ess;
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(ess / 2048, 128.0, 1024.0))));
}

void warn_of_idle_ranks(const backend::Shape& shape, int ranks, const RunOptions& options) {
  int idle = 0;
  for (int rank = 0; rank < ranks; ++rank)
    idle += first_chain_of(shape.chains, rank, ranks) == first_chain_of(shape.chains, rank + 1, ranks) ? 1 : 0;
  if (idle == 0 || !options.on_message) return;
  options.on_message(fmt::format("warning: {} chains leave {} of the {} ranks idle; more --chains would employ them",
                                 shape.chains, idle, ranks));
}

}  // namespace

int chains_that_run(int asked, bool is_weighted) {
  return is_weighted ? asked + (-asked & (kernels::tile_width(1) - 1)) : asked;
}

/// A thread is far slower than a core, and every chain must warm up. Many chains keep a GPU busy by themselves.
int team_size(const Job& job, std::optional<int> chains, int threads) {
  constexpr double kLargeModel = 1e6;
  return !job.source_for_teams.empty() && job.cost > kLargeModel && chains.value_or(0) <= threads / 4
             ? kernels::kWarpSize
             : 1;
}

void check_options(const RunOptions& options) {
  constexpr std::int64_t kMostSweeps = 1'000'000'000;
  check_range("chains", options.chains, 2, kMostChains);
  check_range("threads", options.threads, 1, 4096);
  check_range<std::int64_t>("warmup", options.warmup, 0, kMostSweeps);
  check_range<std::int64_t>("draws", options.draws, 1, kMostSweeps);
  check_range<int>("keep", options.keep, 0, 1 << 20);
  check_range<double>("ess", options.ess, 1, 1e11);
}

std::int64_t most_independent_draws(const Job& job, const RunOptions& options, int chains) {
  const double in_all = std::clamp(2e10 / job.cost, 1e6, 2e8) * std::max(1.0, options.ess / RunOptions{}.ess);
  return static_cast<std::int64_t>(std::clamp(in_all / chains, 16.0, 2e9));
}

std::vector<std::vector<double>> by_chain(const std::vector<double>& kept, int chains, int stride) {
  std::vector<std::vector<double>> draws(chains);
  for (std::size_t place = stride - 1; place < kept.size() / chains; place += stride) {
    for (int chain = 0; chain < chains; ++chain) draws[chain].push_back(kept[place * chains + chain]);
  }
  return draws;
}

backend::Shape choose_shape(const Job& job, const RunOptions& options, const Communicator& communicator,
                            const std::optional<backend::Shape>& saved) {
  const backend::Device& device = communicator.own().device();
  const std::size_t free = communicator.free_bytes();

  const auto bytes = [&](const backend::Shape& shape) {
    return job.reals.size_bytes() + job.indices.size_bytes() +
           backend::bytes_needed(shape, first_chain_of(shape.chains, 1, communicator.size()), device.tile_width());
  };
  const auto halve_to_fit = [&](int chains, int fewest, std::size_t room) {
    while (chains > fewest && bytes(shape_of(job, options, chains)) > room) chains /= 2;
    return chains;
  };
  backend::Shape shape;
  if (saved) {
    shape = {job.rows, saved->chains, saved->superchains, saved->kept_places};
  } else {
    shape = shape_of(job, options,
                     options.chains
                         ? *options.chains
                         : halve_to_fit(wanted_chains(job, options, communicator), kFewestDefaultChains, free / 2));
  }
  // Teams round differently, so for given chains the choice must not depend on the ranks. A saved team stays one.
  std::optional<int> given = options.chains;
  if (saved) given = saved->team > 1 ? std::nullopt : std::optional(saved->chains);
  if (device.backend() == Backend::kCuda) shape.team = team_size(job, given, device.concurrent_chains());
  warn_of_idle_ranks(shape, communicator.size(), options);
  if (bytes(shape) <= free) return shape;

  const int fitting = halve_to_fit(shape.chains, 1, free);
  const std::string cure = fitting >= 2 ? fmt::format("--chains {} would fit", fitting) : "monitor fewer values";
  throw MachineError(fmt::format("error: {} chains need {} MiB{}, but {} MiB are free\nhelp: {}", shape.chains,
                                 bytes(shape) >> 20, communicator.size() > 1 ? " on each rank" : "", free >> 20,
                                 saved ? "a checkpoint keeps its chains, so use more memory or more ranks" : cure));
}

}  // namespace manychain::run
