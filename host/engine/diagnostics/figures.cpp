#include "host/engine/diagnostics/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "host/engine/diagnostics/diagnostics.hpp"
#include "host/engine/diagnostics/pareto.hpp"
#include "host/engine/diagnostics/quantile_sketch.hpp"
#include "host/engine/run/draws.hpp"
#include "host/engine/run/shape.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

constexpr int kDrawsInHistogram = 8192;

std::vector<int> histogram(const std::vector<double>& sample, double from, double to) {
  constexpr int kBins = 10;
  if (!(to - from > 0 && to - from < kernels::kInfinity)) return {};
  std::vector<int> counts(kBins);
  for (const double x : sample) {
    if (x >= from && x <= to) ++counts[std::min(static_cast<int>((x - from) / (to - from) * kBins), kBins - 1)];
  }
  return counts;
}

/// What the test of the chains' own moments misses: it is blunt if they are few, and a heavy tail can pass it by
/// having shown none of its largest values yet.
bool has_few_deciding_draws(std::vector<double> draws, int chains, const Estimate& estimate) {
  constexpr int kEnoughChains = 64;
  constexpr double kFewestDeciding = 8;
  constexpr double kFewestInHeavyTail = 32;  // independent ones
  constexpr double kHeavyShape = 0.5;        // beyond it there is no variance
  if (!(estimate.sd > 0)) return false;
  for (double& x : draws) x = (x - estimate.mean) / estimate.sd;
  const double deciding = count_deciding(draws);
  const auto count = static_cast<double>(draws.size());
  if (chains < kEnoughChains && deciding < std::min(kFewestDeciding, count / 16)) return true;
  const double independent = std::min(count, estimate.ess);
  if (!(deciding * independent / count < std::min(kFewestInHeavyTail, independent / 16))) return false;
  for (double& x : draws) x = std::log(std::abs(x));
  return pareto_k(std::move(draws)) > kHeavyShape;
}

Parameter parameter_of(const std::string& name, const Finding& finding) {
  const Estimate& estimate = finding.estimate;
  Parameter result{name, estimate.mean, estimate.sd, estimate.mcse, estimate.ess, estimate.rhat};
  const bool disagrees = finding.disagreement.remembers_starts || estimate.rhat > kLargestRhat;
  if (disagrees && estimate.superchain_mcse > estimate.mcse) {
    result.mcse = estimate.superchain_mcse;
    result.ess = std::pow(result.sd / result.mcse, 2);
  }
  result.quantiles.fill(kernels::kNaN);
  return result;
}

double share_beyond(double level) { return std::min(level, 1 - level); }

}  // namespace

void add_parameters(const Job& job, const RunOptions& options, const Verdict& verdict, const Ensemble& chains,
                    Summary& summary) {
  std::vector<int> untrusted;
  for (int i = 0; i < std::ssize(job.names); ++i) {
    const Finding& finding = verdict.findings()[i];
    Parameter& result = summary.parameters.emplace_back(parameter_of(job.names[i], finding));
    const int places = chains.filled_places();
    const std::vector<double> kept = chains.kept(i, places);
    if (job.draws == Draws::kMarkov &&
        (finding.rests_on_few_draws || has_few_deciding_draws(kept, chains.shape().chains, finding.estimate)))
      untrusted.push_back(i);
    if (options.keep > 0) result.draws = by_chain(kept, chains.shape().chains, (places - 1) / options.keep + 1);
    for (const double level : options.quantiles) result.chosen_quantiles[level] = kernels::kNaN;
    if (std::isnan(result.mean)) continue;
    if (!options.quantiles.empty()) {
      const std::vector<double> chosen = chains.quantiles(kept, options.quantiles);
      for (std::size_t k = 0; k < chosen.size(); ++k) result.chosen_quantiles[options.quantiles[k]] = chosen[k];
    }
    std::ranges::copy(chains.quantiles(kept, kQuantileLevels), result.quantiles.begin());
    result.histogram = histogram(sample_of(kept, chains.shape().chains, kDrawsInHistogram), result.quantiles.front(),
                                 result.quantiles.back());
  }
  withhold_far_quantiles(chains.filled_places(), chains.shape(), summary);
  withhold_error_bars(untrusted, summary);
}

