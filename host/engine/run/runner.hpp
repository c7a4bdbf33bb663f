// A job's chains with their tuning, from their starts to a summary. Every front end runs on it.
#pragma once

#include "host/engine/run/recorder.hpp"
#include "host/engine/run/warmup.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// It refers to its arguments. A call that `on_progress` stops can be made again, and goes on as if it never had.
class Runner {
 public:
  /// The chains are those that are handed over, or else those of the checkpoint, or else start afresh.
  Runner(const Job& job, const RunOptions& options, const Devices& devices, Recorder* recorder = nullptr,
         Checkpoint* checkpoint = nullptr, std::optional<Handover> handover = {});
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() = default;

  /// Whether sampling may follow. It does nothing once it is over.
  bool warm_up();
  /// Warms up, and makes `count` times `thin` more draws, with a call of `take` after every `thin`. Returns whether it
  /// was not stopped.
  bool advance(std::int64_t count, std::int64_t thin, const std::function<void()>& take = nullptr);
  /// Warms up, and samples until the options are met. It always ends: at its cap the summary says why.
  void sample();
  /// Of the draws so far, or of the latest sweeps of a warm-up that has not settled.
  [[nodiscard]] Summary summarise_all();
  /// Samples and summarises, with all further sweeps that the saved draws and the figures need.
  [[nodiscard]] Summary finish();

  /// Later draws begin a new stretch.
  void forget_draws();
  /// Gives each chain its value rows, and forgets the draws.
  void set_values(std::vector<std::vector<double>> values);
  /// Must come before the state is saved or changed between calls.
  void bring_up_to_date();

  [[nodiscard]] const Ensemble& chains() const { return chains_; }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] bool is_sampling() const { return state_.sampling.goal > 0; }
  [[nodiscard]] std::int64_t draws() const { return is_sampling() && !has_spent_draws_ ? chains_.draws() : 0; }
  /// Those before the draws, also once the last figures have taken their place.
  [[nodiscard]] std::int64_t warmup_sweeps() const {
    return has_spent_draws_ ? warmup_of_spent_draws_ : chains_.sweeps() - chains_.draws();
  }
  [[nodiscard]] bool has_ended_warmup_stuck() const { return warmup_.has_ended_stuck(); }
  [[nodiscard]] bool is_stopped() const { return pacer_.is_stopped(); }

 private:
  struct Opening;
  Runner(const Job& job, const RunOptions& options, Recorder* recorder, Checkpoint* checkpoint, Opening opening);
  [[nodiscard]] static Opening open(const Job& plain, const RunOptions& options, const Devices& devices,
                                    const Checkpoint* checkpoint, std::optional<Handover> handover);

  /// Returns whether it was not stopped on the way.
  [[nodiscard]] bool enter_sampling(std::int64_t first_goal);
  void carry_draws_over();

  // In runner_sampling.cpp.
  [[nodiscard]] std::int64_t planned() const;
  [[nodiscard]] std::int64_t usual_cap() const;
  /// Returns whether warm-up must go on instead.
  [[nodiscard]] bool sample_until_enough();
  [[nodiscard]] bool reopens_warmup(const Stretch& stretch, bool has_lost_chain);
  [[nodiscard]] std::optional<std::int64_t> next_goal(bool awaits_stray) const;
  [[nodiscard]] std::string describe_cap() const;

  // In runner_finish.cpp.
  [[nodiscard]] Summary finish_by_smc();
  void go_on_with_saved_chains(Summary& summary);
  void advance_saved_chains(std::int64_t draws);

  // In runner_summary.cpp.
  [[nodiscard]] Summary summarise();
  void judge();
  void describe(Summary& summary) const;
  [[nodiscard]] std::vector<std::string> never_moved() const;
  [[nodiscard]] std::vector<std::string> problems(const std::vector<std::string>& failures) const;

  const Job& plain_job_;
  Job job_;  // the same, or with a ladder
  const RunOptions& options_;
  Devices devices_;
  Recorder* recorder_;
  Checkpoint* checkpoint_;
  Seconds seconds_;
  Ensemble chains_;
  State state_;
  Pacer pacer_;
  Warmup warmup_;
  Verdict verdict_;               // on the latest stretch
  std::int64_t judged_at_ = -1;   // the sweep of that verdict
  bool has_spent_draws_ = false;  // whether the last figures took further sweeps, in place of the draws
  std::int64_t warmup_of_spent_draws_ = 0;
  std::string cap_;  // which limit sampling met, if any
};

/// A whole run.
[[nodiscard]] inline Summary drive(const Job& job, const RunOptions& options, const Devices& devices,
                                   Recorder* recorder = nullptr) {
  return Runner(job, options, devices, recorder).finish();
}

}  // namespace manychain::run
