#include "host/engine/diagnostics/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "host/engine/diagnostics/critical_values.hpp"
#include "kernels/math/special.hpp"

namespace manychain::run {
namespace {

using kernels::kNaN;
using kernels::SuperchainMoments;

/// One number per chain, summarised by superchain.
struct Grouped {
  std::vector<double> means;
  double within = 0;  // the squared distances of the chains from their superchains' means, summed
};

double mean_of(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value - values[0];
  return values[0] + sum / static_cast<double>(values.size());
}

double variance_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return values.size() > 1 ? sum / static_cast<double>(values.size() - 1) : 0;
}

Grouped chain_means(const Sample& sample) {
  Grouped grouped;
  for (const SuperchainMoments& moments : sample.superchains) {
    grouped.means.push_back(moments.mean);
    grouped.within += moments.spread_of_means;
  }
  return grouped;
}

/// Each chain's mean of (x - centre)^2.
Grouped chain_squares(const Sample& sample, double centre) {
  Grouped grouped;
  for (const SuperchainMoments& moments : sample.superchains) {
    const double shift = moments.mean - centre;
    grouped.means.push_back(moments.mean_squares / static_cast<double>(sample.draws) +
                            moments.spread_of_means / sample.chains_each + shift * shift);
    grouped.within += moments.spread_of_v + 4 * shift * (moments.cross + shift * moments.spread_of_means);
  }
  return grouped;
}

/// The variance of the chains' numbers within a superchain.
double within_variance(const Grouped& grouped, int chains_each) {
  return chains_each == 1 ? 0 : grouped.within / static_cast<double>(grouped.means.size()) / (chains_each - 1);
}

/// That of the mean over all chains.
MeanError error_by_chains(const Grouped& grouped, int chains_each) {
  const auto superchains = static_cast<double>(grouped.means.size());
  const double chains = superchains * chains_each;
  return {(grouped.within + chains_each * (superchains - 1) * variance_of(grouped.means)) / (chains - 1) / chains,
          chains - 1};
}

}  // namespace

Estimate estimate(const Sample& sample) {
  const Grouped grouped = chain_means(sample);
  const auto superchains = static_cast<double>(sample.superchains.size());
  const double chains = superchains * sample.chains_each;
  const auto draws = static_cast<double>(sample.draws);
  double squares = 0;  // within a chain, averaged over chains
  for (const SuperchainMoments& moments : sample.superchains) squares += moments.mean_squares / superchains;
  const double between = variance_of(grouped.means);
  const double spread = grouped.within + sample.chains_each * (superchains - 1) * between;

  Estimate result;
  result.mean = mean_of(grouped.means);
  result.sd = std::sqrt((chains * squares + draws * spread) / (chains * draws - 1));
  result.mcse = std::sqrt(spread / (chains - 1) / chains);
  result.superchain_mcse = std::sqrt(between / superchains);
  result.freedom = chains - 1;
  result.ess = kernels::square(result.sd / result.mcse);
  result.rhat =
      std::sqrt(1 + between / (within_variance(grouped, sample.chains_each) + (draws > 1 ? squares / (draws - 1) : 0)));
  // A sum of probabilities, say, differs from a constant only by round-off.
  if (result.sd <= 4 * std::numeric_limits<double>::epsilon() * std::abs(result.mean))
    return {result.mean, 0, 0, kNaN, kNaN, 0};
  return std::isfinite(result.sd) ? result : Estimate{result.mean, kNaN, kNaN, kNaN, kNaN, kNaN};
}

Estimate estimate(const Sample& sample, const Batches& batches, double covered, double false_alarm) {
  Estimate result = estimate(sample);
  if (!(result.sd > 0) || batches.freedom == 0) return result;
  const double chains = result.freedom + 1;
  if (chains < kFewestWholeChains) {
    const double between = kernels::square(batches.of_halves / result.sd);
    result.rhat = std::sqrt(1 - 2 / static_cast<double>(sample.draws) +
                            between / std::max(1 - between * (1 - 0.5 / chains), 0.0));
  }
  const double mcse = batches.mcse * std::sqrt(covered);
  const double ratio = kernels::square(result.mcse / mcse);
  if (chains > 1 && ratio > 1 && (std::isinf(ratio) || p_of_f(chains - 1, batches.freedom, ratio) < false_alarm))
    return result;
  result.mcse = mcse;
  result.ess = kernels::square(result.sd / mcse);
  result.freedom = batches.freedom;
  return result;
}

bool rests_on_few_draws(const Sample& sample, double least) {
  const Estimate overall = estimate(sample);
  if (!(overall.sd > 0)) return overall.sd == 0;
  const Grouped squares = chain_squares(sample, overall.mean);
  double sum = 0;
  double sum_of_squares = squares.within;
  for (const double mean : squares.means) {
    sum += sample.chains_each * mean;
    sum_of_squares += sample.chains_each * mean * mean;
  }
  const double chains = static_cast<double>(squares.means.size()) * sample.chains_each;
  return !(sum * sum / sum_of_squares >= std::min(least, chains / 4));
}

