// The sweeps that a job can make, among which warm-up selects. Each keeps its tuning in its own part of the settings.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "host/engine/run/job.hpp"

namespace manychain::run {

/// Fewer chains need longer rounds to tally as much.
constexpr int kChainsForShortRounds = 64;

/// Tuning rounds of one length.
struct Rounds {
  int count = 0;
  std::int64_t sweeps = 0;
  bool may_change_coordinates = true;
};

/// What the coming stretch is for.
struct Purpose {
  bool is_chosen = false;  // whether this candidate makes the sweeps
  bool is_tuned = false;   // whether it is to tally what its tuning needs
  bool is_round = false;   // of tuning, and not frozen
  std::int64_t sweeps_made = 0;
  int period = 0;            // the sweeps between the nodes' own updates, or 0 for never
  bool has_plateau = false;  // whether a chain has strayed long after its start, as onto a flat stretch
};

/// The stretch that has just been made.
struct Tallied {
  std::span<const double> tallies;
  double draws = 0;  // in all chains
  bool may_change_coordinates = false;
  bool has_own_updates = false;
};

class Candidate {
 public:
  /// What selection assumes until it has measured.
  struct Guess {
    double work = 1;  // of a sweep, against one of the first candidate
    double sweeps_per_draw = 1;
    int surveys = 0;    // the rounds in which it must first watch the chains
    bool ages = false;  // whether its tuning is worth making afresh once the chains have moved on
    bool is_forced = false;
    bool is_trusted = false;  // to be needed, where the first candidate fails a window
  };

  virtual ~Candidate() = default;

  [[nodiscard]] virtual Guess guess() const = 0;
  /// Whether it makes trajectories, and runs the own updates of the nodes that those move only now and then.
  [[nodiscard]] virtual bool has_trajectories() const = 0;
  /// The tuning before its next window.
  [[nodiscard]] virtual std::vector<Rounds> rounds(std::int64_t sweeps_made, int chains) const = 0;

  /// Before its first sweep.
  virtual void begin(std::span<double> settings) const = 0;
  virtual void configure(const Purpose& purpose, std::span<double> settings) const = 0;

  /// Returns whether it has changed so much that the stretch says nothing of its speed.
  virtual bool retune(const Tallied& stretch, std::span<double> settings) const = 0;
};

using Candidates = std::vector<std::unique_ptr<const Candidate>>;

/// A run begins with the first. They refer to the job.
[[nodiscard]] Candidates candidates_of(const Job& job, const RunOptions& options);

}  // namespace manychain::run
