#include "host/engine/diagnostics/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/engine/diagnostics/critical_values.hpp"
#include "host/engine/diagnostics/strays.hpp"
#include "host/engine/diagnostics/units.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

constexpr double kEssOfStuckChain = 1.5;
constexpr double kBatchFalseAlarm = 0.01;  // it only costs a wider error bar

bool has_high_rhat(const Finding& finding) { return finding.estimate.rhat > kLargestRhat; }
bool is_not_finite(const Finding& finding) { return std::isnan(finding.estimate.sd); }

/// One quantity of a stretch, in a unit in which its squares stay in range.
class Scaled {
 public:
  Scaled(const Stretch& stretch, std::size_t i, double unit)
      : stretch_(stretch),
        whole_(in_unit(stretch.whole[i], unit)),
        earlier_(stretch.earlier_draws > 0 ? in_unit(stretch.earlier[i], unit) : whole_),
        batches_(stretch.batches.empty() ? Batches{} : stretch.batches[i]) {
    for (double* figure : {&batches_.mcse, &batches_.of_halves, &batches_.of_chain}) *figure /= unit;
  }

  [[nodiscard]] static double unit_for(const Stretch& stretch, std::size_t i) {
    double largest = 0;
    for (const auto* part : {&stretch.whole[i], stretch.earlier_draws > 0 ? &stretch.earlier[i] : &stretch.whole[i]}) {
      for (const kernels::SuperchainMoments& moments : *part) largest = std::fmax(largest, std::abs(moments.mean));
    }
    return unit_of(largest);
  }

  [[nodiscard]] Sample whole() const { return {whole_, stretch_.chains / stretch_.superchains(), stretch_.draws}; }
  [[nodiscard]] Sample earlier() const {
    return {earlier_, whole().chains_each, stretch_.earlier_draws > 0 ? stretch_.earlier_draws : stretch_.draws};
  }
  [[nodiscard]] Estimate estimate() const {
    return run::estimate(whole(), batches_, stretch_.batched_share,
                         kBatchFalseAlarm / static_cast<double>(stretch_.whole.size()));
  }

  /// Slow chains also lie apart, but then each wanders as widely as its draws are spread.
  [[nodiscard]] bool is_trapped() const {
    constexpr double kApartInSds = 4;
    constexpr double kEssOfFreeChain = 20;  // eight batches of a random walk give about 9
    std::vector<double> means;
    std::vector<double> variances;
    for (const kernels::SuperchainMoments& moments : whole_) {
      if (!std::isfinite(moments.mean + moments.mean_squares)) return false;
      means.push_back(moments.mean);
      variances.push_back(moments.mean_squares / static_cast<double>(stretch_.draws));
    }
    std::ranges::sort(variances);
    const double variance = variances[variances.size() / 2];
    return batches_.freedom > 0 && variance >= kEssOfFreeChain * kernels::square(batches_.of_chain) &&
           std::ranges::max(means) - std::ranges::min(means) > kApartInSds * std::sqrt(variance);
  }

 private:
  const Stretch& stretch_;
  std::vector<kernels::SuperchainMoments> whole_;
  std::vector<kernels::SuperchainMoments> earlier_;
  Batches batches_;
};

}  // namespace

