#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/report/run_facts.hpp"
#include "manychain/summary.hpp"

namespace manychain {
namespace {

using report::Row;

/// `x` down to the third significant digit of `scale`.
std::string rounded(double x, double scale) {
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

Row row_of(const Parameter& p) {
  // A long tail can make the sd far larger than the distances between quantiles.
  const double middle = p.quantiles[3] - p.quantiles[1];
  const double scale = middle > 0 ? std::fmin(p.sd, middle) : p.sd;
  Row row{p.name, rounded(p.mean, scale), rounded(p.sd, scale)};
  for (const double quantile : p.quantiles) row.push_back(rounded(quantile, scale));
  row.push_back(rounded(p.mcse, 10 * p.mcse));
  row.push_back(std::isnan(p.ess) ? "-" : fmt::format("{:.0f}", p.ess));
  row.push_back(std::isnan(p.rhat) ? "-" : fmt::format(fmt::runtime(p.rhat < 100 ? "{:.3f}" : "{:.2g}"), p.rhat));
  return row;
}

std::string figures_of_method(const Summary& summary) {
  std::string text;
  if (summary.acceptance) text += fmt::format("Acceptance: {:.3g}\n", *summary.acceptance);
  if (summary.divergences) text += fmt::format("Divergences: {}\n", *summary.divergences);
  if (summary.invalid_proposals.value_or(0) > 0)
    text += fmt::format("Proposals rejected as invalid or impossible: {}\n", *summary.invalid_proposals);
  if (summary.log_evidence) {
    const double mcse = summary.log_evidence_mcse.value_or(0);
    text += fmt::format("Log evidence: {} (mcse {:.2g})\n",
                        rounded(*summary.log_evidence, std::isfinite(mcse) ? 10 * mcse : 0), mcse);
  }
  if (summary.weight_ess) text += fmt::format("Weight ESS: {:.0f}\n", *summary.weight_ess);
  if (summary.pareto_k) text += fmt::format("Pareto k: {}\n", rounded(*summary.pareto_k, 1));
  return text.empty() ? "" : "\n" + text;
}

}  // namespace

std::string to_table(const Summary& summary) {
  std::vector<Row> rows{{"", "mean", "sd", "2.5%", "25%", "50%", "75%", "97.5%", "mcse", "ess", "rhat"}};
  std::ranges::transform(summary.parameters, std::back_inserter(rows), row_of);
  return report::aligned(rows) + figures_of_method(summary) +
         fmt::format(
             "\n{}. {} chains on the {}, each with {} warm-up sweeps and {} draws; seed {}; {:.2f} s ({:.2f} s "
             "to compile).\n",
             summary.converged ? "Converged" : "NOT CONVERGED", summary.chains,
             summary.backend == Backend::kCuda ? "GPU" : "CPU", summary.warmup, summary.draws, summary.seed,
             summary.seconds.total, summary.seconds.compile);
}

}  // namespace manychain
