#include "host/engine/run/weighted.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/engine/diagnostics/critical_values.hpp"
#include "host/engine/diagnostics/diagnostics.hpp"
#include "host/engine/diagnostics/figures.hpp"
#include "host/engine/diagnostics/pareto.hpp"
#include "host/engine/diagnostics/units.hpp"
#include "host/engine/run/draws.hpp"
#include "host/engine/run/partition.hpp"
#include "host/engine/run/policy.hpp"
#include "host/text/source.hpp"
#include "kernels/reduce/record_weighted.hpp"

namespace manychain::run {
namespace {

/// Below this the error bars themselves are too uncertain.
constexpr double kFewestEffectiveDraws = 100;
/// The Pareto k below which the weights have a finite variance. Without one the error bars are too small.
constexpr double kLightTail = 0.5;
constexpr double kClearlyLightTail = 0.4;

void add_weighted_quantiles(const std::vector<double>& values, const std::vector<double>& log_weights,
                            const std::vector<double>& chosen_levels, Parameter& parameter) {
  const double largest = std::ranges::max(log_weights);
  std::vector<std::pair<double, double>> sorted;
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double weight = std::exp(log_weights[i] - largest);
    if (weight > 0 && !std::isnan(values[i])) total += sorted.emplace_back(values[i], weight).second;
  }
  std::ranges::sort(sorted);
  const auto quantile = [&](double level) {
    double below = 0;
    for (const auto& [value, weight] : sorted) {
      if ((below += weight) >= level * total) return value;
    }
    return kernels::kNaN;
  };
  std::ranges::transform(kQuantileLevels, parameter.quantiles.begin(), quantile);
  for (const double level : chosen_levels) parameter.chosen_quantiles[level] = quantile(level);
}

/// Kept draws, as [place][chain]: where each lies among the device's places, and its log weight.
struct Thinned {
  std::vector<std::size_t> positions;
  std::vector<double> log_weights;
};

/// Merges runs of places as the chains do, until each chain has at most `keep`.
Thinned thin_by_weight(const std::vector<double>& log_weights, std::size_t chains, int keep, std::uint64_t seed) {
  const std::size_t stride = (log_weights.size() / chains - 1) / keep + 1;
  Thinned thinned;
  for (std::size_t i = 0; i < log_weights.size(); ++i) {
    const auto place = static_cast<kernels::Word>(i / chains);
    const auto chain = static_cast<kernels::Word>(i % chains);
    if (place % stride == 0) {
      thinned.positions.push_back(i);
      thinned.log_weights.push_back(log_weights[i]);
      continue;
    }
    const std::size_t run = place / stride * chains + chain;
    const double total = thinned.log_weights[run] = kernels::log_add(thinned.log_weights[run], log_weights[i]);
    const kernels::Stream<double> stream{chain, seed, place, static_cast<kernels::Word>(kernels::kKeepingSite)};
    if (std::log(stream.branch(1).uniform()) < log_weights[i] - total) thinned.positions[run] = i;
  }
  return thinned;
}

[[noreturn]] void refuse_infinite_weight() {
  text::fail(
      "a draw has an infinite weight",
      {.note = "either the target's density is infinite there, as it may be on a bound, or the proposal drew NaN "
               "or a point that its own density rules out"});
}

class WeightedRun {
 public:
  WeightedRun(const Job& job, const RunOptions& options, Ensemble& chains, Pacer& pacer, SamplingState& state,
              Summary& summary)
      : job_(job),
        options_(options),
        chains_(chains),
        summary_(summary),
        pacer_(pacer),
        state_(state),
        log_weight_(job.rows.watched - 1) {}

  void sample() {
    constexpr double kMargin = 1.15;
    constexpr double kLeastGrowth = 2;
    constexpr double kMostGrowth = 16;
    const int chains = chains_.shape().chains;
    const std::int64_t cap = most_independent_draws(job_.cost, options_.ess, chains);
    std::int64_t& draws = state_.goal;
    while (true) {
      pacer_.advance_to(draws);
      estimate();
      const double shortfall = options_.ess / (least_ess() * ess_confidence_factor(chains - 1));
      if (options_.draws || pacer_.is_stopped() || (shortfall <= 1 && !has_collapsed())) return;
      if (draws >= cap) break;
      state_.had_heavy_tail = has_heavy_tail_;
      draws = std::min<std::int64_t>(
          cap, std::llround(
                   std::ceil(static_cast<double>(draws) * std::clamp(kMargin * shortfall, kLeastGrowth, kMostGrowth))));
    }
    capped_ = true;
  }