Verdict::Verdict(const Job& job, const Stretch& stretch, double false_alarm, std::optional<WindowTest> window)
    : monitors_(job.names.size()),
      is_independent_(job.draws == Draws::kIndependent),
      needs_rhat_(!window || window->needs_rhat),
      draws_(stretch.draws),
      chains_(stretch.chains) {
  const std::size_t quantities = stretch.whole.size() - (window ? 0 : 1);
  const int each = chains_ / stretch.superchains();
  const AgreementTests tests(stretch.superchains(), each, quantities, false_alarm);
  for (std::size_t i = 0; i < quantities; ++i) {
    const double unit = Scaled::unit_for(stretch, i);
    const Scaled scaled(stretch, i, unit);
    const bool is_constant = job.is_known_constant(i);
    Finding& finding = findings_.emplace_back(Finding{scaled.estimate()});
    Estimate& own = finding.estimate;
    finding.rests_on_few_draws =
        !is_constant && rests_on_few_draws(scaled.whole(), (is_independent_ ? 2 : 1) * kFewestDecidingChains);
    if (is_independent_) {  // there is nothing to converge
      own.rhat = kernels::kNaN;
    } else {
      if (!stretch.folded_rhats.empty() && own.sd > 0) own.rhat = std::fmax(own.rhat, stretch.folded_rhats[i]);
      finding.disagreement = tests(scaled.earlier(), scaled.whole(), window ? window->ess : own.ess, own);
      finding.is_stuck = job.must_mix && own.ess < kEssOfStuckChain * chains_;
      // R-hat asks for about as much, but few superchains can pass it by chance.
      const bool is_slow = window && job.must_mix && own.ess < window->least_ess_per_chain * chains_;
      finding.is_trapped = job.must_mix && (is_slow || own.ess < kEssOfTrappedChain * chains_) && scaled.is_trapped();
      is_too_short_ = is_too_short_ || is_slow;
    }
    for (double* figure : {&own.mean, &own.sd, &own.mcse, &own.superchain_mcse}) *figure *= unit;
    if (i < monitors_ && !is_constant)
      least_ess_ = std::fmin(least_ess_, own.sd == 0 ? static_cast<double>(draws_) * chains_ : own.ess);
  }
  if (!is_independent_ && job.must_mix) compare_single_chains(stretch);
  has_lost_log_density_ = window && is_not_finite(findings_.back());
  has_stray_chain_ = !is_independent_ && job.must_mix &&
                     run::has_stray_chain(stretch.log_densities, {stretch.whole.back(), each, draws_},
                                          stretch.batches.empty() ? Batches{} : stretch.batches.back());
}

/// Parts of a chain stand in for the chains of a superchain, once they are long enough to be nearly independent.
void Verdict::compare_single_chains(const Stretch& stretch) {
  constexpr double kEssPerPart = 3;
  if (stretch.f_ratios.empty() || least_ess_of_all() < kEssPerPart * kPartsOfChain * chains_) return;
  const double largest = largest_f(chains_ - 1, chains_ * (kPartsOfChain - 1),
                                   kFinalFalseAlarm / (2 * static_cast<double>(findings_.size())));
  for (std::size_t i = 0; i < findings_.size(); ++i) {
    Finding& finding = findings_[i];
    if (finding.estimate.sd > 0 && stretch.f_ratios[i] > largest)
      finding.disagreement.remembers_starts = finding.is_trapped = true;
  }
}

void Verdict::require_mixing(const Verdict& window) {
  constexpr std::int64_t kFewestDrawsAlone = 100;
  constexpr double kNarrower = 1.5;
  unmixed_.clear();
  for (std::size_t i = 0; i < findings_.size(); ++i) {
    const Finding& now = findings_[i];
    if (window.findings_.empty()) {
      if (now.is_stuck && draws_ >= kFewestDrawsAlone) unmixed_.push_back(i);
      continue;
    }
    const Finding& then = window.findings_[i];
    const bool has_lost_range = window.chains_ > chains_ && then.estimate.sd > kNarrower * now.estimate.sd;
    if (then.is_stuck && (now.is_stuck || has_lost_range)) unmixed_.push_back(i);
  }
}

bool Verdict::has_enough_draws() const {
  return (!needs_rhat_ || std::ranges::none_of(findings_, has_high_rhat)) &&
         !(is_independent_ && std::ranges::any_of(findings_, &Finding::rests_on_few_draws));
}

bool Verdict::has_lost_monitor() const {
  return std::ranges::any_of(std::span(findings_).first(monitors_), is_not_finite);
}

bool Verdict::disagrees() const {
  return std::ranges::any_of(findings_,
                             [](const Finding& f) { return f.disagreement.remembers_starts || f.disagreement.drifts; });
}

