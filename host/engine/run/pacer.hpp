#pragma once

#include <cstdint>

#include "host/engine/run/recorder.hpp"
#include "host/engine/run/state.hpp"

namespace manychain::run {

constexpr const char* kProblemOfInterruption = "The run was interrupted, and these figures are from the draws so far.";

/// Advances chains in launches that are short enough for progress to show and for a stop to be prompt. Their lengths
/// follow the clock, but have no effect on the draws. The recorder and the checkpoint, if any, see the end of each.
class Pacer {
 public:
  Pacer(const Job& job, const RunOptions& options, Ensemble& chains, State& state, Recorder* recorder,
        Checkpoint* checkpoint);

  /// Whether the user has asked to stop. Until `go_on`, nothing advances or forgets, so the latest draws stay.
  [[nodiscard]] bool is_stopped() const { return stopped_; }
  void go_on() { stopped_ = false; }

  /// Forgets the draws so far, unless that stretch is under way.
  void enter_stretch(bool warming_up, bool with_log_density);
  void leave_stretch() { state_.is_in_stretch = false; }
  /// For the progress: the sweeps that are likely to follow this stretch, if that is known.
  void expect(std::optional<double> sweeps) { expected_ = sweeps; }

  /// Until each chain has that many draws in this stretch.
  void advance_to(std::int64_t draws);
  /// The same on the way to `goal`, with a look at the moments halfway to that.
  void observe_to(std::int64_t draws, std::int64_t goal);
  void observe_to(std::int64_t goal) { observe_to(goal, goal); }
  /// The draws so far. Throws InputError if the job has tallied a fault.
  [[nodiscard]] Stretch stretch() const;
  /// As `advance_to`, for the saved chains when they go on alone.
  void advance_sequel(Ensemble& saved, std::int64_t draws);
  /// Likewise for other chains, which the recorder does not see.
  void advance_aside(Ensemble& chains, std::int64_t draws) { advance(chains, draws, draws, nullptr); }

 private:
  void advance(Ensemble& chains, std::int64_t draws, std::int64_t goal, Recorder* recorder);
  void note_halfway(std::int64_t goal);
  [[nodiscard]] std::int64_t sweeps_ahead(std::int64_t in_stretch) const;
  [[nodiscard]] std::optional<double> seconds_left(std::int64_t in_stretch) const;

  const Job& job_;
  const RunOptions& options_;
  Ensemble& chains_;
  State& state_;
  Recorder* recorder_;
  Checkpoint* checkpoint_;
  std::int64_t sweeps_per_launch_ = 1;
  std::int64_t paced_rows_ = 0;  // of all chains
  double recent_seconds_ = 0;    // these two fade
  double recent_sweeps_ = 0;
  std::optional<double> expected_;
  bool warming_up_ = true;
  bool with_log_density_ = false;
  bool stopped_ = false;
};

}  // namespace manychain::run
