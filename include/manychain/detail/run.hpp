// Where the templates in the user's program meet the compiled library. Nothing in `detail` is public API.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "manychain/summary.hpp"

namespace manychain::kernels {
struct Launch;
}

namespace manychain::detail {

/// A chain program that was compiled with the user's code.
struct Entry {
  const void* program = nullptr;  // the functors
  int lanes = 1;
  void (*on_cpu)(const kernels::Launch&, int first_chain, const void* program) = nullptr;
  const void* on_gpu = nullptr;  // a kernel of a Launch and the program; null unless nvcc compiled it
};

/// A double tells a value from a bound if they differ by this share of the bound, and by at least the smallest step.
constexpr double kEpsilon = 0x1p-52;
constexpr double kSmallestStep = 0x1p-1022;

enum class Algorithm {
  kMetropolis,
  kHastings,
  kGibbs,
  kHamiltonian,
  kMonteCarlo,
  kImportance,
  kRejection,
  kTempering,
  kSmc
};

constexpr bool is_tempered(Algorithm algorithm) {
  return algorithm == Algorithm::kTempering || algorithm == Algorithm::kSmc;
}

/// The coordinates whose covariance HMC learns whole. With more, it learns their variances.
constexpr int kMostDenseCoordinates = 32;

/// Gibbs sampling instead has a tally for each coordinate: its moves if it walks, or else its faulty draws.
enum HastingsTally { kAcceptedTally, kFaultyTally, kHastingsTallies };

/// A chain's rows are its point, its expectations, its log density or weight, its point on the real line, and any
/// vectors of HMC or rows of a rung.
struct Request {
  Algorithm algorithm = Algorithm::kMetropolis;
  Entry entry;
  int dimension = 0;
  int expectations = 0;
  std::vector<std::string> names;
  std::vector<std::pair<double, double>> bounds;
  std::vector<int> on_line;  // the coordinates that move on the real line; in Gibbs sampling, by Metropolis steps
  double log_bound = 0;
  /// The rows of a start, or none if that try is not possible. Independent draws need no start.
  std::function<std::vector<double>(int number, int attempt, std::uint64_t seed)> start;
};

[[nodiscard]] Summary run(const Request& request, const RunOptions& options);

struct Stored {
  std::vector<double> on_host;
  std::shared_ptr<void> on_gpu;
};

[[nodiscard]] std::shared_ptr<const Stored> store(std::span<const double> values, bool also_on_gpu);

}  // namespace manychain::detail
