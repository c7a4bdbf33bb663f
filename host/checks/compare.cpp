#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "host/checks/statistics.hpp"
#include "host/text/source.hpp"
#include "manychain/output.hpp"

namespace manychain {
namespace {

struct Saved {
  std::string file;
  std::vector<std::string> names;
  checks::Numbers elpds;
  std::string observations;  // empty if the file does not record them
};

Saved read_criteria(const std::filesystem::path& file, Comparison& comparison) {
  std::vector<std::string>& warnings = comparison.warnings;
  Saved saved{file.string(), {}, {}, {}};
  try {
    const nlohmann::json summary = nlohmann::json::parse(text::read_source(file)->text);
    std::multimap<std::string, double> points;  // by name, since models may state them in any order
    for (const nlohmann::json& point : summary.at("criteria").at("pointwise"))
      points.emplace(point.at("name").get<std::string>(), point.at("elpd_loo").get<double>());
    for (const auto& [name, elpd] : points) {
      saved.names.push_back(name);
      saved.elpds.push_back(elpd);
    }
    saved.observations = summary.at("criteria").value("observations", "");
    if (summary.at("converged") != true) {
      comparison.converged = false;
      comparison.problems.push_back(fmt::format("{}: The run had not converged.", saved.file));
      warnings.push_back(comparison.problems.back());
    }
    for (const nlohmann::json& warning : summary.at("criteria").at("warnings"))
      warnings.push_back(fmt::format("{}: {}", saved.file, warning.get<std::string>()));
  } catch (const nlohmann::json::exception& error) {
    text::fail(fmt::format("{} holds no criteria to compare", saved.file),
               {.note = error.what(), .help = "save the output of `manychain run ... --criteria --json`"});
  }
  return saved;
}

}  // namespace

Comparison compare(const std::vector<std::filesystem::path>& files) {
  if (files.size() < 2) text::fail("a comparison needs at least two files");
  Comparison comparison;
  std::vector<Saved> models;
  for (const std::filesystem::path& file : files) {
    models.push_back(read_criteria(file, comparison));
    if (models.back().names != models[0].names)
      text::fail(fmt::format("{} and {} are of different observations, so they cannot be compared", models[0].file,
                             file.string()));
    const std::string& values = models.back().observations;
    for (const Saved& other : models) {
      if (values.empty() || other.observations.empty() || other.observations == values) continue;
      text::fail(fmt::format("the observations of {} and {} have different values, so they cannot be compared",
                             other.file, file.string()),
                 {.help = "fit both to the same response, on the same scale"});
    }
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
