// How many chains run, and for how long. It is arithmetic on counted work and on what the diagnostics found, so no
// thread, lane, rank, free byte or clock has a say.
#pragma once

#include <cstdint>
#include <optional>

#include "kernels/config.hpp"
#include "manychain/options.hpp"

namespace manychain::run {

/// Four starts would miss a basin that holds a quarter of them in a third of all runs.
constexpr int kExplorers = 16;
/// About what an R-hat of 1.01 asks of as many groups of chains.
constexpr double kEssForRhat = 1000;
constexpr double kTailEss = 400;
constexpr int kMostChains = 1 << 24;
constexpr int kSavedChains = 4;
constexpr int kLongerWatch = 6;  // times the draws, after a sign of another mode
constexpr std::int64_t kShortestWindow = 8;
/// The cost of a sweep from which a model counts as large.
constexpr double kCostOfLargeModel = 2e5;
/// That a chain may be planned to make.
constexpr std::int64_t kMostDrawsPerChain = 2'000'000'000;

struct Workload {
  double cost = 0;  // roughly the arithmetic operations of one sweep
  int rows = 0;     // of one chain
  double serial_share = 1;
  bool has_teams = false;
  int fewest_chains = 0;
  int instructions = 0;  // of its program
};

/// The most that a CPU runs by default.
[[nodiscard]] int usual_chains(const Workload& load, double ess);
/// Those that the options ask for, or else the usual ones.
[[nodiscard]] int chains_on_cpus(const Workload& load, const RunOptions& options);
/// How many go on from the explorers. Copies must first part from their parents, which only a long run repays.
[[nodiscard]] int chains_for_sampling(const Workload& load, double ess, double sweeps_per_draw);
/// How many chains look for further modes, once some are trapped.
[[nodiscard]] int scouts(const Workload& load);

/// The burn-in in which that many copies of each chain forget it, and the window that shows that they have.
struct Parting {
  std::int64_t rest = 0;
  std::int64_t window = 0;
};
[[nodiscard]] Parting parting(int copies, double sweeps_per_draw);

/// The draws per chain that are likely to reach the ESS.
[[nodiscard]] std::int64_t planned_draws(double ess, int chains, double sweeps_per_draw);
/// It falls short of the plan, which rests on few draws.
[[nodiscard]] std::int64_t first_look(std::int64_t planned);

/// How many sweeps without HMC to try before giving up. It counts work and not seconds, so that a run repeats.
[[nodiscard]] std::int64_t patience(double cost, bool has_ladder);
/// The cap on the draws per chain of a method that has no warm-up to judge its speed by.
[[nodiscard]] std::int64_t most_independent_draws(double cost, double ess, int chains);

/// What the draws so far show. Each ESS is the least of its kind.
struct Look {
  std::int64_t draws = 0;  // per chain
  double ess_bound = 0;    // of the monitors: the lower confidence bound
  double ess = 0;          // and their estimate
  double ess_of_all = kernels::kInfinity;
  double tail_ess = kernels::kInfinity;
  double rhat = 1;  // the largest
};

/// The draws per chain at which to look again, or none if these are enough.
[[nodiscard]] std::optional<std::int64_t> next_look(const Look& look, double ess);

/// The ESS that so many saved chains need together, for so many values to pass other tools' checks in all but one run
/// of a thousand.
[[nodiscard]] double ess_to_save(int chains, int values);

}  // namespace manychain::run
