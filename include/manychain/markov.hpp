// Markov chains on finitely many states: simulated visit frequencies beside the exact answers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "manychain/options.hpp"
#include "manychain/summary.hpp"

namespace manychain {

/// What `MarkovChain::run` takes beyond `RunOptions`. Later releases may add members, so set them by name.
struct MarkovOptions {
  /// The name of the state that every chain starts in. Without one, the exact figures are from the first state, and
  /// the simulated chains start all over, unless that would change their long-run frequencies.
  std::optional<std::string> start = std::nullopt;
  int steps = 50;  ///< The last step in `MarkovSummary::distances`, from 0 to 10,000.
};

/// How often one state is visited, by simulation and exactly.
struct MarkovState {
  std::string name;
  double frequency = 0;   ///< The simulated share of steps spent here, over all chains and after warm-up.
  double mcse = 0;        ///< The Monte Carlo standard error of `frequency`, or NaN with the cause in `notes`.
  double stationary = 0;  ///< Exact. It is NaN if the chain has several stationary distributions.
  double limit = 0;       ///< The exact long-run frequency from the start. It equals `stationary` where that is unique.
};

/// States that all lead to each other, and to no other state.
struct ClosedClass {
  std::vector<int> states;  ///< Places in `MarkovSummary::states`, ascending.
  int period = 1;
};

/// What `MarkovChain::run` returns.
struct MarkovSummary {
  std::vector<MarkovState> states;  ///< In the order of the matrix's rows.

  bool reducible = false;  ///< Some state cannot be reached from some other.
  int period = 1;          ///< The largest of the closed classes. Above 1 the chain is periodic.
  /// The stationary distribution is unique if there is just one.
  std::vector<ClosedClass> closed_classes;

  std::string start;  ///< The name of the state that the exact figures are from.
  /// The exact total-variation distance to the states' `limit` after 0, 1, 2, ... steps from `start`.
  std::vector<double> distances;

  /// False if the frequencies cannot be trusted, or depend on a start that the caller did not choose.
  bool converged = false;
  std::vector<std::string> problems;  ///< Why the run has not converged, and what to try.
  Backend backend = Backend::kCpu;
  int chains = 0;
  std::int64_t warmup = 0;  ///< Steps per chain.
  std::int64_t draws = 0;   ///< Steps per chain.
  std::uint64_t seed = 0;
  Seconds seconds;
  std::vector<std::string> notes = {};  ///< Which figures are withheld, and why.
};

/// A transition matrix of up to 2,000 states, in which row i holds the probabilities of moving from state i. It never
/// changes, and copies are cheap. Every function throws InputError for a fault in the matrix or the options, and `run`
/// throws MachineError for a fault of the machine.
class MarkovChain {
 public:
  /// Without `names`, the states are "1", "2", ...
  [[nodiscard]] static MarkovChain from_rows(const std::vector<std::vector<double>>& rows,
                                             const std::vector<std::string>& names = {});

  /// From a CSV or TSV file, with or without a header and row names.
  [[nodiscard]] static MarkovChain load(const std::filesystem::path& path);

  /// Remarks on the matrix, such as rounded rows that were rescaled, each as text to print.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// A run that does not converge still returns; check `MarkovSummary::converged`. The options `method`, `sampler`,
  /// `scan`, `evidence` and `keep` play no part.
  [[nodiscard]] MarkovSummary run(const RunOptions& options = {}, const MarkovOptions& markov = {}) const;

 private:
  struct Loaded;
  explicit MarkovChain(std::shared_ptr<const Loaded> loaded);

  std::shared_ptr<const Loaded> loaded_;
};

/// A table for people. Its layout may change between releases.
[[nodiscard]] std::string to_table(const MarkovSummary& summary);

/// One JSON object, with `null` for undefined figures. Its keys stay.
[[nodiscard]] std::string to_json(const MarkovSummary& summary);

}  // namespace manychain
