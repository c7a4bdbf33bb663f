// What the diagnostics say about a stretch of draws, for the driver and for the user.
#pragma once

#include <string>
#include <vector>

#include "host/run/diagnostics.hpp"
#include "host/run/ensemble.hpp"
#include "host/run/job.hpp"

namespace manychain::run {

/// The draws since the chains last forgot theirs.
struct Stretch {
  Moments earlier;  // of the first `earlier_draws`
  std::int64_t earlier_draws = 0;
  Moments whole;
  std::int64_t draws = 0;
  std::vector<double> log_densities;  // means of chains; only warm-up has them
};

struct Finding {
  Estimate estimate;
  Disagreement disagreement;
  bool rests_on_few_draws = false;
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
  /// Of the monitors. It is infinite if none has an ESS.
  [[nodiscard]] double least_ess() const;

  /// One sentence for each kind of fault, with the names of the quantities at fault.
  [[nodiscard]] std::vector<std::string> problems(const std::vector<std::string>& names) const;

 private:
  std::vector<Finding> findings_;
  std::size_t monitors_ = 0;
  bool has_stray_chain_ = false;
  bool is_too_short_ = false;
};

}  // namespace manychain::run
