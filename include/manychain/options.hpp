#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace manychain {

namespace detail {
class Ranks;
}

enum class Backend { kAuto, kCuda, kCpu };

/// How the CPU runs a BUGS model. kAuto interprets it at once, and compiles it meanwhile if the run is long.
enum class Execution { kAuto, kInterpret, kCompile };

/// Which update continuous and unbounded discrete nodes get. Forcing one is meant for comparisons.
enum class Sampler { kAuto, kMetropolis, kSlice, kHamiltonian };

/// The order of updates. A random scan visits every node once per sweep, in a fresh order.
enum class Scan { kFixed, kRandom };

/// How `Model::run` samples. Importance and rejection sampling propose from the model's prior. Parallel tempering and
/// sequential Monte Carlo are for several modes, and kMcmc turns to the first if it finds some.
enum class Method { kMcmc, kImportance, kRejection, kTempering, kSmc };

[[nodiscard]] constexpr bool weighs_draws(Method method) {
  return method == Method::kImportance || method == Method::kRejection;
}

struct Progress {
  bool warming_up = true;
  std::int64_t sweeps = 0;  ///< Per chain, since the start of the run.
  double fraction = 0;      ///< Of the current stretch of sweeps. Another may follow it.
  /// At the present pace, once a window has shown how fast the chains mix. In warm-up it may well be more.
  std::optional<double> seconds_left = {};
  std::int64_t fits = 0;  ///< Those of a batch, of which `fraction` have ended. A single run has 0.
};

/// One line with a bar and the time to go.
[[nodiscard]] std::string to_string(const Progress& progress);

/// What is left unset is chosen automatically. Later releases may add members, so set them by name.
struct RunOptions {
  Backend backend = Backend::kAuto;
  Method method = Method::kMcmc;
  Sampler sampler = Sampler::kAuto;
  Scan scan = Scan::kFixed;
  std::uint64_t seed = 1;
  double ess = 4000;                       ///< Sampling stops when every monitored mean has this effective sample size.
  std::optional<std::int64_t> draws = {};  ///< Kept draws per chain, in place of `ess`.
  std::optional<std::int64_t> warmup = {};  ///< Discarded sweeps per chain.
  std::optional<int> chains = {};
  std::optional<int> threads = {};         ///< For the CPU back end. The result does not depend on it.
  Execution execution = Execution::kAuto;  ///< Likewise.
  /// To get draws back in `Parameter::draws`: the most per chain. Longer chains are thinned evenly.
  int keep = 0;
  bool sum_out = true;    ///< Whether the hidden states of a BUGS model may be summed out.
  bool evidence = false;  ///< For `Summary::log_evidence`.
  /// For callers that count the sweeps themselves. A trajectory may then cost no more than updating each node by
  /// itself, and other monitors never send the chains back to their starts.
  bool is_scripted = false;
  /// Probabilities such as 0.05, for `Parameter::chosen_quantiles`. Tables then show these in place of the usual five.
  std::vector<double> quantiles = {};

  /// Called several times a second. Returning false ends the run with the draws so far.
  std::function<bool(const Progress&)> on_progress = nullptr;
  /// Receives notes and warnings, such as the choice of back end, each as a line to print.
  std::function<void(const std::string&)> on_message = nullptr;

  detail::Ranks* ranks = nullptr;  ///< Not for users: how manychain-mpi reaches its other processes.
};

}  // namespace manychain
