#include <fmt/format.h>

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
};

Saved read_criteria(const std::string& name, const std::string& json, std::vector<std::string>& warnings) {
  Saved saved{name, {}, {}, {}};
  try {
    const nlohmann::json summary = nlohmann::json::parse(json);
    const nlohmann::json& criteria = summary.at("criteria");
    if (summary.at("converged") != true) {
      text::fail(fmt::format("{} is of a run that has not converged, so it cannot be compared", saved.file),
                 {.help = "its `problems` say what to try"});
    }
    std::vector<std::string> own;
    for (const nlohmann::json& warning : criteria.at("warnings")) own.push_back(warning.get<std::string>());
    if (!criteria.at("elpd_loo").is_number()) saved.why_withheld = fmt::format("{}", fmt::join(own, " "));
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
      if (!saved.why_withheld) saved.elpds.push_back(point.at("elpd_loo").get<double>());
      saved.observed.push_back(point.at("observed").get<std::string>());
    }
  } catch (const nlohmann::json::exception& error) {
    text::fail(fmt::format("{} holds no criteria to compare", saved.file),
               {.note = error.what(), .help = "save the output of `manychain run ... --criteria --json`"});
  }
  return saved;
}

void require_same_data(const Saved& a, const Saved& b) {
  const auto refuse = [&](const std::string& note) {
    text::fail(fmt::format("{} and {} are of different observations, so they cannot be compared", a.file, b.file),
               {.note = note});
  };
  const auto [in_a, in_b] = std::ranges::mismatch(a.names, b.names);
  if (in_a != a.names.end() || in_b != b.names.end()) {
    refuse(fmt::format("where the first has {}, the second has {}", in_a == a.names.end() ? "no more" : *in_a,
                       in_b == b.names.end() ? "no more" : *in_b));
  }
  for (std::size_t i = 0; i < a.observed.size(); ++i) {
    if (a.observed[i] != b.observed[i])
      refuse(fmt::format("{} is {} in the first, and {} in the second", a.names[i], a.observed[i], b.observed[i]));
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
  for (const auto& [name, json] : named) models.push_back(read_criteria(name, json, comparison.warnings));
  for (const Saved& model : models) {
    require_same_data(models[0], model);
    if (model.why_withheld)
      text::fail(fmt::format("{} has no elpd_loo to compare", model.file), {.note = *model.why_withheld});
  }
  std::ranges::stable_sort(models, std::greater{}, [](const Saved& model) { return checks::sum(model.elpds); });
  for (const Saved& model : models) {
    checks::Numbers differences(model.elpds.size());
    std::ranges::transform(model.elpds, models[0].elpds, differences.begin(), std::minus{});
    comparison.models.push_back(
        {model.file, checks::sum(model.elpds), checks::sum(differences), checks::standard_error(differences)});
  }
  return comparison;
}

}  // namespace manychain
