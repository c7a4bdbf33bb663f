#pragma once

#include <cstdint>

#include "host/engine/run/recorder.hpp"
#include "host/engine/run/state.hpp"

namespace manychain::run {

/// Advances chains in launches that are short enough for progress to show and for a stop to be prompt. Their lengths
/// follow the clock, but have no effect on the draws. The recorder and the checkpoint, if any, see the end of each.
class Pacer {
 public:
  /// If the chains have draws already, they were restored in the midst of the first stretch that is entered.
  Pacer(const Job& job, const RunOptions& options, Ensemble& chains, State& state, Recorder* recorder,
        Checkpoint* checkpoint);

  /// Whether the user has asked to stop. After that nothing advances or forgets, so the latest draws stay.
  [[nodiscard]] bool is_stopped() const { return stopped_; }

  void enter_stretch(bool warming_up, bool with_log_density);
  /// Enters the stretch of draws that count, with those of the checkpoint in it. Sets the goal for the first look.
  void enter_sampling(std::int64_t planned_draws);
  /// Until each chain has that many draws in this stretch.
  void advance_to(std::int64_t draws);
  /// The same, with a look at the moments halfway. Throws InputError if the job has tallied a fault.
  [[nodiscard]] Stretch observe_to(std::int64_t draws);
  /// Must come before anything reorders the kept draws.
  void finish();

 private:
  void advance(std::int64_t draws, std::int64_t goal);
  [[nodiscard]] std::int64_t sweeps_ahead(std::int64_t goal) const;
  [[nodiscard]] Moments judged_moments() const;
  void raise_faults() const;

  const Job& job_;
  const RunOptions& options_;
  Ensemble& chains_;
  State& state_;
  Recorder* recorder_;
  Checkpoint* checkpoint_;
  bool resumes_;
  std::int64_t sweeps_per_launch_ = 1;
  bool warming_up_ = true;
  bool with_log_density_ = false;
  bool stopped_ = false;
};

}  // namespace manychain::run
