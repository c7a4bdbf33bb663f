// Tunes a job's updates, chooses among them, and runs until the chains have forgotten their starts.
#pragma once

#include <vector>

#include "host/run/job.hpp"
#include "host/run/pacer.hpp"
#include "host/run/race.hpp"

namespace manychain::run {

/// How many sweeps without a flow to try before giving up. It counts work and not seconds, so that a run repeats.
[[nodiscard]] std::int64_t patience(const Job& job);

/// The latest stretch of a run, and what the tests say of it.
struct Evidence {
  Stretch stretch;
  Verdict verdict;
};

/// Advances to that many draws of the present stretch. Throws InputError if the job has tallied a fault.
[[nodiscard]] Evidence observe(const Job& job, backend::Chains& chains, Pacer& pacer, std::int64_t draws,
                               double false_alarm, std::optional<double> ess);

constexpr double kFinalFalseAlarm = 1e-4;

class Warmup {
 public:
  Warmup(const Job& job, const RunOptions& options, backend::Chains& chains, Pacer& pacer);

  /// Whether the chains have settled, or the options gave its length. The tuning is frozen afterwards.
  bool run();

  [[nodiscard]] const Race& race() const { return race_; }
  /// The latest window of the updates that were chosen, if there was one.
  [[nodiscard]] const Evidence& evidence() const { return evidence_[race_.is_flowing() ? 1 : 0]; }

 private:
  void run_for(std::int64_t sweeps);
  bool run_until_settled();

  void choose();
  void send_settings(bool surveying);
  void tune_on_latest(bool recentres);
  void tuning_rounds(int rounds, std::int64_t sweeps, bool recentres);
  void tune_until(std::int64_t sweeps);
  void window(std::int64_t sweeps);

  const Job& job_;
  const RunOptions& options_;
  backend::Chains& chains_;
  Pacer& pacer_;
  Race race_;
  double ess_;            // that sampling is to reach
  bool surveys_ = false;  // whether the flow's moments are tallied without it
  std::vector<double> settings_;
  std::array<Evidence, 2> evidence_;
};

}  // namespace manychain::run
