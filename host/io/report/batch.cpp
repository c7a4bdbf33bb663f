#include "manychain/batch.hpp"

#include <fmt/format.h>

#include <limits>

#include "host/io/report/parameters.hpp"
#include "manychain/detail/batch_table.hpp"

namespace manychain {

std::string verdict_of(const BatchFit& fit) {
  return !fit.summary ? "refused" : fit.summary->converged ? "converged" : "not converged";
}

std::string to_table(const BatchFit& fit) {
  return fmt::format("{}: {}\n{}\n", fit.name, verdict_of(fit), fit.summary ? to_table(*fit.summary) : "");
}

namespace detail {

BatchTable::BatchTable(const ModelFiles& files, const RunOptions& options)
    : has_criteria_(files.criteria || files.summed_criteria || files.refits.loo || files.refits.folds ||
                    files.refits.leave_out),
      has_folds_(files.refits.folds || files.refits.leave_out),
      has_evidence_(options.evidence || weighs_draws(options.method)),
      probabilities_(report::shown_probabilities(options.quantiles)),
      names_{"mean", "sd"} {
  for (const double probability : probabilities_) names_.push_back("q" + report::per_cent(probability));
  names_.insert(names_.end(), {"mcse", "ess", "rhat"});
  if (has_criteria_) names_.insert(names_.end(), {"dic", "waic", "elpd_loo", "se_elpd_loo"});
  if (has_folds_) names_.insert(names_.end(), {"elpd_cv", "se_elpd_cv"});
  if (has_evidence_) names_.insert(names_.end(), {"log_evidence", "log_evidence_mcse"});
}

std::vector<BatchTable::Row> BatchTable::rows_of(const BatchFit& fit) const {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  if (!fit.summary || fit.summary->parameters.empty()) return {{"", "", std::vector(names_.size(), kNone)}};
  const Summary& summary = *fit.summary;
  std::vector<double> of_all;
  if (const std::optional<Criteria>& c = summary.criteria) of_all = {c->dic, c->waic, c->elpd_loo, c->se_elpd_loo};
  of_all.resize(has_criteria_ ? 4 : 0, kNone);
  if (const std::optional<CrossValidation>& c = summary.cross_validation; has_folds_)
    of_all.insert(of_all.end(), {c ? c->elpd : kNone, c ? c->se_elpd : kNone});
  if (has_evidence_)
    of_all.insert(of_all.end(), {summary.log_evidence.value_or(kNone), summary.log_evidence_mcse.value_or(kNone)});
  std::vector<Row> rows;
  rows.reserve(summary.parameters.size());
  for (const Parameter& p : summary.parameters) {
    std::vector<double>& figures =
        rows.emplace_back(Row{p.name, report::label_of(p.name, p.labels), {p.mean, p.sd}}).figures;
    for (const double probability : probabilities_) figures.push_back(report::quantile_at(p, probability));
    figures.insert(figures.end(), {p.mcse, p.ess, p.rhat});
    figures.insert(figures.end(), of_all.begin(), of_all.end());
  }
  return rows;
}

std::string BatchTable::message_of(const BatchFit& fit) {
  if (!fit.summary) return fit.error.value_or("");
  const Summary& summary = *fit.summary;
  std::vector<std::string> sentences = summary.problems;
  const auto add = [&](const std::vector<std::string>& more) {
    sentences.insert(sentences.end(), more.begin(), more.end());
  };
  add(summary.notes);
  if (summary.criteria) add(summary.criteria->warnings);
  if (summary.cross_validation) add(summary.cross_validation->warnings);
  add(summary.evidence_warnings);
  return fmt::to_string(fmt::join(sentences, " "));
}

}  // namespace detail
}  // namespace manychain
