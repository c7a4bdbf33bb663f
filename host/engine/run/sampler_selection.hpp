// The choice between a job's own updates and its HMC, by counted operations per effective draw.
#pragma once

#include <array>
#include <cstdint>

#include "host/engine/run/job.hpp"
#include "manychain/options.hpp"

namespace manychain::run {

class SamplerSelection {
 public:
  struct Contender {
    double work = 1;             // per sweep
    double sweeps_per_draw = 0;  // effective; 0 until it is measured
    std::int64_t sweeps = 0;
    bool passed = false;
  };

  struct State {
    bool uses_hmc = false;
    std::array<Contender, 2> contenders;
    double work = 0;
    double work_at_last_hmc = 0;
    bool has_retried_settled = false;
  };

  SamplerSelection(const Job& job, const RunOptions& options, State& state);

  [[nodiscard]] bool is_using_hmc() const { return state_.uses_hmc; }
  /// Those that the present contender has made.
  [[nodiscard]] std::int64_t sweeps() const { return current().sweeps; }
  /// All work so far, in sweeps without HMC.
  [[nodiscard]] double plain_sweeps() const { return state_.work / state_.contenders[0].work; }
  /// The present contender's work per sweep, in the same unit.
  [[nodiscard]] double relative_work() const { return current().work / state_.contenders[0].work; }
  /// The sweeps between the members' own updates, which stay to free chains from minor modes; 0 for never.
  [[nodiscard]] int period() const;

  /// Notes sweeps of the present contender, and the operations in each.
  void spend(std::int64_t sweeps, double work);
  /// Notes its latest window: its length, the least ESS per chain, and whether it passed the tests.
  void observe(std::int64_t sweeps, double ess, bool passed);

  /// A contender that was measured on chains far from the posterior gets another chance once they have moved on.
  void forget_stale_rival();
  /// Whether the other contender promises to reach `ess` more effective draws per chain sooner.
  [[nodiscard]] bool should_switch(double ess) const;
  void switch_over() { state_.uses_hmc = !state_.uses_hmc; }
  [[nodiscard]] bool has_tuned_hmc() const { return state_.contenders[1].sweeps > 0; }
  /// Whether the present contender's latest window passed.
  [[nodiscard]] bool has_settled() const { return current().passed; }

 private:
  [[nodiscard]] const Contender& current() const { return state_.contenders[state_.uses_hmc ? 1 : 0]; }
  [[nodiscard]] double work_to_reach(bool uses_hmc, double ess) const;

  const Job& job_;
  bool is_forced_;
  State& state_;
};

}  // namespace manychain::run
