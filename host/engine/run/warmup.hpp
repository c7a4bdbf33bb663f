// Tunes a job's updates, chooses among them, and runs until the chains have forgotten their starts.
#pragma once

#include <vector>

#include "host/engine/run/job.hpp"
#include "host/engine/run/pacer.hpp"
#include "host/engine/run/sampler_selection.hpp"

namespace manychain::run {

/// How many sweeps without HMC to try before giving up. It counts work and not seconds, so that a run repeats.
[[nodiscard]] std::int64_t patience(const Job& job);

constexpr double kFinalFalseAlarm = 1e-4;

/// It works through an agenda, and not through loops, so that a checkpoint can hold its place.
class Warmup {
 public:
  /// It plans from the start, unless the chains have advanced.
  Warmup(const Job& job, const RunOptions& options, Ensemble& chains, Pacer& pacer, WarmupState& state);

  /// Whether the chains have settled, or the options gave its length. The tuning is frozen afterwards.
  bool run();

  [[nodiscard]] const SamplerSelection& sampler_selection() const { return sampler_selection_; }
  /// The sweeps between the own updates of HMC's members.
  [[nodiscard]] int period(bool is_tuning = false) const;
  [[nodiscard]] std::int64_t draws_to_see_strays() const;
  /// The latest window of the updates that were chosen, which is empty if there was none.
  [[nodiscard]] const Stretch& latest_window() const {
    return state_.windows[sampler_selection_.is_using_hmc() ? 1 : 0];
  }
  /// On that window. Only a clear alarm counts, since a chance one would cost the run.
  [[nodiscard]] Verdict final_verdict() const;

 private:
  using Steps = std::vector<Step>;

  [[nodiscard]] Steps first_steps() const;
  /// Returns the steps that are to come next.
  [[nodiscard]] Steps take(const Step& step);
  [[nodiscard]] Steps next_cycle() const;
  [[nodiscard]] Steps tune_until(std::int64_t end) const;
  [[nodiscard]] Steps choose();
  [[nodiscard]] bool is_hopeless() const;
  [[nodiscard]] Steps check_cap();

  void tuning_round(const Step& step);
  void window(std::int64_t sweeps);
  void rest_until(std::int64_t end);

  [[nodiscard]] int long_period() const;
  void send_settings(bool is_tuning, bool surveys);
  void tune_on_latest(bool recentres, bool surveyed);

  const Job& job_;
  const RunOptions& options_;
  Ensemble& chains_;
  Pacer& pacer_;
  WarmupState& state_;
  SamplerSelection sampler_selection_;
  double ess_;  // that sampling is to reach
};

}  // namespace manychain::run
