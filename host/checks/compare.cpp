#include <fmt/format.h>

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
};

Saved read_criteria(const std::filesystem::path& file, std::vector<std::string>& warnings) {
  Saved saved{file.string(), {}, {}};
  try {
    const nlohmann::json summary = nlohmann::json::parse(text::read_source(file)->text);
    for (const nlohmann::json& point : summary.at("criteria").at("pointwise")) {
      saved.names.push_back(point.at("name").get<std::string>());
      saved.elpds.push_back(point.at("elpd_loo").get<double>());
    }
    if (summary.at("converged") != true) warnings.push_back(fmt::format("{}: The run had not converged.", saved.file));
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
    models.push_back(read_criteria(file, comparison.warnings));
    if (models.back().names != models[0].names)
      text::fail(fmt::format("{} and {} are of different observations, so they cannot be compared", models[0].file,
                             file.string()));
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
