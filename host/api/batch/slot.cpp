#include "host/api/batch/slot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "host/engine/backend/digest.hpp"
#include "host/engine/run/shape.hpp"

namespace manychain::api::batch {
namespace {

/// A guess before there is a plan. Chains that change their number are there twice for a moment.
std::size_t bytes_for(const Problem& problem, const RunOptions& options) {
  constexpr std::size_t kUnmonitored = 4;
  constexpr std::size_t kMostWithAllKept = 128;
  constexpr std::size_t kRowsOfNode = 4;
  const std::size_t watched = problem.monitors.size() + problem.extras.predictions.size() +
                              problem.extras.likelihoods.size() + problem.extras.held_out.size() + kUnmonitored;
  const std::size_t rows = kRowsOfNode * problem.graph.size() + (2 + std::max(options.keep, 0)) * watched;
  const auto usual_chains =
      static_cast<int>(options.method == Method::kSmc ? std::clamp(4 * options.ess, 4e3, 1e7) : 64);
  return 2 * sizeof(double) *
         (std::min(watched, kMostWithAllKept) * run::kKeptPerQuantity + rows * options.chains.value_or(usual_chains));
}

}  // namespace

std::uint64_t seed_for(std::uint64_t seed, std::string_view data_digest) {
  const std::string mixed = backend::digest(fmt::format("{} {}", seed, data_digest));
  std::uint64_t bits = 0;
  std::from_chars(mixed.data(), mixed.data() + 16, bits, 16);
  return bits >> 11;
}

std::unique_ptr<Session> Slot::open(const Problem& problem, Keeping keeping) const {
  reserve(bytes_for(problem, options));
  RunOptions own = options;
  own.seed = seed_for(options.seed, problem.data_digest);
  keeping.devices = devices;
  return std::make_unique<Session>(problem, std::move(own), std::move(keeping));
}

}  // namespace manychain::api::batch