double count_deciding(std::span<const double> deviations) {
  double squares = 0;
  double fourth_powers = 0;
  for (const double x : deviations) {
    squares += x * x;
    fourth_powers += kernels::square(x * x);
  }
  return squares * squares / fourth_powers;
}

bool differ(const Sample& one, const Estimate& of_one, const Sample& other, const Estimate& of_other,
            double false_alarm) {
  constexpr double kRelativeRoundOff = 1e-9;
  // Welch's test. Every comparison is false for NaN.
  const auto is_beyond = [&](double difference, const MeanError& a, const MeanError& b) {
    const double share = a.variance / (a.variance + b.variance);
    const double freedom = 1 / (share * share / a.freedom + (1 - share) * (1 - share) / b.freedom);
    return std::abs(difference) > largest_t(freedom, false_alarm / 2) * std::sqrt(a.variance + b.variance);
  };
  if (of_one.sd == 0 && of_other.sd == 0)
    return std::abs(of_one.mean - of_other.mean) > kRelativeRoundOff * std::abs(of_one.mean);
  // A rare event may be missing from either.
  if (rests_on_few_draws(one, kFewestDecidingChains) || rests_on_few_draws(other, kFewestDecidingChains)) return false;
  const Grouped squares = chain_squares(one, of_one.mean);
  const Grouped other_squares = chain_squares(other, of_one.mean);
  return is_beyond(of_one.mean - of_other.mean, {kernels::square(of_one.mcse), of_one.freedom},
                   {kernels::square(of_other.mcse), of_other.freedom}) ||
         is_beyond(mean_of(squares.means) - mean_of(other_squares.means), error_by_chains(squares, one.chains_each),
                   error_by_chains(other_squares, other.chains_each));
}

AgreementTests::AgreementTests(int superchains, int chains_each, std::size_t quantities, double false_alarm)
    : level_(false_alarm / (6 * static_cast<double>(quantities))),
      largest_f_(chains_each == 1 ? kernels::kInfinity
                                  : largest_f(superchains - 1, superchains * (chains_each - 1.0), level_)),
      largest_t_(largest_t(superchains - 1, level_)),
      largest_pooled_t_(largest_t(superchains * chains_each - 1.0, level_)),
      largest_t_of_both_(largest_t(2 * (superchains - 1), level_)) {}

Disagreement AgreementTests::operator()(const Sample& earlier, const Sample& whole, double ess,
                                        const Estimate& batched) const {
  const Estimate overall = estimate(whole);
  const int each = whole.chains_each;
  const auto superchains = static_cast<double>(whole.superchains.size());
  constexpr double kHarmlessShare = 0.2;  // of the squared error of the mean
  const double negligible = kHarmlessShare / std::max(ess, superchains * each);
  constexpr double kAntitheticMargin = 1.5;  // the two parts of a short stretch can be negatively correlated
  constexpr double kRoundOffOfTie = 1e-5;
  const bool are_few = superchains * each < kFewestWholeChains;
  Disagreement result;
  if (!(overall.sd > 0)) return result;

  // Every comparison is false for NaN, so moments that overflow raise no alarm.
  const auto test = [&](const Grouped& all, const Grouped& first, double variance, double by_batches) {
    const double between = variance_of(all.means);
    const double expected = within_variance(all, each) / each;
    if (each > 1 && between > largest_f_ * expected && between - expected > negligible * variance)
      result.remembers_starts = true;
    if (earlier.draws == 0 || earlier.draws == whole.draws) return;
    const double later_share = 1 - static_cast<double>(earlier.draws) / static_cast<double>(whole.draws);
    std::vector<double> changes(all.means.size());
    for (std::size_t k = 0; k < changes.size(); ++k) changes[k] = (all.means[k] - first.means[k]) / later_share;
    const double change = mean_of(changes);
    const double of_changes = variance_of(changes) / superchains;
    // Few superchains give a blunt test. The error of the whole mean bounds that of the change, with far more freedom.
    const double whole_to_change = kAntitheticMargin / later_share / (1 - later_share);
    const double of_whole = whole_to_change * error_by_chains(all, each).variance;
    double threshold = std::fmin(largest_t_ * std::sqrt(of_changes), largest_pooled_t_ * std::sqrt(of_whole));
    if (are_few) {
      // Counts of a discrete value often tie in either figure, and a tie in both says nothing of their error.
      const double error = std::sqrt((of_changes + of_whole) / 2);
      threshold = std::fmin(error > kRoundOffOfTie * std::abs(change) ? largest_t_of_both_ * error : kNaN,
                            by_batches * std::sqrt(whole_to_change));
    }
    if (std::abs(change) > threshold && change * change > negligible * variance) result.drifts = true;
  };
  const double variance = overall.sd * overall.sd;
  test(chain_means(whole), chain_means(earlier), variance,
       are_few ? largest_t(batched.freedom, level_) * batched.mcse : kNaN);
  test(chain_squares(whole, overall.mean), chain_squares(earlier, overall.mean), 2 * variance * variance, kNaN);
  return result;
}

}  // namespace manychain::run
