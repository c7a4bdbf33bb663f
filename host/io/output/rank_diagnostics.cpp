// R-hat and ESS of saved draws, after Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021).
#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <unsupported/Eigen/FFT>

#include "host/engine/diagnostics/statistics.hpp"
#include "host/io/output/draws.hpp"
#include "host/io/output/read_draws.hpp"
#include "kernels/math/lists.hpp"
#include "manychain/output.hpp"

namespace manychain::checks {
namespace {

using Chains = std::vector<Numbers>;
using kernels::kNaN;

Numbers pooled(const Chains& chains) {
  Numbers all;
  for (const Numbers& chain : chains) all.insert(all.end(), chain.begin(), chain.end());
  return all;
}

Chains halves_of(const Chains& chains) {
  Chains halves;
  for (const Numbers& chain : chains) {
    halves.emplace_back(chain.begin(), chain.begin() + std::ssize(chain) / 2);
    halves.emplace_back(chain.end() - std::ssize(chain) / 2, chain.end());
  }
  return halves;
}

template <class Function>
Chains mapped(Chains chains, const Function& function) {
  for (Numbers& chain : chains) std::ranges::transform(chain, chain.begin(), function);
  return chains;
}

Chains normal_scores(const Chains& chains) {
  Numbers sorted = pooled(chains);
  std::ranges::sort(sorted);
  return mapped(chains, [&](double x) {
    const double rank = count_below(sorted, x) + 0.5;
    return kernels::probit((rank - 0.375) / (static_cast<double>(sorted.size()) + 0.25));
  });
}

Numbers for_each_chain(const Chains& chains, double (*statistic)(std::span<const double>)) {
  Numbers results(chains.size());
  std::ranges::transform(chains, results.begin(), statistic);
  return results;
}

double basic_rhat(const Chains& chains) {
  const auto n = static_cast<double>(chains[0].size());
  return std::sqrt((n - 1) / n + variance(for_each_chain(chains, mean)) / mean(for_each_chain(chains, variance)));
}

/// With the divisor n, and averaged over the chains.
Numbers autocovariances(const Chains& chains) {
  const std::size_t n = chains[0].size();
  Numbers total(n);
  Eigen::FFT<double> fft;
  for (const Numbers& chain : chains) {
    Numbers padded(2 * std::bit_ceil(n));
    std::ranges::transform(chain, padded.begin(), [centre = mean(chain)](double x) { return x - centre; });
    std::vector<std::complex<double>> spectrum;
    fft.fwd(spectrum, padded);
    for (std::complex<double>& amplitude : spectrum) amplitude = std::norm(amplitude);
    fft.inv(padded, spectrum);
    for (std::size_t lag = 0; lag < n; ++lag) total[lag] += padded[lag] / static_cast<double>(n * chains.size());
  }
  return total;
}

/// Geyer's initial positive sequence, made monotone.
double basic_ess(const Chains& chains) {
  const auto n = std::ssize(chains[0]);
  if (n < 3) return kNaN;
  const Numbers covariances = autocovariances(chains);
  const double within = covariances[0] * static_cast<double>(n) / static_cast<double>(n - 1);
  const double total = covariances[0] + variance(for_each_chain(chains, mean));
  if (!(total > 0)) return kNaN;
  const auto rho = [&](std::ptrdiff_t lag) { return lag == 0 ? 1 : 1 - (within - covariances[lag]) / total; };
  double time = -1;
  double bound = kernels::kInfinity;
  std::ptrdiff_t lag = 0;
  for (; lag < n - 5 && rho(lag) + rho(lag + 1) > 0; lag += 2) {
    bound = std::min(bound, rho(lag) + rho(lag + 1));
    time += 2 * bound;
  }
  time = lag == 0 ? 2 : time + (rho(lag) > 0 || rho(lag) + rho(lag + 1) >= 0 ? rho(lag) : 0);
  const auto count = static_cast<double>(n * std::ssize(chains));
  return count / std::max(time, 1 / std::log10(count));
}

DrawsSummary::Row row_for(const output::Column& column, const std::vector<double>& chosen_levels) {
  Numbers all = pooled(column.chains);
  DrawsSummary::Row row{column.name, mean(all), std::sqrt(variance(all)), kNaN, kNaN, kNaN, kNaN};
  row.quantiles.fill(kNaN);
  for (const double level : chosen_levels) row.chosen_quantiles[level] = kNaN;
  if (std::ranges::any_of(all, [](double x) { return std::isnan(x); })) return row;
  std::ranges::sort(all);
  std::ranges::transform(kQuantileLevels, row.quantiles.begin(), [&](double level) { return quantile(all, level); });
  for (auto& [level, chosen] : row.chosen_quantiles) chosen = quantile(all, level);
  if (!std::isfinite(row.sd) || all.front() == all.back() || column.chains[0].size() < 4) return row;

  const Chains halves = halves_of(column.chains);
  const Chains scores = normal_scores(halves);
  const auto tail_ess = [&](double level) {
    return basic_ess(mapped(halves, [cut = quantile(all, level)](double x) { return x <= cut ? 1.0 : 0.0; }));
  };
  const Chains folded = mapped(halves, [median = quantile(all, 0.5)](double x) { return std::abs(x - median); });
  row.mcse = row.sd / std::sqrt(basic_ess(halves));
  row.ess_bulk = basic_ess(scores);
  row.ess_tail = kernels::minimum(tail_ess(0.05), tail_ess(0.95));
  row.rhat = std::fmax(basic_rhat(scores), basic_rhat(normal_scores(folded)));
  return row;
}

}  // namespace
}  // namespace manychain::checks

namespace manychain {

bool output::falls_short(const Draws& draws, const Summary& summary) {
  constexpr std::size_t kMostChecked = 64;
  constexpr double kLeastEss = 600;
  constexpr double kLargestRhat = 1.01;
  std::vector<std::pair<double, std::size_t>> slowest;
  for (std::size_t i = 0; i < summary.parameters.size(); ++i) {
    if (summary.parameters[i].ess > 0) slowest.emplace_back(summary.parameters[i].ess, i);
  }
  std::ranges::sort(slowest);
  slowest.resize(std::min(slowest.size(), kMostChecked));
  return std::ranges::any_of(slowest, [&](const auto& value) {
    Column column{{}, checks::Chains(draws.selection.chains)};
    for (std::int64_t draw = 0; draw < draws.selection.draws; ++draw) {
      for (int chain = 0; chain < draws.selection.chains; ++chain)
        column.chains[chain].push_back(draws.at(draw, chain, value.second));
    }
    const DrawsSummary::Row row = checks::row_for(column, {});
    return row.rhat > kLargestRhat || row.ess_bulk < kLeastEss || row.ess_tail < kLeastEss;
  });
}

DrawsSummary::Row output::summarise(const Column& column, const std::vector<double>& quantiles) {
  return checks::row_for(column, quantiles);
}

}  // namespace manychain
