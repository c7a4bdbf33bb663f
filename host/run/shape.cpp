#include "host/run/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "kernels/lanes/team.hpp"
#include "manychain/errors.hpp"

namespace manychain::run {
namespace {

constexpr int kFewestDefaultChains = 16;

template <class Number>
void check_range(std::string_view name, std::optional<Number> value, Number least, Number most) {
  if (!value || (*value >= least && *value <= most)) return;
  throw InputError(fmt::format("error: --{} is {}, but must be from {} to {}", name, *value, least, most));
}

int superchains_of(int chains) {
  const int wanted = chains < 256 ? 8 : 16;
  for (int count = std::min(wanted, chains / 2); count >= 4; --count) {
    if (chains % count == 0) return count;
  }
  return chains;  // each chain starts by itself, and nested R-hat is the classic one
}

backend::Shape shape_of(const Job& job, const RunOptions& options, int chains) {
  // Weighted draws are kept a whole pack at a time.
  if (job.is_weighted()) chains += -chains & (kernels::tile_width(1) - 1);
  constexpr std::int64_t kKeptPerQuantity = 1 << 18;
  constexpr std::int64_t kKeptInAll = 1 << 25;
  const std::int64_t kept = std::min(kKeptPerQuantity, kKeptInAll / job.rows.watched);
  const std::int64_t asked = std::min<std::int64_t>(options.keep, options.draws.value_or(options.keep));
  return {job.rows, chains, superchains_of(chains),
          static_cast<int>(std::max<std::int64_t>({kept / chains / 2, 1, (asked + 1) / 2}) * 2)};
}

/// On a CPU every chain pays for its own warm-up, so there are only as many as the wanted ESS makes cheap.
int wanted_chains(const Job& job, const RunOptions& options, const backend::Device& device) {
  if (device.backend() == Backend::kCuda) {
    const int threads = device.concurrent_chains();
    return static_cast<int>(std::bit_floor<unsigned>(threads / team_size(job, options, threads)));
  }
  if (job.cost > 2e5) return job.cost > 1e8 ? kFewestDefaultChains : job.cost > 1e7 ? 32 : 64;
  const double ess = options.draws ? 0 : options.ess;
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(ess / 2048, 128.0, 1024.0))));
}

}  // namespace

/// A thread is far slower than a core, and every chain must warm up. Many chains keep a GPU busy by themselves.
int team_size(const Job& job, const RunOptions& options, int threads) {
  constexpr double kLargeModel = 1e6;
  return job.load_for_teams && job.cost > kLargeModel && options.chains.value_or(0) <= threads / 4 ? kernels::kWarpSize
                                                                                                   : 1;
}

void check_options(const RunOptions& options) {
  constexpr std::int64_t kMostSweeps = 1'000'000'000;
  check_range("chains", options.chains, 2, 1 << 24);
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

backend::Shape choose_shape(const Job& job, const RunOptions& options, const backend::Device& device) {
  const std::size_t free = device.free_bytes();
  const std::size_t tables = job.reals.size_bytes() + job.indices.size_bytes();
  const auto bytes = [&](int chains) {
    return tables + backend::bytes_needed(shape_of(job, options, chains), device.tile_width());
  };
  int chains = options.chains.value_or(wanted_chains(job, options, device));
  while (!options.chains && chains > kFewestDefaultChains && bytes(chains) > free / 2) chains /= 2;
  if (bytes(chains) <= free) {
    backend::Shape shape = shape_of(job, options, chains);
    if (device.backend() == Backend::kCuda) shape.team = team_size(job, options, device.concurrent_chains());
    return shape;
  }

  int fitting = chains;
  while (fitting >= 2 && bytes(fitting) > free) fitting /= 2;
  throw MachineError(
      fmt::format("error: {} chains need {} MiB, but {} MiB are free\nhelp: {}", chains, bytes(chains) >> 20,
                  free >> 20, fitting >= 2 ? fmt::format("--chains {} would fit", fitting) : "monitor fewer values"));
}

}  // namespace manychain::run
