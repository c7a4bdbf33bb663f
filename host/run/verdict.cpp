#include "host/run/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/text/source.hpp"

namespace manychain::run {
namespace {

constexpr double kLeastEssPerChain = 2.5;

bool has_high_rhat(const Finding& finding) { return finding.estimate.rhat > kLargestRhat; }
bool is_not_finite(const Finding& finding) { return std::isnan(finding.estimate.sd); }

}  // namespace

Verdict::Verdict(const Job& job, const Stretch& stretch, const backend::Shape& shape, double false_alarm,
                 std::optional<double> ess)
    : monitors_(stretch.whole.size() - 1) {
  const std::size_t quantities = monitors_ + (stretch.log_densities.empty() ? 0 : 1);
  const int each = shape.chains / shape.superchains;
  const AgreementTests tests(shape.superchains, each, quantities, false_alarm);
  for (std::size_t i = 0; i < quantities; ++i) {
    const Sample whole{stretch.whole[i], each, stretch.draws};
    const Sample earlier = stretch.earlier_draws > 0 ? Sample{stretch.earlier[i], each, stretch.earlier_draws} : whole;
    Estimate own = estimate(whole);
    if (job.draws == Draws::kIndependent) {  // there is nothing to converge, but a few draws may decide a result
      own.rhat = kernels::kNaN;
      findings_.push_back({own, {}, rests_on_few_draws(whole)});
      continue;
    }
    findings_.push_back({own, tests(earlier, whole, ess.value_or(own.ess))});
    // R-hat asks for about as much, but few superchains can pass it by chance.
    is_too_short_ = is_too_short_ || (ess && job.must_mix && own.ess < kLeastEssPerChain * shape.chains);
    if (i == monitors_) has_stray_chain_ = has_stray_chain(stretch.log_densities);
  }
}

bool Verdict::has_enough_draws() const {
  return std::ranges::none_of(findings_, has_high_rhat) &&
         std::ranges::none_of(findings_, &Finding::rests_on_few_draws);
}

/// A monitor that is not finite fails only at the end, since no warm-up would cure it.
bool Verdict::all_pass() const {
  const auto disagrees = [](const Finding& f) { return f.disagreement.remembers_starts || f.disagreement.drifts; };
  return has_enough_draws() && !has_stray_chain_ && !is_too_short_ && std::ranges::none_of(findings_, disagrees) &&
         std::ranges::none_of(std::span(findings_).subspan(monitors_), is_not_finite);
}

double Verdict::least_ess() const {
  double least = kernels::kInfinity;
  for (const Finding& finding : std::span(findings_).first(monitors_)) least = std::fmin(least, finding.estimate.ess);
  return least;
}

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
  report([](const Finding& f) { return f.rests_on_few_draws; },
         "{} never varied, or varied mostly in a few draws. The error bar of a rare event or a heavy tail cannot be "
         "trusted; try importance sampling.");
  if (has_stray_chain_)
    problems.emplace_back("Some chains are stuck where the density is far from that of the others.");
  report(
      is_not_finite,
      "Some draws of {} are infinite, too large or not numbers. Look for a division by 0, the logarithm or root of a "
      "negative value, or a parameter or index that can leave its range.");
  return problems;
}

}  // namespace manychain::run
