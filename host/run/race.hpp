// The choice between a job's own updates and its flow, by counted operations per effective draw.
#pragma once

#include <array>
#include <cstdint>

#include "host/run/job.hpp"
#include "manychain/options.hpp"

namespace manychain::run {

class Race {
 public:
  Race(const Job& job, const RunOptions& options);

  [[nodiscard]] bool is_flowing() const { return flowing_; }
  /// Those that the present contender has made.
  [[nodiscard]] std::int64_t sweeps() const { return current().sweeps; }
  /// All work so far, in sweeps without the flow.
  [[nodiscard]] double plain_sweeps() const { return work_ / contenders_[0].work; }
  /// The present contender's work per sweep, in the same unit.
  [[nodiscard]] double relative_work() const { return current().work / contenders_[0].work; }
  /// The sweeps between the members' own updates, which stay to free chains from minor modes; 0 for never.
  [[nodiscard]] int period() const;

  /// Notes sweeps of the present contender, and the operations in each.
  void spend(std::int64_t sweeps, double work);
  /// Notes its latest window: its length, the least ESS per chain, and whether it passed the tests.
  void observe(std::int64_t sweeps, double ess, bool passed);

  /// Whether the other contender promises to reach `ess` more effective draws per chain sooner.
  [[nodiscard]] bool should_switch(double ess);
  void switch_over() { flowing_ = !flowing_; }
  [[nodiscard]] bool has_tuned_flow() const { return contenders_[1].sweeps > 0; }
  /// Whether the present contender's latest window passed.
  [[nodiscard]] bool has_settled() const { return current().passed; }

 private:
  struct Contender {
    double work = 1;             // per sweep
    double sweeps_per_draw = 0;  // effective; 0 until it is measured
    std::int64_t sweeps = 0;
    bool passed = false;
  };

  [[nodiscard]] const Contender& current() const { return contenders_[flowing_ ? 1 : 0]; }
  [[nodiscard]] double work_to_reach(bool flowing, double ess) const;

  const Job& job_;
  bool is_forced_;
  bool flowing_ = false;
  std::array<Contender, 2> contenders_;
  double work_ = 0;
  double work_at_last_flow_ = 0;
  bool has_retried_settled_ = false;
};

}  // namespace manychain::run