  void summarise() {
    summary_.draws = chains_.draws();
    const std::vector<double> log_weights = chains_.kept(log_weight_, places());
    const Thinned thinned =
        options_.keep > 0 ? thin_by_weight(log_weights, summary_.chains, options_.keep, options_.seed) : Thinned{};
    for (int i = 0; i < log_weight_; ++i) {
      const std::vector<double> values = chains_.kept(i, places());
      add_weighted_quantiles(values, log_weights, options_.quantiles, summary_.parameters[i]);
      if (options_.keep == 0) continue;
      std::vector<double> chosen(thinned.positions.size());
      std::ranges::transform(thinned.positions, chosen.begin(), [&](std::size_t at) { return values[at]; });
      summary_.parameters[i].draws = by_chain(chosen, summary_.chains, 1);
    }
    if (options_.keep > 0) summary_.log_weights = by_chain(thinned.log_weights, summary_.chains, 1);
    summary_.problems = problems();
    summary_.converged = summary_.problems.empty();
    std::vector<int> untrusted;
    for (int i = 0; i < log_weight_; ++i) {
      if (!job_.is_known_constant(i) && rests_on_few_chains(i)) untrusted.push_back(i);
    }
    withhold_far_quantiles(places(), chains_.shape(), summary_);
    withhold_error_bars(untrusted, summary_);
  }

 private:
  [[nodiscard]] bool rejects() const { return job_.draws == Draws::kRejection; }
  [[nodiscard]] double proposals() const { return static_cast<double>(chains_.draws()) * chains_.shape().chains; }

  [[nodiscard]] int places() const {
    const auto draws = static_cast<kernels::Word>(chains_.draws());
    return static_cast<int>((draws - 1) / kernels::draws_per_place(draws, chains_.shape().kept_places) + 1);
  }

  void check_bound() const {
    const std::vector<double> tallies = chains_.mean_tallies();
    if (tallies[kernels::kViolations] == 0) return;
    if (!std::isfinite(tallies[kernels::kExcess])) refuse_infinite_weight();
    text::fail(
        fmt::format(
            "the bound is too low: {:.0f} of {:.0f} proposals exceeded it, by {:.3g} on average in the logarithm",
            tallies[kernels::kViolations] * proposals(), proposals(),
            tallies[kernels::kExcess] / tallies[kernels::kViolations]),
        {.help = "raise it to the maximum of the target's log density minus the proposal's. If there is none, the "
                 "proposal needs heavier tails"});
  }

  void estimate() {
    if (rejects()) check_bound();
    const std::vector<kernels::WeightedMoments> moments = chains_.weighted_moments();
    const kernels::WeightedMoments& weights = moments.back();
    if (weights.log_weight == kernels::kInfinity) refuse_infinite_weight();
    const bool has_weight = std::isfinite(weights.log_weight);
    weight_ess_ = has_weight ? std::exp(2 * weights.log_weight - weights.log_squares) : 0;
    summary_.log_evidence = weights.log_weight - std::log(proposals()) + job_.log_bound;
    summary_.log_evidence_mcse = std::sqrt(std::max(1 / weight_ess_ - 1 / proposals(), 0.0));
    if (rejects()) {
      summary_.acceptance = weight_ess_ / proposals();
    } else {
      summary_.weight_ess = weight_ess_;
      judge_tail(*(summary_.pareto_k = pareto_k(chains_.kept(log_weight_, places()))));
    }
    summary_.parameters.clear();
    for (int i = 0; i < log_weight_; ++i) {
      const double unit = unit_of(moments[i].mean);
      const kernels::WeightedMoments own =
          unit == 1 ? moments[i] : weighted_moments_in_unit(chains_, i, places(), unit);
      const double sd = has_weight ? unit * std::sqrt(own.variance) : kernels::kNaN;
      const double mcse = sd == 0 ? 0 : unit * std::sqrt(own.spread / (1 - own.share_squares));
      summary_.parameters.push_back({job_.names[i], has_weight ? moments[i].mean : kernels::kNaN, sd, mcse,
                                     std::pow(sd / mcse, 2), kernels::kNaN});
    }
  }

  /// Whether a quantity never varied, or a few chains' means hold most of the spread of all.
  [[nodiscard]] bool rests_on_few_chains(int quantity) const {
    constexpr int kMostLookedAt = 1 << 16;
    constexpr double kFewestDeciding = 4;
    const Parameter& parameter = summary_.parameters[quantity];
    if (!(parameter.sd > 0)) return parameter.sd == 0;
    const std::vector<int> chosen = counting(0, std::min(summary_.chains, kMostLookedAt));
    const int first = job_.rows.first_mean();
    const std::vector<double> rows = chains_.read(chosen, std::array{first + quantity, first + log_weight_});
    std::vector<double> deviations;
    for (std::size_t at = 0; at < rows.size(); at += 2) {
      if (std::isfinite(rows[at + 1])) deviations.push_back((rows[at] - parameter.mean) / parameter.sd);
    }
    return count_deciding(deviations) < std::min(kFewestDeciding, summary_.chains / 16.0);
  }

