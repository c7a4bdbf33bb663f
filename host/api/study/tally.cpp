#include "host/api/study/tally.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "host/engine/diagnostics/critical_values.hpp"
#include "kernels/config.hpp"

namespace manychain::study {
namespace {

/// Pearson's test, with neighbouring bins joined until each expects enough.
double p_of_uniformity(const std::array<std::size_t, Study::kRankBins>& ranks) {
  constexpr std::size_t kFewestExpected = 5;
  const std::size_t total = std::reduce(ranks.begin(), ranks.end());
  const std::size_t bins = std::min(ranks.size(), std::bit_floor(total / kFewestExpected));
  if (bins < 2) return kernels::kNaN;
  const double expected = static_cast<double>(total) / static_cast<double>(bins);
  std::vector<double> counts(bins);
  for (std::size_t i = 0; i < ranks.size(); ++i) counts[i * bins / ranks.size()] += static_cast<double>(ranks.at(i));
  double statistic = 0;
  for (const double count : counts) statistic += (count - expected) * (count - expected) / expected;
  return run::p_of_chi_square(static_cast<double>(bins - 1), statistic);
}

}  // namespace

void Tally::Mean::add(double x) {
  const double step = x - value;
  value += step / ++count;
  squares += step * (x - value);
}

double Tally::Mean::mean() const { return count > 0 ? value : kernels::kNaN; }
double Tally::Mean::error() const { return count > 1 ? std::sqrt(squares / (count - 1) / count) : kernels::kNaN; }

bool Tally::add(const Parameter& fit, double truth, bool has_ranks, double uniform) {
  constexpr double kRelativeRoundOff = 1e-12;
  const auto& [q025, q25, median, q75, q975] = fit.quantiles;
  if (!std::isfinite(truth + fit.mean + q025 + q975)) return false;
  // What the data fix is computed in another order by a fit.
  if (q025 == q975 && std::abs(truth - median) < kRelativeRoundOff * std::abs(truth)) truth = median;
  truth_.add(truth);
  error_.add(fit.mean - truth);
  squared_error_.add((fit.mean - truth) * (fit.mean - truth));
  sd_.add(fit.sd);
  width_.add(q975 - q025);
  covers50_.add(q25 <= truth && truth <= q75 ? 1 : 0);
  covers95_.add(q025 <= truth && truth <= q975 ? 1 : 0);
  has_ties_ = has_ties_ || std::ranges::count(fit.quantiles, truth) > 0;
  if (has_ranks) add_rank(fit, truth, uniform);
  return true;
}

/// Simulation-based calibration (Talts and others 2018). Among independent draws, a rank that is spread over its step
/// and its ties is uniform whatever their number. So the draws are thinned to well below their ESS.
void Tally::add_rank(const Parameter& fit, double truth, double uniform) {
  constexpr double kEssPerDraw = 3;
  if (fit.draws.empty() || fit.draws[0].empty()) return;
  const std::size_t each = fit.draws[0].size();
  const auto chains = static_cast<double>(fit.draws.size());
  const double wanted = std::fmin(fit.ess / kEssPerDraw / chains, static_cast<double>(each));
  const auto stride = static_cast<std::size_t>(std::ceil(static_cast<double>(each) / std::max(wanted, 1.0)));
  double below = 0;
  double ties = 0;
  double count = 0;
  for (const std::vector<double>& chain : fit.draws) {
    for (std::size_t i = stride - 1; i < chain.size(); i += stride) {
      below += chain[i] < truth ? 1 : 0;
      ties += chain[i] == truth ? 1 : 0;
      ++count;
    }
  }
  const double share = (below + uniform * (ties + 1)) / (count + 1);
  ++ranks_.at(std::min(static_cast<std::size_t>(share * Study::kRankBins), Study::kRankBins - 1));
}

Study::Row Tally::row(std::string name, bool tests_ranks) const {
  const double rmse = std::sqrt(squared_error_.mean());
  return {.name = std::move(name),
          .fits = static_cast<std::size_t>(truth_.count),
          .truth = truth_.mean(),
          .estimate = truth_.mean() + error_.mean(),
          .sd = sd_.mean(),
          .width95 = width_.mean(),
          .bias = error_.mean(),
          .bias_mcse = error_.error(),
          .rmse = rmse,
          .rmse_mcse = rmse == 0 ? 0 : squared_error_.error() / (2 * rmse),
          .coverage50 = covers50_.mean(),
          .coverage50_mcse = covers50_.error(),
          .coverage95 = covers95_.mean(),
          .coverage95_mcse = covers95_.error(),
          .ranks = ranks_,
          .ranks_p = tests_ranks ? p_of_uniformity(ranks_) : kernels::kNaN};
}

}  // namespace manychain::study
