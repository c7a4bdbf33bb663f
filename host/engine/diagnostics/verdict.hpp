// What the diagnostics say about a stretch of draws, for the runner and for the user.
#pragma once

#include <string>
#include <vector>

#include "host/engine/diagnostics/diagnostics.hpp"
#include "host/engine/diagnostics/stretch.hpp"

namespace manychain::run {

constexpr double kFinalFalseAlarm = 1e-4;
/// Chains with a greater ESS each are not trapped.
constexpr double kEssOfTrappedChain = 6;

/// What a window of warm-up must show beyond agreement.
struct WindowTest {
  double ess = 0;  // at which a disagreement must not matter
  double least_ess_per_chain = 0;
  bool needs_rhat = true;
};

struct Finding {
  Estimate estimate;
  Disagreement disagreement = {};
  bool rests_on_few_draws = false;
  bool is_stuck = false;    // each chain has kept to its own part of the range
  bool is_trapped = false;  // some chain lies far off, though most move freely where they are
};

/// One finding for each monitor and each witness, and in a window for the log density.
class Verdict {
 public:
  Verdict() = default;
  /// Outside a window, disagreement counts if it matters at each quantity's own effective sample size.
  Verdict(const Job& job, const Stretch& stretch, double false_alarm, std::optional<WindowTest> window = std::nullopt);

  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  /// Whether no fault is left that more draws would cure.
  [[nodiscard]] bool has_enough_draws() const;
  [[nodiscard]] bool disagrees() const;
  [[nodiscard]] bool all_pass() const;
  /// Whether some draws of a monitor are not finite.
  [[nodiscard]] bool has_lost_monitor() const;
  [[nodiscard]] bool has_stray_chain() const { return has_stray_chain_; }
  void excuse_stray_chains() { has_stray_chain_ = false; }
  /// For groups of particles, whose errors allow for what each has in common.
  void excuse_starts() {
    for (Finding& finding : findings_) finding.disagreement.remembers_starts = false;
  }
  /// After a warm-up of fixed length, nothing has shown yet that the chains mix. They do not in a quantity that is
  /// stuck in the last `window` of warm-up, if there was one, and here too or else only in a part of that range.
  void require_mixing(const Verdict& window);
  [[nodiscard]] bool is_unmixed() const { return !unmixed_.empty(); }

  /// Of the monitors. One that never varied counts its draws, since it may be a rare event. It is infinite if all are
  /// constants.
  [[nodiscard]] double least_ess() const { return least_ess_; }
  /// The same for the lower confidence bounds.
  [[nodiscard]] double least_ess_bound() const;
  /// Of all findings that have one.
  [[nodiscard]] double least_ess_of_all() const;
  [[nodiscard]] double largest_rhat() const;

  /// The quantities in which the chains are furthest apart, worst first.
  [[nodiscard]] std::vector<std::string> slowest(const Job& job, double below_ess) const;
  /// One sentence for each kind of fault, with the names of the quantities at fault.
  [[nodiscard]] std::vector<std::string> problems(const Job& job) const;

 private:
  void compare_single_chains(const Stretch& stretch);
  [[nodiscard]] std::vector<std::size_t> worst_first() const;

  std::vector<Finding> findings_;
  std::size_t monitors_ = 0;
  bool has_stray_chain_ = false;
  bool has_lost_log_density_ = false;
  bool is_too_short_ = false;
  bool is_independent_ = false;
  bool needs_rhat_ = true;
  double least_ess_ = kernels::kInfinity;
  std::int64_t draws_ = 0;
  int chains_ = 0;
  std::vector<std::size_t> unmixed_;
};

/// The monitors whose posterior is not the same in two independent stretches.
[[nodiscard]] std::vector<std::string> find_differences(const Job& job, const Stretch& one, const Stretch& other);

}  // namespace manychain::run
