// Tunes a job's updates, chooses among them, and runs until the chains have forgotten their starts.
#pragma once

#include <vector>

#include "host/engine/run/candidates.hpp"
#include "host/engine/run/devices.hpp"
#include "host/engine/run/pacer.hpp"
#include "host/engine/run/policy.hpp"
#include "host/engine/tempering/ladder.hpp"

namespace manychain::run {

/// It works through an agenda, and not through loops, so that a checkpoint can hold its place.
class Warmup {
 public:
  /// It replaces the job if it adds a ladder.
  Warmup(Job& job, const RunOptions& options, const Devices& devices, Ensemble& chains, Pacer& pacer, State& state);

  /// Plans from the start. Chains that `are_final` keep their number.
  void plan(bool are_final);
  /// Whether the chains have settled, or the options gave its length. The tuning is frozen afterwards.
  bool run();
  /// Plans to go on, since the draws after it were not to be trusted. The next must be `growth` times as many.
  void reopen(const Stretch& stretch, int growth);
  /// Plans to go on if the draws after it mix so slowly that another candidate could start afresh and still end sooner.
  [[nodiscard]] bool reselects(const Stretch& stretch, const Verdict& verdict, std::int64_t sweeps_left);

  [[nodiscard]] bool has_trajectories() const { return chosen().has_trajectories(); }
  [[nodiscard]] const SamplerSelection& sampler_selection() const { return sampler_selection_; }
  /// The sweeps between the own updates of the nodes that trajectories move, or 0 for never.
  [[nodiscard]] int period(bool is_tuning = false) const;
  /// What sampling needs to see chains return to where some have been: to a stray's place, and to a mode.
  [[nodiscard]] std::int64_t draws_to_see_strays() const;
  [[nodiscard]] std::int64_t draws_to_see_modes() const;
  [[nodiscard]] bool may_have_missed_modes() const;
  /// Of a ladder, unless the draws so far have enough.
  [[nodiscard]] std::int64_t draws_for_round_trips() const;
  /// Adds the ladder and the modes, by the draws so far.
  void describe_modes(Summary& summary) const;
  /// For chains beside these, on the same device.
  [[nodiscard]] RunContext context() const;
  /// On the latest window of the chosen sweep, if there was one. Only a clear alarm counts, since a chance one would
  /// cost the run.
  [[nodiscard]] Verdict final_verdict() const;
  /// Whether its length was given, and the chains were still stuck apart at its end.
  [[nodiscard]] bool has_ended_stuck() const;

 private:
  using Steps = std::vector<Step>;
  using Stage = WarmupState::Stage;
  static constexpr std::int64_t kSurveyedWindow = 128;  // the shortest that modes are fitted to
  static constexpr std::int64_t kLongWindow = 1024;
  static constexpr Step kFirstRound{Step::Kind::kRound, 4};

  [[nodiscard]] const Candidate& chosen() const { return *candidates_[sampler_selection_.chosen()]; }
  [[nodiscard]] const Stretch& latest_window() const { return state_.windows[sampler_selection_.chosen()]; }
  [[nodiscard]] std::int64_t most_plain_sweeps() const { return patience(job_.cost, job_.rungs > 1); }
  [[nodiscard]] double wanted_ess() const;
  [[nodiscard]] double ess_per_chain() const;
  [[nodiscard]] int final_chains() const;
  [[nodiscard]] WindowTest window_test(int chains) const;

  // In warmup_plan.cpp. Each returns the steps that are to come next.
  [[nodiscard]] Steps first_steps() const;
  [[nodiscard]] Steps tuning_rounds(int chains) const;
  [[nodiscard]] Steps next_cycle() const;
  [[nodiscard]] Steps tune_until(std::int64_t end) const;
  [[nodiscard]] Steps choose();
  [[nodiscard]] Steps check_cap();
  [[nodiscard]] Steps conclude();
  [[nodiscard]] Steps burn_in_copies(int chains) const;
  [[nodiscard]] bool is_hopeless() const;
  void warn_if_slow();

  [[nodiscard]] Steps take(const Step& step);
  [[nodiscard]] Steps tuning_round(const Step& step);
  [[nodiscard]] Steps window(std::int64_t sweeps);
  void observe(const Stretch& stretch, const Verdict& verdict, bool passed);

  // In warmup_chains.cpp.
  [[nodiscard]] Steps free_chains(const Verdict& verdict, std::int64_t sweeps);
  void explore_if_few();
  void restore_order(const Step& done);
  [[nodiscard]] Steps send_scouts();
  [[nodiscard]] std::vector<std::vector<double>> fresh_starts(int count) const;
  void start_anew(std::vector<std::vector<double>> starts, Stage stage);
  void resize(int count);
  /// With the chains that the run began by asking for.
  [[nodiscard]] RunOptions asked_options() const;
  [[nodiscard]] backend::Shape shape_on_gpu(const backend::Card& card) const;
  /// How many chains are to go on from the explorers on a GPU, if that pays.
  [[nodiscard]] std::optional<int> chains_for_gpu() const;
  void move_to_gpu();
  void reshape(backend::Shape shape, std::vector<std::vector<double>> starts);

  // In warmup_ladder.cpp.
  [[nodiscard]] bool ladder_ends_in_prior() const;
  [[nodiscard]] bool wants_ladder(bool have_jumps_failed) const;
  [[nodiscard]] Steps add_ladder(bool have_jumps_failed);
  void move_onto_ladder(Job tempered, Ladder ladder);

  [[nodiscard]] bool needs_frequent_jumps() const;
  [[nodiscard]] int jump_period(bool is_tuning) const;
  /// `step` is none for sampling.
  void send_settings(const Step* step);
  void tune_on_latest(const Step& step);

  Job& job_;
  const RunOptions& options_;
  const Devices& devices_;
  Ensemble& chains_;
  Pacer& pacer_;
  WarmupState& state_;
  const int& asked_chains_;
  Candidates candidates_;
  SamplerSelection sampler_selection_;
  std::optional<Modes> modes_;
};

}  // namespace manychain::run
