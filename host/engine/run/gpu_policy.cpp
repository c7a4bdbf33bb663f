#include "host/engine/run/gpu_policy.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace manychain::run {
namespace {

// Times are in seconds, and powers in cores of a CPU.
constexpr double kCostPerSecond = 6e9;  // of one core, over all its lanes
constexpr double kNominalCores = 8;
constexpr double kCoresOfExplorers = 4;  // which share their rows in a large model
constexpr double kThreadsPerCore = 800;  // of a GPU, each waiting for its own loads
constexpr double kSweepsOfShortWarmup = 150;
constexpr double kClearGainOfGpu = 1.5;

/// Half of what its peak rate suggests. A card with slow doubles has far less for each multiprocessor.
double cores_of(const backend::Card& card) {
  constexpr double kMostCoresEach = 0.6;
  constexpr double kCoresAtRateOfFloats = 7.5;
  return card.multiprocessors * std::min(kMostCoresEach, kCoresAtRateOfFloats / std::max(card.cost_of_doubles, 1));
}

double seconds_until_ready(const Workload& load) {
  constexpr double kSecondsToOpen = 2;
  constexpr double kInstructionsPerSecond = 1200;  // of compiling
  return kSecondsToOpen + load.instructions / kInstructionsPerSecond;
}

double gpu_sweep_seconds(const Workload& load, const backend::Card& card, const GpuPlan& plan) {
  constexpr double kCostOfWarpBarriers = 1000;
  constexpr double kCostOfBlockBarriers = 3000;
  const double barriers = plan.team == 1                    ? 0
                          : plan.team == kernels::kWarpSize ? kCostOfWarpBarriers
                                                            : kCostOfBlockBarriers;
  const double of_thread = load.cost * (load.serial_share + (1 - load.serial_share) / plan.team) + barriers;
  return of_thread * std::max(kThreadsPerCore, static_cast<double>(plan.chains) * plan.team / cores_of(card)) /
         kCostPerSecond;
}

double cpu_sweep_seconds(const Workload& load, int chains) {
  constexpr double kLanes = 8;
  const double lanes = std::max<double>(chains, kLanes);
  const double cores = std::clamp(lanes / kLanes, load.has_teams ? kCoresOfExplorers : 1, kNominalCores);
  return load.cost * lanes / cores / kCostPerSecond;
}

/// With those in which copies of the explorers forget them, if the chains `are_copies`.
double sweeps_to_sample(const RunOptions& options, int chains, double sweeps_per_draw, bool are_copies) {
  const Parting apart = are_copies && chains > kExplorers ? parting(chains / kExplorers, sweeps_per_draw) : Parting{};
  return static_cast<double>(apart.rest + apart.window +
                             options.draws.value_or(planned_draws(options.ess, chains, sweeps_per_draw)));
}

double cpu_sampling_seconds(const Workload& load, const RunOptions& options, double sweeps_per_draw, bool are_copies) {
  const int chains = are_copies && !options.draws && !options.chains
                         ? chains_for_sampling(load, options.ess, sweeps_per_draw)
                         : chains_on_cpus(load, options);
  return cpu_sweep_seconds(load, chains) * sweeps_to_sample(options, chains, sweeps_per_draw, are_copies);
}

double gpu_seconds(const Workload& load, const backend::Card& card, const RunOptions& options, double warmup,
                   double sweeps_per_draw, double relative_work = 1) {
  const GpuPlan plan = plan_for_gpu(load, card, options.ess, options.chains);
  const double sweeps = warmup + sweeps_to_sample(options, plan.chains, sweeps_per_draw, warmup == 0);
  return kClearGainOfGpu * (seconds_until_ready(load) + sweeps * relative_work * gpu_sweep_seconds(load, card, plan));
}

}  // namespace

bool suits_teams(double cost, double serial_share) {
  constexpr double kLargestSerialShare = 0.125;
  return cost >= kCostOfLargeModel && serial_share <= kLargestSerialShare;
}

GpuPlan plan_for_gpu(const Workload& load, const backend::Card& card, double ess, std::optional<int> chains) {
  constexpr double kDrawsOfWarmup = 15;  // effective ones, that every chain pays for
  constexpr double kMostRowsInAll = 1 << 28;
  constexpr double kAboutAsSoon = 1.1;
  const auto fewest =
      static_cast<int>(std::bit_ceil<unsigned>(std::clamp(load.fewest_chains, kExplorers, usual_chains(load, 0))));
  std::vector<GpuPlan> plans;  // with ever more chains
  for (int count = chains.value_or(fewest);
       plans.empty() || (!chains && count <= kMostChains && count <= kMostRowsInAll / load.rows); count *= 2) {
    if (!load.has_teams) plans.push_back({count, 1});
    for (int team = kernels::kWarpSize; load.has_teams && team <= kernels::kLargestTeam; team *= 2)
      plans.push_back({count, team});
  }
  const auto seconds = [&](const GpuPlan& plan) {
    return (kDrawsOfWarmup + ess / plan.chains) * gpu_sweep_seconds(load, card, plan);
  };
  const double least = seconds(std::ranges::min(plans, {}, seconds));
  return *std::ranges::find_if(plans, [&](const GpuPlan& plan) { return seconds(plan) <= kAboutAsSoon * least; });
}

int chains_on_gpus(const Workload& load, const backend::Card& card, const RunOptions& options, int ranks) {
  const int each = plan_for_gpu(load, card, options.ess).chains;
  return options.chains.value_or(each * std::min(ranks, kMostChains / each));
}

bool should_start_on_gpu(const Workload& load, const backend::Card& card, const RunOptions& options, bool may_move) {
  const double warmup = std::max(1.0, options.warmup ? static_cast<double>(*options.warmup) : kSweepsOfShortWarmup);
  const int warming = may_move ? kExplorers : chains_on_cpus(load, options);
  double sampling = cpu_sampling_seconds(load, options, 1, may_move);
  if (may_move) sampling = std::min(sampling, gpu_seconds(load, card, options, 0, 1));
  return gpu_seconds(load, card, options, warmup, 1) < warmup * cpu_sweep_seconds(load, warming) + sampling;
}

bool should_move_to_gpu(const Workload& load, const backend::Card& card, const RunOptions& options,
                        double sweeps_per_draw, double relative_work) {
  return gpu_seconds(load, card, options, 0, sweeps_per_draw, relative_work) <
         relative_work * cpu_sampling_seconds(load, options, sweeps_per_draw, true);
}

}  // namespace manychain::run