void withhold_far_quantiles(int filled_places, const backend::Shape& shape, Summary& summary) {
  constexpr double kFewestDrawsBeyond = 5;
  const double kept_draws = static_cast<double>(filled_places) * shape.chains;
  const double surely_kept = 0.5 * shape.kept_places * shape.chains;  // thinning leaves half of the places empty
  std::vector<std::string> names;
  double farthest = 1;
  for (Parameter& parameter : summary.parameters) {
    bool has_lost_any = false;
    for (auto& [level, quantile] : parameter.chosen_quantiles) {
      const double share = share_beyond(level);
      const bool is_usual = level >= kQuantileLevels.front() && level <= kQuantileLevels.back();
      if (is_usual || !(parameter.sd > 0) || share * std::fmin(parameter.ess, kept_draws) >= kFewestDrawsBeyond)
        continue;
      quantile = kernels::kNaN;
      farthest = std::min(farthest, share);
      has_lost_any = true;
    }
    if (has_lost_any) names.push_back(parameter.name);
  }
  if (names.empty()) return;
  const double needed = std::round(kFewestDrawsBeyond / farthest);
  summary.notes.push_back(fmt::format(
      "No far quantiles for {}: too few draws lie beyond them. The farthest needs an ESS of {:.0f}{}.",
      text::listed(names), needed,
      needed > surely_kept ? ", which is more draws than this run keeps of each value" : ", which --ess can ask for"));
}

void withhold_error_bars(const std::vector<int>& positions, Summary& summary) {
  std::vector<std::string> unvaried;
  std::vector<std::string> erratic;
  for (const int position : positions) {
    Parameter& parameter = summary.parameters[position];
    (parameter.sd == 0 ? unvaried : erratic).push_back(parameter.name);
    parameter.mcse = parameter.ess = kernels::kNaN;
  }
  if (!unvaried.empty()) {
    summary.notes.push_back(
        fmt::format("No error bar for {}, which never varied: either the data fix it, or other values are rarer than "
                    "this run could see.",
                    text::listed(unvaried)));
  }
  if (!erratic.empty()) {
    summary.notes.push_back(
        fmt::format("No error bar for {}: a few draws decide the mean and the sd, as with a rare event or a heavy "
                    "tail. They do not decide the quantiles. A larger --ess may settle it.",
                    text::listed(erratic)));
  }
}

void refine_quantiles(const RunOptions& options, double ess, Ensemble& chains, Summary& summary) {
  const backend::Shape& shape = chains.shape();
  const auto all_chains = static_cast<double>(shape.chains);
  const double useful = std::min({static_cast<double>(summary.draws) * all_chains, 4 * ess, double{kKeptPerQuantity}});
  if (2 * chains.filled_places() * all_chains > useful) return;

  std::vector<QuantileSketch> sketches(summary.parameters.size());
  const auto add_kept = [&] {
    for (int i = 0; i < std::ssize(sketches); ++i) {
      std::vector<double> draws = chains.kept(i, chains.filled_places());
      std::erase_if(draws, [](double x) { return !std::isfinite(x); });
      if (std::isfinite(summary.parameters[i].mean)) sketches[i].add(std::move(draws));
    }
  };
  add_kept();
  const auto stride =
      std::bit_floor(static_cast<std::uint64_t>(static_cast<double>(summary.draws) * all_chains / useful));
  const auto round = static_cast<std::int64_t>(stride) * shape.kept_places;
  for (std::int64_t done = 0; done < summary.draws; done += round) {
    chains.forget();
    for (std::int64_t sweep = 1; sweep <= round; ++sweep) {
      chains.advance(1, false);
      const double share = static_cast<double>(done + sweep) / static_cast<double>(summary.draws + round);
      if (!options.on_progress || options.on_progress({false, chains.sweeps(), share})) continue;
      summary.problems.emplace_back("The run was interrupted, and its quantiles are from few draws.");
      summary.converged = false;
      summary.interrupted = true;
      return;
    }
    add_kept();
  }
  for (std::size_t i = 0; i < sketches.size(); ++i) {
    if (!std::isfinite(summary.parameters[i].mean)) continue;
    std::ranges::transform(kQuantileLevels, summary.parameters[i].quantiles.begin(),
                           [&](double level) { return sketches[i].quantile(level); });
    for (auto& [level, quantile] : summary.parameters[i].chosen_quantiles) {
      constexpr double kLeastShareInSketch = 0.005;  // its outermost centroids are too coarse for less
      if (std::isnan(quantile)) continue;
      const double nearest = std::clamp(level, kLeastShareInSketch, 1 - kLeastShareInSketch);
      const double refined = sketches[i].quantile(nearest);
      quantile = level < nearest   ? std::min(quantile, refined)
                 : level > nearest ? std::max(quantile, refined)
                                   : refined;
    }
  }
}

}  // namespace manychain::run
