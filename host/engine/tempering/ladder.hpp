// The ladder of parallel tempering: its powers, the tuning of each rung, and how well states cross it.
#pragma once

#include <optional>

#include "host/engine/tempering/side_chains.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// A mode that holds 5% of the mass then stays unseen in about one run of 25.
constexpr double kFewestRoundTrips = 64;

constexpr const char* kProblemOfFewRoundTrips =
    "Too few states have crossed the ladder, so a mode may have been missed.";

struct Ladder {
  int rungs = 0;
  bool ends_in_prior = false;               // whether the hottest rung draws from it
  std::vector<double> settings;             // of all rungs
  std::vector<std::vector<double>> values;  // the rows of some chains
  ModesState modes;                         // that the particles have found
};

/// The job, which is on the path from the prior and has one rung, with so many.
[[nodiscard]] Job with_rungs(Job job, int rungs);

/// A few particles show the way from the prior, and rounds of doubling length then move the rungs until all pairs
/// refuse swaps equally often. There is none if the run is stopped or the way is too long, or if few states cross it in
/// `sweeps_for_trips`, unless that is 0.
[[nodiscard]] std::optional<Ladder> tune_ladder(const Job& job, const RunContext& context,
                                                std::int64_t sweeps_for_trips);

/// Of the draws so far.
[[nodiscard]] Tempering describe_ladder(const Job& job, const Ensemble& chains, std::span<const double> settings);

}  // namespace manychain::run
