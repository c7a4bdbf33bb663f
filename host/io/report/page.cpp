#include "host/io/report/page.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "host/io/report/figure.hpp"
#include "host/io/report/html.hpp"
#include "host/io/report/plots.hpp"
#include "host/io/report/table.hpp"

namespace manychain::report {
namespace {

std::string verdict(const Summary& summary) {
  return fmt::format(
      R"(<div class="{}" id="verdict"><b>{}</b> {}{}</div>)", summary.converged ? "good" : "bad",
      summary.converged ? "The chains have converged."
                        : "The chains have not converged, so do not rely on these figures.",
      escaped(describe_run(summary)),
      items(summary.problems) + items(summary.notes) +
          (summary.log_evidence ? items({describe_evidence(summary)}) + items(summary.evidence_warnings) : ""));
}

std::string rates_table(const Material& material) {
  std::vector<Row> rows{{"", "acceptance"}};
  for (const auto& [update, rate] : std::span(material.rates).first(std::min<std::size_t>(100, material.rates.size())))
    rows.push_back({update, fmt::format("{:.2f}", rate)});
  return material.rates.empty() ? "" : table(rows);
}

/// The plots of arrays go by code.
std::string factors_table(const Summary& summary) {
  constexpr std::size_t kMostLevels = 200;
  std::vector<Row> rows{{"", "code", "level"}};
  for (const auto& [name, levels] : summary.factors) {
    for (std::size_t i = 0; i < std::min(levels.size(), kMostLevels); ++i)
      rows.push_back({name, fmt::to_string(i + 1), levels[i]});
  }
  return summary.factors.empty() ? "" : table(rows);
}

}  // namespace

std::string page(const Summary& summary, const Material& material) {
  const std::string title = std::filesystem::path(material.model->name).filename().string();
  const std::string refits = describe_refits(summary);
  return page_head(title) + verdict(summary) + section("Posterior", "", table(parameter_rows(summary))) +
         section("Densities", "Of the first 24 monitored values.", density_plots(summary, material)) +
         section("Traces",
                 "Three chains by sweep, over the band that holds 95% of chains. The grey part is warm-up, which is "
                 "discarded.",
                 trace_plots(summary, material.traces)) +
         section("Arrays", "Medians, with 50% and 95% intervals.", interval_plots(summary)) +
         section("Factors", "The codes of the first 200 levels of each.", factors_table(summary)) +
         section("Pairs", "The most correlated of the first 200 values.", pair_plots(summary, material)) +
         section("Predictions", "The data, in orange, against 50% and 95% intervals of fresh draws.",
                 prediction_plots(summary)) +
         section("Criteria", "",
                 summary.criteria ? table(criteria_rows(*summary.criteria)) + items(summary.criteria->warnings) : "") +
         section("Refits", "", refits.empty() ? "" : tagged("pre", refits)) +
         section("Samplers", "Gibbs and slice updates always accept.",
                 rates_table(material) + tagged("pre", material.plan)) +
         section("Model", "", tagged("pre", material.model->text)) + "\n</html>\n";
}

}  // namespace manychain::report
