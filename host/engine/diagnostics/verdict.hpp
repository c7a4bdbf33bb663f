// What the diagnostics say about a stretch of draws, for the driver and for the user.
#pragma once

#include <string>
#include <vector>

#include "host/engine/diagnostics/diagnostics.hpp"
#include "host/engine/run/ensemble.hpp"
#include "host/engine/run/job.hpp"

namespace manychain::run {

/// The draws since the chains last forgot theirs.
struct Stretch {
  Moments earlier;  // of the first `earlier_draws`
  std::int64_t earlier_draws = 0;
  Moments whole;
  std::int64_t draws = 0;
  std::vector<double> log_densities;  // means of chains
};

struct Finding {
  Estimate estimate;
  Disagreement disagreement;
  bool rests_on_few_draws = false;
  bool is_stuck = false;  // each chain has kept to its own part of the range
};

/// One finding for each watched quantity that the stretch has.
class Verdict {
 public:
  Verdict() = default;
  /// Disagreement counts if it matters at the effective sample size `ess`, or else at each quantity's own. With
  /// `ess` the stretch is a window of warm-up, in which each chain must also have moved about.
  Verdict(const Job& job, const Stretch& stretch, const backend::Shape& shape, double false_alarm,
          std::optional<double> ess);

  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  /// Whether no fault is left that more draws would cure.
  [[nodiscard]] bool has_enough_draws() const;
  [[nodiscard]] bool all_pass() const;
  [[nodiscard]] bool has_stray_chain() const { return has_stray_chain_; }
  void excuse_stray_chains() { has_stray_chain_ = false; }
  /// After a warm-up of fixed length, nothing has shown yet that the chains mix. They do not in a quantity that is
  /// stuck both here and in the last `window` of warm-up, if there was one.
  void require_mixing(const Verdict& window);
  /// Of the monitors. One that never varied counts its draws, since it may be a rare event. It is infinite if all are
  /// constants.
  [[nodiscard]] double least_ess() const;

  /// One sentence for each kind of fault, with the names of the quantities at fault.
  [[nodiscard]] std::vector<std::string> problems(const std::vector<std::string>& names) const;

 private:
  std::vector<Finding> findings_;
  std::size_t monitors_ = 0;
  bool has_stray_chain_ = false;
  bool is_too_short_ = false;
  bool is_independent_ = false;
  double least_ess_ = kernels::kInfinity;
  std::int64_t draws_ = 0;
  std::vector<std::size_t> unmixed_;
};

}  // namespace manychain::run
