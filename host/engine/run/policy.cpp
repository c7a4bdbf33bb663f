#include "host/engine/run/policy.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/engine/diagnostics/critical_values.hpp"
#include "host/engine/diagnostics/diagnostics.hpp"
#include "kernels/math/special.hpp"

namespace manychain::run {
namespace {

constexpr std::int64_t kShortestPlan = 16;
constexpr double kMostRowsInAll = 1 << 25;  // in all chains, unless the explorers alone have more
constexpr double kRhatExcess = kLargestRhat * kLargestRhat - 1;

std::int64_t as_draws(double draws) {
  return std::max(kShortestPlan, static_cast<std::int64_t>(std::ceil(std::fmin(draws, double{kMostDrawsPerChain}))));
}

/// A power of two, from the explorers up to `most`.
int fitting(const Workload& load, double most) {
  return static_cast<int>(
      std::bit_floor(static_cast<unsigned>(std::max<double>(kExplorers, std::min(most, kMostRowsInAll / load.rows)))));
}

}  // namespace

int usual_chains(const Workload& load, double ess) {
  constexpr double kCostOfVeryLargeModel = 1e7;
  constexpr double kCostOfHugeModel = 1e8;
  constexpr double kEssPerChain = 2048;
  constexpr double kFewestForSmallModel = 8 * kExplorers;
  constexpr double kMostForSmallModel = 64 * kExplorers;
  if (load.cost > kCostOfHugeModel) return kExplorers;
  if (load.cost > kCostOfVeryLargeModel) return fitting(load, 2 * kExplorers);
  if (load.cost > kCostOfLargeModel) return fitting(load, 4 * kExplorers);
  return fitting(load, std::clamp(ess / kEssPerChain, kFewestForSmallModel, kMostForSmallModel));
}

int chains_on_cpus(const Workload& load, const RunOptions& options) {
  return options.chains.value_or(usual_chains(load, options.draws ? 0 : options.ess));
}

int chains_for_sampling(const Workload& load, double ess, double sweeps_per_draw) {
  constexpr double kLeastWork = 2e8;  // less is over before anyone could notice
  constexpr double kShareForParting = 0.15;
  constexpr int kFewestCopies = 4;
  const auto draws = static_cast<double>(planned_draws(ess, kExplorers, sweeps_per_draw));
  if (draws * kExplorers * load.cost < kLeastWork) return kExplorers;
  for (int copies = usual_chains(load, ess) / kExplorers; copies > 1; copies /= 2) {
    const auto [rest, window] = parting(copies, sweeps_per_draw);
    const double share = static_cast<double>(copies * (rest + window)) / draws;
    if (share <= (copies >= kFewestCopies ? kShareForParting : kShareForParting / 4)) return copies * kExplorers;
  }
  return kExplorers;
}

int scouts(const Workload& load) {
  constexpr double kWorkOfAll = 2e7;  // in a sweep
  constexpr double kFewestScouts = 64;
  constexpr double kMostScouts = 128;
  return fitting(load, std::clamp(kWorkOfAll / load.cost, kFewestScouts, kMostScouts));
}

/// A memory of the parent shrinks by exp(-4) in variance over one effective draw, and the more copies, the less of it
/// shows.
Parting parting(int copies, double sweeps_per_draw) {
  constexpr double kDrawsInWindow = 3.5;
  const double each = std::max(sweeps_per_draw, 1.0);
  return {std::llround(each * (0.5 + std::log(copies) / 3)),
          std::max<std::int64_t>(kShortestWindow, std::llround(each * kDrawsInWindow))};
}

std::int64_t planned_draws(double ess, int chains, double sweeps_per_draw) {
  constexpr double kMargin = 1.2;  // for the confidence bound
  constexpr double kEssPerChainForRhat = 64;
  return as_draws(kMargin * std::max(ess, std::min(kEssForRhat, kEssPerChainForRhat * chains)) * sweeps_per_draw /
                  chains);
}

std::int64_t first_look(std::int64_t planned) {
  constexpr double kShare = 0.7;
  return as_draws(kShare * static_cast<double>(planned));
}

std::int64_t patience(double cost, bool has_ladder) {
  constexpr double kWorkOfChain = 1e10;
  constexpr double kTimesForLadder = 4;  // which is the last resort
  constexpr double kFewestSweeps = 1 << 12;
  constexpr double kMostSweeps = 1 << 20;
  const double work = has_ladder ? kTimesForLadder * kWorkOfChain : kWorkOfChain;
  return static_cast<std::int64_t>(std::clamp(work / cost, kFewestSweeps, kMostSweeps));
}

std::int64_t most_independent_draws(double cost, double ess, int chains) {
  constexpr double kWorkOfAll = 2e10;  // these three are for the default ESS
  constexpr double kFewestInAll = 1e6;
  constexpr double kMostInAll = 2e8;
  const double in_all = std::clamp(kWorkOfAll / cost, kFewestInAll, kMostInAll) * std::max(1.0, ess / RunOptions{}.ess);
  return static_cast<std::int64_t>(std::clamp(in_all / chains, double{kShortestPlan}, double{kMostDrawsPerChain}));
}

/// Looking again too soon would stop on a lucky estimate, and R-hat is noisier than an ESS from batches.
std::optional<std::int64_t> next_look(const Look& look, double ess) {
  constexpr double kMargin = 1.03;
  constexpr double kLeastGrowth = 1.1;
  constexpr double kMostGrowth = 16;
  constexpr double kLeastGrowthForRhat = 1.25;
  constexpr double kMostGrowthForRhat = 2;
  const double modest = std::min(ess, kTailEss);
  double for_bound = ess / look.ess_bound;
  // The bound comes nearer to the estimate as the draws grow.
  if (for_bound > 1 && look.ess > look.ess_bound) {
    const double half_gap = (1 - look.ess_bound / look.ess) / 2;
    for_bound = kernels::square(half_gap + std::sqrt(half_gap * half_gap + ess / look.ess));
  }
  const double shortfall = std::max({for_bound, modest / look.ess_of_all, modest / look.tail_ess});
  double growth = shortfall > 1 ? std::clamp(kMargin * shortfall, kLeastGrowth, kMostGrowth) : 0;
  if (look.rhat > kLargestRhat) {
    const double excess = (look.rhat * look.rhat - 1) / kRhatExcess;
    growth = std::max(growth, std::clamp(excess, kLeastGrowthForRhat, kMostGrowthForRhat));
  }
  if (growth == 0) return std::nullopt;
  return as_draws(growth * static_cast<double>(look.draws));
}

/// The square of a split R-hat, less 1, is a mean square of the halves over the ESS of one. Each value has two.
double ess_to_save(int chains, int values) {
  constexpr double kFailures = 1e-3;
  constexpr double kLeastEss = 1500;
  const double halves = 2.0 * chains;
  const double square = largest_chi_square(halves - 1, kFailures / (2.0 * values));
  return std::max(kLeastEss, halves * square / (halves - 1) / kRhatExcess);
}

}  // namespace manychain::run