/// A monitor that is not finite fails only at the end, since no warm-up would cure it.
bool Verdict::all_pass() const {
  return has_enough_draws() && !has_stray_chain_ && !is_too_short_ && unmixed_.empty() && !disagrees() &&
         !has_lost_log_density_;
}

double Verdict::least_ess_bound() const {
  double least = least_ess_;
  for (const Finding& finding : std::span(findings_).first(monitors_)) {
    const Estimate& own = finding.estimate;
    // The factor is slow to compute, and never below this.
    if (own.ess * (1 - 2.4 / std::sqrt(own.freedom)) < least)
      least = std::min(least, own.ess * ess_confidence_factor(own.freedom));
  }
  return least;
}

double Verdict::least_ess_of_all() const {
  double least = least_ess_;
  for (const Finding& finding : findings_) least = std::fmin(least, finding.estimate.ess);
  return least;
}

double Verdict::largest_rhat() const {
  double largest = 1;
  for (const Finding& finding : findings_) largest = std::fmax(largest, finding.estimate.rhat);
  return largest;
}

std::vector<std::size_t> Verdict::worst_first() const {
  std::vector<std::size_t> order(findings_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t i) { return std::fmax(findings_[i].estimate.rhat, 0); });
  return order;
}

std::vector<std::string> Verdict::slowest(const Job& job, double below_ess) const {
  std::vector<std::string> names;
  for (const std::size_t i : worst_first()) {
    if (findings_[i].estimate.ess <= below_ess) names.push_back(job.name_of_judged(i));
  }
  return names;
}

std::vector<std::string> Verdict::problems(const Job& job) const {
  const std::vector<std::size_t> order = worst_first();
  std::vector<std::string> problems;
  const auto report = [&](const auto& is_at_fault, const std::string& sentence) {
    std::vector<std::string> faulty;
    for (const std::size_t i : order) {
      if (!is_at_fault(findings_[i])) continue;
      faulty.push_back(job.name_of_judged(i));
      if (has_high_rhat(findings_[i])) faulty.back() += fmt::format(" ({:.4g})", findings_[i].estimate.rhat);
    }
    if (!faulty.empty()) problems.push_back(fmt::format(fmt::runtime(sentence), text::listed(faulty)));
  };
  report(has_high_rhat, "The chains disagree: R-hat is above 1.01 for {}.");
  report([](const Finding& f) { return f.disagreement.remembers_starts && !has_high_rhat(f); },
         "The chains still remember their starts in {}.");
  report([](const Finding& f) { return f.disagreement.drifts && !has_high_rhat(f); },
         "The chains are still drifting in {}.");
  report([&](const Finding& f) { return is_independent_ && f.rests_on_few_draws; },
         "{} never varied, or varied mostly in a few draws. The error bar of a rare event or a heavy tail cannot be "
         "trusted; try importance sampling.");
  report(
      [&](const Finding& f) {
        const bool is_unmixed = std::ranges::binary_search(unmixed_, static_cast<std::size_t>(&f - findings_.data()));
        return (is_unmixed || (is_too_short_ && f.is_stuck)) && !has_high_rhat(f);
      },
      "Each chain keeps to its own part of the range of {}.");
  report(
      [&](const Finding& f) {
        const auto i = static_cast<std::size_t>(&f - findings_.data());
        return is_not_finite(f) && (i < monitors_ || i == monitors_ + job.witnesses.size());
      },
      "Some draws of {} are infinite, too large or not numbers. Look for a division by 0, the logarithm or root of a "
      "negative value, or a parameter or index that can leave its range.");
  return problems;
}

std::vector<std::string> find_differences(const Job& job, const Stretch& one, const Stretch& other) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < job.names.size(); ++i) {
    const double unit = std::max(Scaled::unit_for(one, i), Scaled::unit_for(other, i));
    const Scaled first(one, i, unit);
    const Scaled second(other, i, unit);
    if (differ(first.whole(), first.estimate(), second.whole(), second.estimate(),
               kFinalFalseAlarm / static_cast<double>(job.names.size())))
      names.push_back(job.names[i]);
  }
  return names;
}

}  // namespace manychain::run
