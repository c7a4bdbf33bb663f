// All that the host remembers of a run between launches. With the chains and the recording, it makes a checkpoint.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "host/engine/diagnostics/verdict.hpp"
#include "host/engine/run/modes.hpp"
#include "host/engine/run/sampler_selection.hpp"

namespace manychain::run {

/// Raise it when WarmupState, the meaning of a part of it or a rung's rows change. Older checkpoints then warm up
/// again.
constexpr int kWarmupStateRevision = 8;

/// An item of warm-up's agenda. Checkpoints store its kind by number, so a new one comes last.
struct Step {
  enum class Kind {
    // These advance the chains.
    kRound,   // of tuning
    kSurvey,  // a round in which another candidate watches the chains too
    kWindow,  // with frozen tuning, whose draws are judged
    kRest,    // plain burn-in
    kRoam,    // scouts find their own modes
    // These plan, or change the chains.
    kTuneUntil,
    kChoose,  // a candidate
    kSwitch,  // to that
    kCycle,   // plans some rounds and a window
    kCheckCap,
    kConclude,
    kResize,
    kScout,
    kFitScouts,
    kMoveToGpu,  // as kResize
    kTemper,     // its number is 1 if jumps have failed
  };

  Kind kind = Kind::kRound;
  std::int64_t sweeps = 0;  // its length; for kRest and kTuneUntil, the sweep that it ends at
  bool may_change_coordinates = true;
  int number = 0;  // the candidate of kSurvey and kSwitch, the chains of kResize, or the finders of kFitScouts
};

struct WarmupState {
  enum class Stage {
    kExploring,  // the number of chains may still change
    kScouting,   // and more have joined the explorers
    kParting,    // copies of the explorers are to forget them
    kFinal,
  };

  static constexpr int kNoLadderTried = 0;
  static constexpr int kLadderTriedBesideJumps = 1;  // another is tried if those fail
  static constexpr int kNoLadderLeftToTry = 2;

  std::deque<Step> agenda;  // the first is under way
  Stage stage = Stage::kFinal;
  backend::Shape home;  // to go back to, if the final chains have made way for explorers or scouts
  int scouting_rounds = 0;
  std::vector<std::string> trapped_in;  // the values that showed it first
  bool belongs_on_gpu = false;          // once the chains have been there
  int rungs = 1;                        // of each chain
  int ladder_trials = kNoLadderTried;
  bool has_failed = false;
  bool has_warned = false;
  bool has_diverged = false;       // in the latest window of HMC
  std::int64_t strayed_until = 0;  // the middle of the latest window that had a stray chain
  std::int64_t agreed_at = 0;      // the end of the latest window that passed
  std::int64_t longest_stray = 0;  // the most sweeps for which a chain can have been astray
  std::int64_t least_draws = 0;    // that sampling must make, after it was given up once
  std::vector<double> settings;
  SamplerSelection::State sampler_selection;
  std::vector<Stretch> windows;  // the latest of each candidate
  ModesState modes;
};

/// The moments after some of the draws on the way to `goal`, which the test for drift needs.
struct Halfway {
  std::int64_t goal = 0;
  std::int64_t draws = 0;
  Moments moments;
};

struct SamplingState {
  std::int64_t goal = 0;  // the draws per chain at the next look; 0 until sampling begins
  Halfway halfway;        // of warm-up's windows too
  Halfway later;          // which takes its place when the goal has grown
  double ess = 0;         // that the goal was set for
  bool had_heavy_tail = false;
  bool keeps_draws = false;  // some were enough once, or are of another program, so they never count as warm-up

  /// For a run that begins to sample, or resumes with some `draws`.
  void set_first_goal(const RunOptions& options, std::int64_t planned_draws, std::int64_t draws) {
    // A run that is resumed with less ambition looks soon, but needs a second half for the test of drift.
    if (options.ess < std::exchange(ess, options.ess)) goal = std::min(goal, 2 * draws);
    if (goal == 0 || options.draws) goal = std::max(planned_draws, draws);
  }
};

struct State {
  int asked_chains = 0;        // or 0 for the default
  bool is_in_stretch = false;  // whether the chains' draws are those of the step or the sampling that is under way
  WarmupState warmup;
  SamplingState sampling;

  /// For chains that go on with other monitors. A warm-up that is under way repeats its latest step.
  [[nodiscard]] State without_monitors() const {
    State rest{asked_chains, false, warmup, {}};
    std::ranges::fill(rest.warmup.windows, Stretch{});
    return rest;
  }
};

/// Chains that go on in another program.
struct Handover {
  backend::Shape shape;
  std::int64_t sweeps = 0;
  std::vector<std::vector<double>> values = {};  // the rows of each, or none for fresh starts
  bool are_final = true;                         // or else explorers, whose number may still change
  std::optional<bool> is_on_gpu = {};
  std::unique_ptr<State> state = {};  // if the program tunes alike
};

/// Where a run is saved, and perhaps was before.
class Checkpoint {
 public:
  virtual ~Checkpoint() = default;

  /// That of the saved chains, if they are of this very program, so that `restore` can be called.
  [[nodiscard]] virtual std::optional<backend::Shape> shape() const = 0;
  /// Whether those chains have been on a GPU.
  [[nodiscard]] virtual bool was_on_gpu() const = 0;
  /// That each of them has.
  [[nodiscard]] virtual int rungs() const = 0;
  virtual void restore(State& state, Ensemble& chains) = 0;

  /// Whether it holds the draws of another release's program. The chains must then warm up again and make some draws.
  /// Nothing is saved before `carry_draws_over` has put the saved ones in their place.
  [[nodiscard]] virtual std::int64_t draws_to_carry() const = 0;
  virtual void carry_draws_over(SamplingState& state, Ensemble& chains) = 0;
  /// They are not of the same posterior in these monitors. The file is kept, under another name.
  virtual void reject_carried_draws(const std::vector<std::string>& names) = 0;

  [[nodiscard]] virtual bool is_due() = 0;
  virtual void save(const State& state, const Ensemble& chains, bool is_last) = 0;
};

}  // namespace manychain::run
