#include "host/io/report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>

#include "host/io/report/parameters.hpp"

namespace manychain {
namespace {

using report::rounded;
using report::Row;

/// Down to the first digit of the Monte Carlo error, since later ones are noise. A long tail can make that error far
/// larger than the distances between quantiles, and a quantile far out in it is known only roughly.
template <class Value>
Row figures_of(const Value& value, double mcse, const std::vector<double>& probabilities) {
  const double middle = value.quantiles[3] - value.quantiles[1];
  const double scale = std::fmin(100 * mcse, middle > 0 ? 10 * middle : NAN);
  const double of_moments = std::isnan(mcse) ? value.sd : 100 * mcse;
  Row row{report::shown_name(value), rounded(value.mean, of_moments), rounded(value.sd, of_moments)};
  for (const double probability : probabilities) {
    const double quantile = report::quantile_at(value, probability);
    const double of_tail = std::abs(quantile - value.quantiles[2]) / 1000;
    row.push_back(rounded(quantile, of_tail > scale ? of_tail : scale));
  }
  return row;
}

std::string whole(double x) { return std::isnan(x) ? "-" : fmt::format("{:.0f}", x); }
std::string rhat_of(double x) {
  return std::isnan(x) ? "-" : fmt::format(fmt::runtime(x < 100 ? "{:.3f}" : "{:.2g}"), x);
}

Row header_with(const std::vector<double>& probabilities, const Row& more) {
  Row header{"", "mean", "sd"};
  for (const double probability : probabilities) header.push_back(report::per_cent(probability) + "%");
  header.insert(header.end(), more.begin(), more.end());
  return header;
}

std::string bars(const std::vector<int>& counts) {
  constexpr std::array kBlocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string text;
  for (const int count : counts) text += kBlocks.at(count == 0 ? 0 : 1 + 7 * count / std::ranges::max(counts));
  return text;
}

/// Of many, the most surprising.
std::string predictions_table(std::vector<Prediction> predictions) {
  constexpr std::size_t kMostShown = 20;
  if (predictions.empty()) return "";
  const std::size_t count = predictions.size();
  const auto inside = std::ranges::count_if(predictions, [](const Prediction& p) {
    return p.quantiles.front() <= p.observed && p.observed <= p.quantiles.back();
  });
  if (count > kMostShown) {
    std::ranges::stable_sort(predictions, std::greater{},
                             [](const Prediction& p) { return std::fmin(std::abs(p.share_below - 0.5), 1); });
    predictions.resize(kMostShown);
  }
  const std::vector<double> probabilities = report::shown_probabilities();
  std::vector<Row> rows{header_with(probabilities, {"observed", "share below"})};
  for (const Prediction& p : predictions) {
    rows.push_back(figures_of(p, p.sd / 50, probabilities));
    rows.back().insert(rows.back().end(), {rounded(p.observed, 0), fmt::format("{:.3f}", p.share_below)});
  }
  return fmt::format("\nPredictions: {} of {} observations lie in their 95% intervals.{}\n{}", inside, count,
                     count > kMostShown ? " These are the most surprising." : "", report::aligned(rows));
}

std::string warnings_of(const std::vector<std::string>& warnings) {
  std::string text;
  for (const std::string& warning : warnings) text += fmt::format("Warning: {}\n", warning);
  return text;
}

std::string figures_of_method(const Summary& summary) {
  std::string text;
  if (summary.acceptance) text += fmt::format("Acceptance: {:.3g}\n", *summary.acceptance);
  if (summary.divergences) text += fmt::format("Divergences: {}\n", *summary.divergences);
  for (const RelationCounts& relation : summary.relations) {
    if (relation.invalid_proposals == 0) continue;
    text += fmt::format("Proposals for {} ({}) rejected as invalid or impossible: {}\n", relation.name, relation.place,
                        relation.invalid_proposals);
  }
  if (const std::optional<Tempering>& tempering = summary.tempering; tempering && tempering->round_trips) {
    // Draws from the prior may be impossible, so their rate is not tuned.
    const std::span rates = tempering->rejection_rates;
    const auto [least, most] =
        std::ranges::minmax(rates.subspan(tempering->powers[0] == 0 && rates.size() > 1 ? 1 : 0));
    text += fmt::format("Tempering: {} rungs, which refuse {:.0f}% to {:.0f}% of swaps; {} round trips\n",
                        tempering->powers.size(), 100 * least, 100 * most, *tempering->round_trips);
  } else if (tempering) {
    text += fmt::format("Sequential Monte Carlo: {} stages\n", tempering->powers.size() - 1);
  }
  if (summary.log_evidence) text += report::describe_evidence(summary) + "\n";
  if (summary.weight_ess) text += fmt::format("Weight ESS: {:.0f}\n", *summary.weight_ess);
  if (summary.pareto_k) text += fmt::format("Pareto k: {}\n", rounded(*summary.pareto_k, 1));
  for (const std::string& note : summary.notes) text += note + "\n";
  return text.empty() ? "" : "\n" + text;
}

}  // namespace

std::string report::rounded(double x, double scale) {
  if (std::isnan(x)) return "-";
  if (x == 0) return "0";  // also for -0
  if (!(scale > 0) || std::isinf(x)) return fmt::format("{:.6g}", x);
  const int last_digit = static_cast<int>(std::floor(std::log10(scale))) - 2;
  const int first_digit = static_cast<int>(std::floor(std::log10(std::abs(x))));
  if (first_digit < 12 && last_digit >= -7) {
    const int decimals = std::max(0, -last_digit);
    return fmt::format("{:.{}f}", std::abs(x) < 0.5 * std::pow(10.0, -decimals) ? 0 : x, decimals);
  }
  return fmt::format("{:.{}e}", x, std::clamp(first_digit - last_digit, 1, 15));
}

std::vector<Row> report::parameter_rows(const Summary& summary) {
  const std::vector<double> probabilities = probabilities_in(summary.parameters);
  std::vector<Row> rows{header_with(probabilities, {"mcse", "ess", "rhat"})};
  for (const Parameter& p : summary.parameters) {
    rows.push_back(figures_of(p, p.mcse, probabilities));
    rows.back().insert(rows.back().end(), {rounded(p.mcse, 10 * p.mcse), whole(p.ess), rhat_of(p.rhat)});
  }
  return rows;
}

std::vector<Row> report::parameter_rows(const DrawsSummary& summary) {
  const std::vector<double> probabilities = probabilities_in(summary.parameters);
  std::vector<Row> rows{header_with(probabilities, {"mcse", "bulk ess", "tail ess", "rhat"})};
  for (const DrawsSummary::Row& p : summary.parameters) {
    rows.push_back(figures_of(p, p.mcse, probabilities));
    rows.back().insert(rows.back().end(),
                       {rounded(p.mcse, 10 * p.mcse), whole(p.ess_bulk), whole(p.ess_tail), rhat_of(p.rhat)});
  }
  return rows;
}

std::vector<Row> report::criteria_rows(const Criteria& criteria) {
  const auto row = [](const char* name, auto... figures) { return Row{name, rounded(figures, 10)...}; };
  return {{"", "estimate", "se", "parameters"},
          row("DIC", criteria.dic, criteria.se_dic, criteria.p_dic),
          row("WAIC", criteria.waic, criteria.se_waic, criteria.p_waic),
          row("elpd_loo", criteria.elpd_loo, criteria.se_elpd_loo, criteria.p_loo)};
}

std::string report::describe_evidence(const Summary& summary) {
  const double mcse = summary.log_evidence_mcse.value_or(0);
  return fmt::format("Log evidence: {} (mcse {:.2g})",
                     rounded(summary.log_evidence.value_or(NAN), std::isfinite(mcse) ? 10 * mcse : 0), mcse);
}

std::string report::describe_refits(const Summary& summary) {
  std::string text;
  const auto is_refit = [](const Criteria::Point& point) { return point.refit_mcse.has_value(); };
  if (const auto count = summary.criteria ? std::ranges::count_if(summary.criteria->pointwise, is_refit) : 0; count > 0)
    text += fmt::format("Exact refits in elpd_loo: {} of {}.\n", count, summary.criteria->pointwise.size());
  if (const std::optional<CrossValidation>& c = summary.cross_validation) {
    text += fmt::format("Cross-validation in {} folds: elpd {} (se {}, mcse {}).\n{}", c->folds, rounded(c->elpd, 10),
                        rounded(c->se_elpd, 10), rounded(c->mcse, 10 * c->mcse), warnings_of(c->warnings));
  }
  return text;
}

std::string report::describe_run(const Summary& summary) {
  const bool has_particles = summary.tempering && !summary.tempering->round_trips;
  return fmt::format("{} {} on the {}, each with {} {} and {} draws; seed {}; {:.2f} s ({:.2f} s to prepare).",
                     summary.chains, has_particles ? "particles" : "chains",
                     summary.backend == Backend::kCuda ? "GPU" : "CPU", summary.warmup,
                     has_particles ? "moves" : "warm-up sweeps", summary.draws, summary.seed, summary.seconds.total,
                     summary.seconds.compile);
}

std::string to_table(const Summary& summary) {
  std::istringstream lines(report::aligned(report::parameter_rows(summary)));
  std::string text;
  std::string line;
  for (std::size_t row = 0; std::getline(lines, line); ++row) {
    const std::string shape =
        row > 0 && row <= summary.parameters.size() ? bars(summary.parameters[row - 1].histogram) : "";
    text += fmt::format("{}{}{}\n", line, shape.empty() ? "" : "  ", shape);
  }
  text += figures_of_method(summary) + predictions_table(summary.predictions);
  if (summary.criteria)
    text += "\n" + report::aligned(report::criteria_rows(*summary.criteria)) + warnings_of(summary.criteria->warnings);
  if (const std::string refits = report::describe_refits(summary); !refits.empty()) text += "\n" + refits;
  return text +
         fmt::format("\n{}. {}\n", summary.converged ? "Converged" : "NOT CONVERGED", report::describe_run(summary));
}

std::string to_table(const DrawsSummary& summary) {
  return fmt::format("{}\n{}Chains: {}. Draws in each: {}.\n", report::aligned(report::parameter_rows(summary)),
                     warnings_of(summary.problems), summary.chains, summary.draws);
}

std::string to_table(const Comparison& comparison) {
  const Comparison::Row& first = comparison.models.at(0);
  std::vector<Row> rows;
  const auto add = [&](std::string name, const Row& of_loo, const Row& of_evidence) {
    Row& row = rows.emplace_back(Row{std::move(name)});
    if (!std::isnan(first.elpd_loo)) row.insert(row.end(), of_loo.begin(), of_loo.end());
    if (!std::isnan(first.log_evidence)) row.insert(row.end(), of_evidence.begin(), of_evidence.end());
  };
  add("", {comparison.is_cross_validated ? "elpd_cv" : "elpd_loo", "difference", "its se"},
      {"log evidence", "log Bayes factor", "its mcse", "probability"});
  for (const Comparison::Row& m : comparison.models) {
    add(m.file, {rounded(m.elpd_loo, 10), rounded(m.difference, 10), rounded(m.se_difference, 10)},
        {rounded(m.log_evidence, 1), rounded(m.log_bayes_factor, 1), rounded(m.log_bayes_factor_mcse, 1),
         fmt::format("{:.2g}", m.probability)});
  }
  return report::aligned(rows) + warnings_of(comparison.warnings);
}

}  // namespace manychain
