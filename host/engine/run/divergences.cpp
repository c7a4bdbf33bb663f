#include "host/engine/run/divergences.hpp"

#include <fmt/format.h>

#include <cmath>

#include "host/engine/diagnostics/tails.hpp"
#include "host/engine/run/policy.hpp"
#include "host/text/source.hpp"

namespace manychain::run {

Divergences::Divergences(const Job& job, const RunOptions& options, const Ensemble& chains, const Warmup& warmup)
    : job_(job),
      options_(options),
      chains_(chains),
      warmup_(warmup),
      rate_(job.hmc && warmup.has_trajectories()
                ? chains.mean_tallies(job.plain_tallies())[job.hmc->first + kernels::HmcLayout::kDivergences]
                : 0) {}

/// The mass that trajectories miss is some times their rate of divergence. Where that could move a tail quantile, the
/// own updates must run often enough to reach it, which the test for drift would then see. After strays in warm-up,
/// even one divergence may mark the way to where they were.
std::int64_t Divergences::draws_to_excuse() const {
  constexpr double kHarmlessRate = 0.03;  // at an ESS of 1
  constexpr std::int64_t kOwnUpdates = 32;
  if (!are_excusable()) return 0;
  return std::max(kLongerWatch * warmup_.draws_to_see_strays(),
                  rate_ > kHarmlessRate / std::sqrt(options_.ess) ? kOwnUpdates * warmup_.period() : 0);
}

double Divergences::tail_ess_to_excuse(double least_ess) const {
  constexpr double kShareInTails = 0.25;
  if (!are_excusable()) return 0;
  const double all_draws = static_cast<double>(chains_.draws()) * chains_.shape().chains;
  const bool is_short = options_.draws || least_ess < options_.ess;
  return std::min(kShareInTails * all_draws,
                  is_short ? std::min(kShareInTails * least_ess, kTailEss) : kShareInTails * options_.ess);
}

void Divergences::report(double least_ess, Summary& summary) const {
  if (!warmup_.has_trajectories()) return;
  summary.divergences = std::llround(rate_ * static_cast<double>(summary.draws) * summary.chains);
  if (rate_ == 0) return;
  const std::string count = text::counted(*summary.divergences, "trajectory", "trajectories");
  if (!are_excusable()) {
    summary.problems.push_back(
        fmt::format("{} diverged, so the chains may have missed a part of the target. {}", count,
                    !job_.has_hmc_alone() ? "Leave out --sampler, and other updates will run too."
                                          : "Give it bounds where its density ends, and reparametrise any funnel."));
    return;
  }
  if (const auto names = find_unmixed_tails(job_, chains_, tail_ess_to_excuse(least_ess)); !names.empty()) {
    summary.problems.push_back(fmt::format(
        "{} diverged, and the chains have not mixed in the tails of {}. Try more draws, or --sampler slice.", count,
        text::listed(names)));
  }
}

}  // namespace manychain::run
