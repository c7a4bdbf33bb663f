// All that the host remembers of a run between launches. With the chains and the recording, it makes a checkpoint.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "host/engine/diagnostics/verdict.hpp"
#include "host/engine/run/sampler_selection.hpp"

namespace manychain::run {

/// Raise it when WarmupState or the meaning of a part of it changes. Older checkpoints then warm up again.
constexpr int kWarmupStateRevision = 2;

/// An item of warm-up's agenda. The first four kinds advance the chains, and the others plan.
struct Step {
  enum class Kind { kRound, kSurvey, kWindow, kRest, kTuneUntil, kChoose, kSwitch, kCycle, kCheckCap, kConclude };

  Kind kind = Kind::kRound;
  std::int64_t sweeps = 0;  // its length; for kRest and kTuneUntil, the sweep that it ends at
  bool recentres = true;
};

struct WarmupState {
  std::deque<Step> agenda;  // the first is under way
  bool has_failed = false;
  bool has_diverged = false;       // in the latest window of HMC
  std::int64_t strayed_until = 0;  // the middle of the latest window that had a stray chain
  std::vector<double> settings;
  SamplerSelection::State sampler_selection;
  std::array<Stretch, 2> windows;  // the latest of each contender
};

/// The moments halfway to `goal` draws, which the test for drift needs.
struct Halfway {
  std::int64_t goal = 0;
  std::int64_t draws = 0;
  Moments moments;
};

struct SamplingState {
  std::int64_t goal = 0;  // the draws per chain at the next look; 0 until sampling begins
  Halfway halfway;        // of warm-up's windows too
  double ess = 0;         // that the goal was set for
  bool had_heavy_tail = false;

  /// For a run that begins to sample, or resumes with some `draws`.
  void set_first_goal(const RunOptions& options, std::int64_t planned_draws, std::int64_t draws) {
    // A run that is resumed with less ambition looks soon, but needs a second half for the test of drift.
    if (options.ess < std::exchange(ess, options.ess)) goal = std::min(goal, 2 * draws);
    if (goal == 0 || options.draws) goal = std::max(planned_draws, draws);
  }
};

struct State {
  WarmupState warmup;
  SamplingState sampling;
};

/// Where a run is saved, and perhaps was before.
class Checkpoint {
 public:
  virtual ~Checkpoint() = default;

  /// That of the saved run, if there is one to go on from.
  [[nodiscard]] virtual std::optional<backend::Shape> shape() const = 0;

  /// Whether the saved chains are those of this very program, so that `restore` can be called.
  [[nodiscard]] virtual bool fits_program() const = 0;
  virtual void restore(State& state, Ensemble& chains) = 0;

  /// Whether it holds the draws of another release's program. New chains must then warm up and make a few draws.
  /// Nothing is saved before `carry_draws_over` has put the saved ones in their place.
  [[nodiscard]] virtual bool has_draws_to_carry() const = 0;
  virtual void carry_draws_over(SamplingState& state, Ensemble& chains) = 0;

  /// Saves the run if that is due, or if this is the last chance.
  virtual void offer(const State& state, const Ensemble& chains, bool is_last) = 0;
};

}  // namespace manychain::run
