#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "host/engine/diagnostics/statistics.hpp"
#include "host/text/source.hpp"
#include "manychain/output.hpp"

namespace manychain {
namespace {

struct Saved {
  std::string file;
  std::vector<std::string> names;
  std::vector<std::string> observed;
  checks::Numbers elpds;
  std::optional<std::string> why_withheld = {};
  double log_evidence = NAN;
  double log_evidence_mcse = NAN;
  std::string observations = {};  // NOLINT(readability-redundant-string-init): lets callers leave it out
  std::vector<int> folds = {};

  [[nodiscard]] bool has_criteria() const { return !names.empty(); }
  [[nodiscard]] bool has_elpds() const { return !elpds.empty(); }
  [[nodiscard]] bool has_evidence() const { return !std::isnan(log_evidence); }
};

void read_evidence(const nlohmann::json& summary, Saved& saved, std::vector<std::string>& warnings) {
  if (!summary.contains("observations")) return;
  saved.log_evidence = summary.at("log_evidence").get<double>();
  saved.log_evidence_mcse = summary.at("log_evidence_mcse").get<double>();
  saved.observations = summary.at("observations").get<std::string>();
  for (const std::string& warning : summary.value("evidence_warnings", std::vector<std::string>{}))
    warnings.push_back(fmt::format("{}: {}", saved.file, warning));
}

bool has_cross_validation(const std::pair<std::string, std::string>& named) {
  return nlohmann::json::parse(named.second, nullptr, false).contains("cross_validation");
}

Saved read_fit(const std::string& name, const std::string& json, Comparison& comparison) {
  std::vector<std::string>& warnings = comparison.warnings;
  const char* const elpd = comparison.is_cross_validated ? "elpd" : "elpd_loo";
  Saved saved{name, {}, {}, {}};
  try {
    const nlohmann::json summary = nlohmann::json::parse(json);
    if (summary.at("converged") != true) {
      text::fail(fmt::format("{} is of a run that has not converged, so it cannot be compared", saved.file),
                 {.help = "its `problems` say what to try"});
    }
    read_evidence(summary, saved, warnings);
    if (saved.has_evidence() && !summary.contains("criteria")) return saved;
    const nlohmann::json& criteria = summary.at(comparison.is_cross_validated ? "cross_validation" : "criteria");
    std::vector<std::string> own;
    for (const nlohmann::json& warning : criteria.at("warnings")) own.push_back(warning.get<std::string>());
    // No ranking is by WAIC. A saved summary has only the words to tell its warnings by.
    std::erase_if(own, [](const std::string& warning) { return warning.find("so WAIC is") != std::string::npos; });
    if (!criteria.at(elpd).is_number()) saved.why_withheld = fmt::format("{}", fmt::join(own, " "));
    for (const std::string& warning : own) warnings.push_back(fmt::format("{}: {}", saved.file, warning));
    std::vector<nlohmann::json> points = criteria.at("pointwise");
    // Models may state their observations in any order.
    std::ranges::stable_sort(points, {}, [](const nlohmann::json& x) { return x.at("name").get<std::string>(); });
    if (!points.at(0).contains("observed")) {
      text::fail(fmt::format("{} is of an earlier manychain, so it cannot be compared", saved.file),
                 {.note = "it does not record the observed values, and its elpd_loo may be wrong",
                  .help = "run the model again with `--criteria --json`"});
    }
    for (const nlohmann::json& point : points) {
      saved.names.push_back(point.at("name").get<std::string>());
      if (!saved.why_withheld) saved.elpds.push_back(point.at(elpd).get<double>());
      saved.observed.push_back(point.at("observed").get<std::string>());
      saved.folds.push_back(point.value("fold", 0));
    }
  } catch (const nlohmann::json::exception& error) {
    text::fail(
        fmt::format("{} holds no criteria to compare, and was not made with --evidence", saved.file),
        {.note = error.what(), .help = "save the output of `manychain run ... --json` with --criteria or --evidence"});
  }
  return saved;
}

void require_same_data(const Saved& a, const Saved& b) {
  const auto refuse = [&](const std::string& note) {
    text::fail(fmt::format("{} and {} are of different observations, so they cannot be compared", a.file, b.file),
               {.note = note});
  };
  if (!a.has_criteria() || !b.has_criteria()) return;
  const auto [in_a, in_b] = std::ranges::mismatch(a.names, b.names);
  if (in_a != a.names.end() || in_b != b.names.end()) {
    refuse(fmt::format("where the first has {}, the second has {}", in_a == a.names.end() ? "no more" : *in_a,
                       in_b == b.names.end() ? "no more" : *in_b));
  }
  for (std::size_t i = 0; i < a.observed.size(); ++i) {
    if (a.observed[i] != b.observed[i])
      refuse(fmt::format("{} is {} in the first, and {} in the second", a.names[i], a.observed[i], b.observed[i]));
  }
  if (a.folds != b.folds)
    text::fail(fmt::format("{} has other folds than {}, so they cannot be compared", b.file, a.file));
}

void rank_by_loo(const std::vector<Saved>& models, Comparison& comparison) {
  for (std::size_t i = 0; i < models.size(); ++i) {
    checks::Numbers differences(models[i].elpds.size());
    std::ranges::transform(models[i].elpds, models[0].elpds, differences.begin(), std::minus{});
    comparison.models[i].elpd_loo = checks::sum(models[i].elpds);
    comparison.models[i].difference = checks::sum(differences);
    comparison.models[i].se_difference = checks::standard_error(differences);
  }
}

void rank_by_evidence(const std::vector<Saved>& models, Comparison& comparison) {
  const Saved& best = *std::ranges::max_element(models, {}, &Saved::log_evidence);
  double total = 0;
  for (const Saved& model : models) {
    if (model.observations != best.observations) {
      text::fail(
          fmt::format("{} and {} are of different observations, so they cannot be compared", best.file, model.file),
          {.note = "the evidence is a density of the values that `~` models, so their names and values must agree"});
    }
    total += std::exp(model.log_evidence - best.log_evidence);
  }
  for (std::size_t i = 0; i < models.size(); ++i) {
    Comparison::Row& row = comparison.models[i];
    row.log_evidence = models[i].log_evidence;
    row.log_evidence_mcse = models[i].log_evidence_mcse;
    row.log_bayes_factor = row.log_evidence - best.log_evidence;
    row.log_bayes_factor_mcse = &models[i] == &best ? 0 : std::hypot(row.log_evidence_mcse, best.log_evidence_mcse);
    row.probability = std::exp(row.log_bayes_factor) / total;
  }
}

}  // namespace

Comparison compare(const std::vector<std::filesystem::path>& files) {
  if (files.size() < 2) text::fail("a comparison needs at least two files");
  std::vector<std::pair<std::string, std::string>> named;
  named.reserve(files.size());
  for (const std::filesystem::path& file : files) named.emplace_back(file.string(), text::read_source(file)->text);
  return compare_json(named);
}

Comparison compare_json(const std::vector<std::pair<std::string, std::string>>& named) {
  if (named.size() < 2) text::fail("a comparison needs at least two fits");
  Comparison comparison;
  std::vector<Saved> models;
  models.reserve(named.size());
  const auto validated = std::ranges::count_if(named, has_cross_validation);
  comparison.is_cross_validated = validated == std::ssize(named);
  if (validated > 0 && !comparison.is_cross_validated)
    comparison.warnings.emplace_back("Not all are cross-validated by refitting, so that is not compared.");
  for (const auto& [name, json] : named) models.push_back(read_fit(name, json, comparison));
  for (const Saved& model : models) require_same_data(models[0], model);
  const auto without_loo = std::ranges::find_if_not(models, &Saved::has_elpds);
  const auto without_evidence = std::ranges::find_if_not(models, &Saved::has_evidence);
  const char* const elpd = comparison.is_cross_validated ? "elpd_cv" : "elpd_loo";
  const bool by_loo = without_loo == models.end();
  const bool by_evidence = without_evidence == models.end();
  if (!by_loo && !by_evidence) {
    text::fail(fmt::format("{} has no {} to compare", without_loo->file, elpd),
               {.note = without_loo->why_withheld.value_or(without_evidence->file + " has no evidence")});
  }
  if (!by_loo && std::ranges::any_of(models, &Saved::has_criteria))
    comparison.warnings.push_back(
        fmt::format("{} has no {}, so only the evidence is compared.", without_loo->file, elpd));
  if (!by_evidence && std::ranges::any_of(models, &Saved::has_evidence))
    comparison.warnings.push_back(
        fmt::format("{} has no evidence, so only {} is compared.", without_evidence->file, elpd));
  std::ranges::stable_sort(models, std::greater{},
                           [&](const Saved& model) { return by_loo ? checks::sum(model.elpds) : model.log_evidence; });
  for (const Saved& model : models) comparison.models.push_back({model.file, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN});
  if (by_loo) rank_by_loo(models, comparison);
  if (by_evidence) rank_by_evidence(models, comparison);
  return comparison;
}

}  // namespace manychain
