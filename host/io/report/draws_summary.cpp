// The summary of saved draws, with what their file says of the run.
#include <fmt/format.h>

#include "host/io/output/read_draws.hpp"
#include "host/io/report/parameters.hpp"
#include "host/io/report/run_facts.hpp"
#include "host/io/report/summary_files.hpp"
#include "host/text/source.hpp"

namespace manychain {
namespace {

/// The draws hold without their labels, so a damaged line is passed over.
void add_stored_labels(const std::string& stored, DrawsSummary& summary) {
  const nlohmann::json labels = nlohmann::json::parse(stored, nullptr, false);
  for (DrawsSummary::Row& row : summary.parameters) {
    const auto own = labels.find(row.name);
    if (own == labels.end()) continue;
    if (own->is_array() && std::all_of(own->begin(), own->end(), [](const auto& label) { return label.is_string(); }))
      own->get_to(row.labels);
  }
}

}  // namespace

DrawsSummary summarise_draws(const std::filesystem::path& file, const std::vector<double>& quantiles,
                             const std::vector<std::filesystem::path>& summaries) {
  constexpr double kMostRhat = 1.01;
  if (!std::ranges::all_of(quantiles, [](double level) { return level > 0 && level < 1; }))
    text::fail("the probability of a quantile must lie between 0 and 1");
  output::Claims claims;
  claims.read(file);
  report::claim_summaries(summaries, claims);

  output::About about;
  const std::vector<output::Column> columns = output::read_draws(file, &about);
  DrawsSummary summary{{}, static_cast<int>(columns[0].chains.size()), std::ssize(columns[0].chains[0])};
  summary.parameters.reserve(columns.size());
  for (const output::Column& column : columns) summary.parameters.push_back(output::summarise(column, quantiles));
  for (const auto& [key, value] : about) {
    if (key == "labels") add_stored_labels(value, summary);
    if (key == "converged" && value == "false")
      summary.problems.emplace_back("The run that saved these draws had not converged.");
  }
  std::vector<std::string> unmixed;
  for (const DrawsSummary::Row& row : summary.parameters) {
    if (row.rhat > kMostRhat) unmixed.push_back(report::shown_name(row));
  }
  if (!unmixed.empty()) {
    summary.problems.insert(summary.problems.begin(),
                            fmt::format("R-hat is above {} for {}.", kMostRhat, text::listed(unmixed)));
  }

  for (const std::filesystem::path& table : summaries) {
    output::StagedFiles files;
    report::write_summary(files, table, summary);
    files.commit();
  }
  return summary;
}

}  // namespace manychain
