// Chains beside a run's own, which tune a ladder or carry particles.
#pragma once

#include "host/engine/run/devices.hpp"
#include "host/engine/run/pacer.hpp"

namespace manychain::run {

constexpr const char* kNoteOnMarkovStart =
    "The prior could not be drawn from where the data allow it, so tempering has begun from the usual starts. It "
    "cannot have found a region that impossible values cut off from those.";

/// What they share with the run.
struct RunContext {
  const RunOptions& options;
  Devices::Pointer device;
  Pacer& pacer;
};

/// They live on rank 0 alone, and no checkpoint holds them. They start afresh when a run resumes, with the same draws.
class SideChains {
 public:
  /// It sets their random numbers apart from those of other chains.
  enum class Use { kLadder = 1, kMetric, kEvidenceFromFitted, kEvidenceFromPrior, kSmc };

  SideChains(const Job& job, const RunContext& context, Use use);

  /// The job must be of the same program. The chains fall into equal groups, and into as many runs as there are starts.
  void reshape(const Job& job, int count, int groups, std::vector<std::vector<double>> starts);
  /// Begins a stretch, and returns its mean tallies. It is cut short if the run is stopped.
  [[nodiscard]] std::vector<double> advance(std::span<const double> settings, std::int64_t sweeps);
  /// Goes on with the stretch, until it has that many draws.
  void advance_to(std::int64_t draws) { context_.pacer.advance_aside(chains_, draws); }

  [[nodiscard]] bool is_stopped() const { return context_.pacer.is_stopped(); }
  [[nodiscard]] Ensemble& chains() { return chains_; }
  [[nodiscard]] const Ensemble& chains() const { return chains_; }
  [[nodiscard]] std::uint64_t seed() const { return seed_; }

 private:
  RunContext context_;
  std::uint64_t seed_;
  Ensemble chains_;
};

}  // namespace manychain::run
