#include <fmt/format.h>

#include <cmath>

#include "host/io/report/parameters.hpp"
#include "host/io/report/run_facts.hpp"
#include "manychain/batch.hpp"
#include "manychain/output.hpp"

namespace manychain {

namespace {

using report::Json;
using report::printed;

template <class Value>
Json json_of(const Value& value, const Json& more) {
  Json row{{"name", value.name}};
  std::vector<double> probabilities = report::shown_probabilities();
  if constexpr (requires { value.labels; }) {
    if (!value.labels.empty()) row["label"] = report::label_of(value.name, value.labels);
    for (const auto& chosen : value.chosen_quantiles) probabilities.push_back(chosen.first);
  }
  row.update({{"mean", value.mean}, {"sd", value.sd}});
  row.update(more);
  for (const double probability : report::shown_probabilities(probabilities))
    row["q" + report::per_cent(probability)] = report::quantile_at(value, probability);
  return row;
}

Json json_of(const Criteria& c) {
  Json points = Json::array();
  const bool has_refits = std::ranges::any_of(c.pointwise, [](const auto& x) { return x.refit_mcse.has_value(); });
  for (const Criteria::Point& point : c.pointwise) {
    points.push_back({{"name", point.name},
                      {"observed", point.observed},
                      {"elpd_loo", point.elpd_loo},
                      {"pareto_k", point.pareto_k}});
    if (has_refits)
      points.back().update({{"refit", point.refit_mcse.has_value()}, {"mcse", point.refit_mcse.value_or(NAN)}});
  }
  return {{"dic", c.dic},
          {"se_dic", c.se_dic},
          {"p_dic", c.p_dic},
          {"waic", c.waic},
          {"se_waic", c.se_waic},
          {"p_waic", c.p_waic},
          {"elpd_loo", c.elpd_loo},
          {"se_elpd_loo", c.se_elpd_loo},
          {"p_loo", c.p_loo},
          {"warnings", c.warnings},
          {"pointwise", std::move(points)}};
}

Json json_of(const CrossValidation& c) {
  Json points = Json::array();
  for (const auto& [name, observed, fold, elpd, mcse] : c.pointwise)
    points.push_back({{"name", name}, {"observed", observed}, {"fold", fold}, {"elpd", elpd}, {"mcse", mcse}});
  return {{"elpd", c.elpd},   {"se_elpd", c.se_elpd},   {"mcse", c.mcse},
          {"folds", c.folds}, {"warnings", c.warnings}, {"pointwise", std::move(points)}};
}

Json json_of(const Summary& summary) {
  Json parameters = Json::array();
  for (const Parameter& p : summary.parameters)
    parameters.push_back(json_of(p, {{"mcse", p.mcse}, {"ess", p.ess}, {"rhat", p.rhat}}));
  Json object{{"parameters", std::move(parameters)}};
  object.update(report::run_facts(summary));
  const auto add = [&](const char* key, const auto& figure) {
    if (figure) object[key] = *figure;
  };
  for (const auto& [name, levels] : summary.factors) object["factors"][name] = levels;
  add("acceptance", summary.acceptance);
  add("divergences", summary.divergences);
  add("invalid_proposals", summary.invalid_proposals);
  for (const auto& [name, place, invalid_proposals, failed_draws] : summary.relations) {
    object["relations"].push_back(
        {{"name", name}, {"place", place}, {"invalid_proposals", invalid_proposals}, {"failed_draws", failed_draws}});
  }
  if (!summary.notes.empty()) object["notes"] = summary.notes;
  add("log_evidence", summary.log_evidence);
  add("log_evidence_mcse", summary.log_evidence_mcse);
  if (!summary.evidence_warnings.empty()) object["evidence_warnings"] = summary.evidence_warnings;
  if (!summary.observations.empty()) object["observations"] = summary.observations;
  if (const std::optional<Tempering>& tempering = summary.tempering) {
    object["tempering"]["powers"] = tempering->powers;
    if (tempering->round_trips)
      object["tempering"].update(
          {{"rejection_rates", tempering->rejection_rates}, {"round_trips", *tempering->round_trips}});
  }
  add("weight_ess", summary.weight_ess);
  add("pareto_k", summary.pareto_k);
  for (const Prediction& p : summary.predictions)
    object["predictions"].push_back(json_of(p, {{"observed", p.observed}, {"share_below", p.share_below}}));
  if (summary.criteria) object["criteria"] = json_of(*summary.criteria);
  if (summary.cross_validation) object["cross_validation"] = json_of(*summary.cross_validation);
  return object;
}

}  // namespace

std::string to_json(const Summary& summary) { return printed(json_of(summary)); }

std::string to_json(const BatchFit& fit) {
  Json object{{"data", fit.name}};
  if (fit.summary) object.update(json_of(*fit.summary));
  if (fit.error) object["error"] = *fit.error;
  return printed(object, -1);
}

std::string to_json(const DrawsSummary& summary) {
  Json parameters = Json::array();
  for (const DrawsSummary::Row& p : summary.parameters)
    parameters.push_back(
        json_of(p, {{"mcse", p.mcse}, {"ess_bulk", p.ess_bulk}, {"ess_tail", p.ess_tail}, {"rhat", p.rhat}}));
  return printed({{"parameters", std::move(parameters)},
                  {"chains", summary.chains},
                  {"draws", summary.draws},
                  {"problems", summary.problems}});
}

std::string to_json(const Comparison& comparison) {
  Json models = Json::array();
  for (const Comparison::Row& m : comparison.models) {
    Json& row = models.emplace_back(Json{{"file", m.file}});
    if (!std::isnan(m.elpd_loo))
      row.update({{comparison.is_cross_validated ? "elpd_cv" : "elpd_loo", m.elpd_loo},
                  {"difference", m.difference},
                  {"se_difference", m.se_difference}});
    if (std::isnan(m.log_evidence)) continue;
    row.update({{"log_evidence", m.log_evidence},
                {"log_evidence_mcse", m.log_evidence_mcse},
                {"log_bayes_factor", m.log_bayes_factor},
                {"log_bayes_factor_mcse", m.log_bayes_factor_mcse},
                {"probability", m.probability}});
  }
  return printed({{"models", std::move(models)}, {"warnings", comparison.warnings}});
}

}  // namespace manychain
