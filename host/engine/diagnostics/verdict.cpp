#include "host/engine/diagnostics/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/engine/diagnostics/units.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

constexpr double kLeastEssPerChain = 2.5;
constexpr double kEssOfStuckChain = 1.5;

bool has_high_rhat(const Finding& finding) { return finding.estimate.rhat > kLargestRhat; }
bool is_not_finite(const Finding& finding) { return std::isnan(finding.estimate.sd); }

}  // namespace

Verdict::Verdict(const Job& job, const Stretch& stretch, const backend::Shape& shape, double false_alarm,
                 std::optional<double> ess)
    : monitors_(stretch.whole.size() - 1), is_independent_(job.draws == Draws::kIndependent), draws_(stretch.draws) {
  const std::size_t quantities = monitors_ + (ess ? 1 : 0);
  const int each = shape.chains / shape.superchains;
  const AgreementTests tests(shape.superchains, each, quantities, false_alarm);
  for (std::size_t i = 0; i < quantities; ++i) {
    const auto& first_part = stretch.earlier_draws > 0 ? stretch.earlier[i] : stretch.whole[i];
    double largest = 0;
    for (const auto* part : {&stretch.whole[i], &first_part}) {
      for (const kernels::SuperchainMoments& moments : *part) largest = std::fmax(largest, std::abs(moments.mean));
    }
    const double unit = unit_of(largest);
    const auto all_moments = in_unit(stretch.whole[i], unit);
    const auto first_moments = in_unit(first_part, unit);
    const Sample whole{all_moments, each, stretch.draws};
    const Sample earlier{first_moments, each, stretch.earlier_draws > 0 ? stretch.earlier_draws : stretch.draws};

    const bool is_constant = i < job.is_constant.size() && job.is_constant[i];
    Finding& finding = findings_.emplace_back(Finding{estimate(whole), {}});
    Estimate& own = finding.estimate;
    finding.rests_on_few_draws = !is_constant && rests_on_few_draws(whole, is_independent_ ? 16 : 8);
    if (is_independent_) {  // there is nothing to converge
      own.rhat = kernels::kNaN;
    } else {
      finding.disagreement = tests(earlier, whole, ess.value_or(own.ess));
      finding.is_stuck = job.must_mix && own.ess < kEssOfStuckChain * shape.chains;
      // R-hat asks for about as much, but few superchains can pass it by chance.
      is_too_short_ = is_too_short_ || (ess && job.must_mix && own.ess < kLeastEssPerChain * shape.chains);
    }
    for (double* figure : {&own.mean, &own.sd, &own.mcse, &own.superchain_mcse}) *figure *= unit;
    if (i < monitors_ && !is_constant)
      least_ess_ = std::fmin(least_ess_, own.sd == 0 ? static_cast<double>(stretch.draws) * shape.chains : own.ess);
  }
  has_stray_chain_ = !is_independent_ && job.must_mix &&
                     run::has_stray_chain(stretch.log_densities, {stretch.whole.back(), each, stretch.draws});
}

void Verdict::require_mixing(const Verdict& window) {
  constexpr std::int64_t kFewestDrawsAlone = 100;
  for (std::size_t i = 0; i < monitors_; ++i) {
    if (findings_[i].is_stuck &&
        (window.findings_.empty() ? draws_ >= kFewestDrawsAlone : window.findings_[i].is_stuck))
      unmixed_.push_back(i);
  }
}

bool Verdict::has_enough_draws() const {
  return std::ranges::none_of(findings_, has_high_rhat) &&
         !(is_independent_ && std::ranges::any_of(findings_, &Finding::rests_on_few_draws));
}

/// A monitor that is not finite fails only at the end, since no warm-up would cure it.
bool Verdict::all_pass() const {
  const auto disagrees = [](const Finding& f) { return f.disagreement.remembers_starts || f.disagreement.drifts; };
  return has_enough_draws() && !has_stray_chain_ && !is_too_short_ && unmixed_.empty() &&
         std::ranges::none_of(findings_, disagrees) &&
         std::ranges::none_of(std::span(findings_).subspan(monitors_), is_not_finite);
}

double Verdict::least_ess() const { return least_ess_; }

std::vector<std::string> Verdict::problems(const std::vector<std::string>& names) const {
  std::vector<std::size_t> worst_first(findings_.size());
  std::iota(worst_first.begin(), worst_first.end(), 0);
  std::ranges::stable_sort(worst_first, std::greater{},
                           [&](std::size_t i) { return std::fmax(findings_[i].estimate.rhat, 0); });

  std::vector<std::string> problems;
  const auto report = [&](const auto& is_at_fault, const std::string& sentence) {
    std::vector<std::string> faulty;
    for (const std::size_t i : worst_first) {
      if (!is_at_fault(findings_[i])) continue;
      faulty.push_back(i < names.size() ? names[i] : "the log density");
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
      is_not_finite,
      "Some draws of {} are infinite, too large or not numbers. Look for a division by 0, the logarithm or root of a "
      "negative value, or a parameter or index that can leave its range.");
  return problems;
}

}  // namespace manychain::run
