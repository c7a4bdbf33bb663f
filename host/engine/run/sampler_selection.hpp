// The choice among candidate sweeps, by counted operations per effective draw.
#pragma once

#include <cstdint>
#include <vector>

#include "host/engine/run/candidates.hpp"

namespace manychain::run {

class SamplerSelection {
 public:
  struct Record {
    double work = 1;             // per sweep
    double sweeps_per_draw = 0;  // effective; 0 until it is measured
    std::int64_t sweeps = 0;
    double spent = 0;         // work, also before it was forgotten
    double spent_by_all = 0;  // when it last ran
    bool passed = false;
  };

  struct State {
    int chosen = 0;
    std::vector<Record> records;  // by candidate
    bool has_retried_settled = false;
  };

  SamplerSelection(std::vector<Candidate::Guess> guesses, State& state);

  [[nodiscard]] int chosen() const { return state_.chosen; }
  [[nodiscard]] const Record& record(int candidate) const { return state_.records[candidate]; }
  [[nodiscard]] const Record& current() const { return record(chosen()); }
  /// All work so far, in sweeps of the first candidate.
  [[nodiscard]] double plain_sweeps() const { return spent() / record(0).work; }
  /// The chosen one's work per sweep, in the same unit.
  [[nodiscard]] double relative_work() const { return current().work / record(0).work; }
  /// The sweeps between those of the first candidate, which stay to free chains from minor modes; 0 for never.
  [[nodiscard]] int period() const;

  /// Notes sweeps of the chosen one, and the operations in each.
  void spend(std::int64_t sweeps, double work);
  /// Notes its latest window: the sweeps per effective draw, and whether it passed the tests.
  void observe(double sweeps_per_draw, bool passed);
  /// The windows that passed were too short.
  void unsettle();
  /// For other chains. The first candidate goes on as if it had made at most so many sweeps, and the others are
  /// untried.
  void start_anew(std::int64_t most_sweeps);
  [[nodiscard]] bool has_settled_rival() const;
  /// Whether the chosen one has had no window yet, and its sweeps cost far more than was guessed.
  [[nodiscard]] bool has_overrun() const;

  /// A candidate that was measured on chains far from the posterior gets another chance once they have moved on.
  void forget_stale_rivals();
  /// The one that promises to reach `ess` more effective draws per chain soonest, within the budget for trials.
  [[nodiscard]] int best(double ess) const;
  [[nodiscard]] double work_to_reach(int candidate, double ess) const;
  void choose(int candidate) { state_.chosen = candidate; }

 private:
  [[nodiscard]] double spent() const;
  [[nodiscard]] bool is_in_budget(int candidate, int other, double ess) const;
  [[nodiscard]] bool is_on_trial(int candidate) const;
  [[nodiscard]] double work_of_trial(int candidate) const;
  void guess_work();

  std::vector<Candidate::Guess> guesses_;
  State& state_;
};

}  // namespace manychain::run