  [[nodiscard]] double least_ess() const {
    double least = weight_ess_;
    for (const Parameter& parameter : summary_.parameters) least = std::fmin(least, parameter.ess);
    return least;
  }

  /// More draws may show that a tail which looked heavy has an end. Then k falls far. Asking for less would let the
  /// run stop on a lucky estimate.
  void judge_tail(double k) {
    largest_k_ = std::min(state_.had_heavy_tail ? kClearlyLightTail : kLightTail, 1 - 1 / std::log10(proposals() + 10));
    has_heavy_tail_ = k > largest_k_;
  }

  [[nodiscard]] bool has_collapsed() const { return weight_ess_ < kFewestEffectiveDraws || has_heavy_tail_; }

  [[nodiscard]] std::vector<std::string> problems() const {
    std::vector<std::string> found;
    if (pacer_.is_stopped()) found.emplace_back(kProblemOfInterruption);
    if (rejects() && (capped_ || has_collapsed())) {
      found.push_back(fmt::format("Only {:.0f} of {:.0f} proposals were accepted.", weight_ess_, proposals()));
    } else if (has_collapsed()) {
      found.push_back(
          fmt::format("The weights have collapsed onto a few draws: {:.0f} proposals are worth {:.1f}, and Pareto k is "
                      "{:.2f}, where above {:.2g} is too high.",
                      proposals(), weight_ess_, summary_.pareto_k.value_or(0), largest_k_));
    } else if (capped_) {
      found.push_back(fmt::format("Sampling stopped at its limit of {:.0f} proposals, with an ESS of {:.0f}.",
                                  proposals(), least_ess()));
    }
    if (capped_ || has_collapsed()) {
      found.emplace_back(
          "The proposal is too unlike the target, as it nearly always is with many unknowns or much data. Use MCMC.");
    }
    std::vector<std::string> constant;
    for (const Parameter& parameter : std::span(summary_.parameters).first(job_.must_vary)) {
      if (parameter.sd == 0 && !has_collapsed()) constant.push_back(parameter.name);
    }
    if (!constant.empty())
      found.push_back(
          fmt::format("{} never varied. The error bar of a rare event cannot be trusted.", text::listed(constant)));
    std::vector<std::string> not_finite;
    for (const Parameter& parameter : summary_.parameters) {
      if (weight_ess_ > 0 && !std::isfinite(parameter.sd)) not_finite.push_back(parameter.name);
    }
    if (!not_finite.empty())
      found.push_back(
          fmt::format("Some draws of {} are infinite, too large or not numbers.", text::listed(not_finite)));
    return found;
  }

  const Job& job_;
  const RunOptions& options_;
  Ensemble& chains_;
  Summary& summary_;
  Pacer& pacer_;
  SamplingState& state_;
  int log_weight_;  // its place among the watched quantities
  double weight_ess_ = 0;
  double largest_k_ = 0;
  bool has_heavy_tail_ = false;
  bool capped_ = false;
};

}  // namespace

std::int64_t first_weighted_goal(const RunOptions& options, int chains) {
  constexpr double kMargin = 1.3;
  constexpr double kFewestForParetoK = 1 << 16;
  return options.draws.value_or(std::llround(std::ceil(std::max(kMargin * options.ess, kFewestForParetoK) / chains)));
}

std::vector<std::string> find_differences(const Job& job, int chains, const std::vector<kernels::WeightedMoments>& one,
                                          const std::vector<kernels::WeightedMoments>& other) {
  const double errors = largest_t(chains - 1, kFinalFalseAlarm / static_cast<double>(job.names.size()));
  const auto variance = [](const kernels::WeightedMoments& own) { return own.spread / (1 - own.share_squares); };
  const auto has_error_bars = [](const kernels::WeightedMoments& weights) {
    return 2 * weights.log_weight - weights.log_squares > std::log(kFewestEffectiveDraws);
  };
  std::vector<std::string> names;
  for (std::size_t i = 0; i < job.names.size() && has_error_bars(one.back()) && has_error_bars(other.back()); ++i) {
    if (variance(one[i]) > 0 && variance(other[i]) > 0 &&
        std::abs(one[i].mean - other[i].mean) > errors * std::sqrt(variance(one[i]) + variance(other[i])))
      names.push_back(job.names[i]);
  }
  return names;
}

void sample_weighted(const Job& job, const RunOptions& options, Ensemble& chains, Pacer& pacer, SamplingState& state,
                     Summary& summary) {
  WeightedRun run(job, options, chains, pacer, state, summary);
  run.sample();
  run.summarise();
}

}  // namespace manychain::run
