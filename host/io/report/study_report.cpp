#include "host/io/report/study_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "host/engine/diagnostics/statistics.hpp"
#include "host/io/report/figure.hpp"
#include "host/io/report/html.hpp"
#include "host/io/report/table.hpp"
#include "host/text/source.hpp"

namespace manychain {
namespace report {
namespace {

constexpr int kStudyFigure = 232;

std::vector<Row> study_rows(const Study& study) {
  const auto with_error = [](double x, double mcse) {
    return fmt::format("{} ({})", rounded(x, 10 * mcse), rounded(mcse, 10 * mcse));
  };
  const auto share = [](double x, double mcse) {
    return std::isnan(x) ? "-" : fmt::format("{:.1f} ({:.1f})", 100 * x, 100 * mcse);
  };
  std::vector<Row> rows{{"", "truth", "bias", "rmse", "sd", "50% cover", "95% cover", "95% width"}};
  if (study.is_from_prior) rows[0].emplace_back("ranks p");
  for (const Study::Row& p : study.parameters) {
    rows.push_back({p.name, rounded(p.truth, p.rmse), with_error(p.bias, p.bias_mcse), with_error(p.rmse, p.rmse_mcse),
                    rounded(p.sd, p.sd), share(p.coverage50, p.coverage50_mcse), share(p.coverage95, p.coverage95_mcse),
                    rounded(p.width95, p.width95)});
    if (study.is_from_prior) rows.back().push_back(std::isnan(p.ranks_p) ? "-" : fmt::format("{:.2g}", p.ranks_p));
  }
  return rows;
}

std::string describe_study(const Study& study) {
  return fmt::format("{} of {}, drawn {}: {} not converged, {} refused; seed {}; {:.2f} s.",
                     text::counted(study.sets, "data set"), fmt::join(study.responses, ", "),
                     study.is_from_prior ? "from the prior" : "at given values", study.not_converged, study.refused,
                     study.seed, study.seconds);
}

/// The band holds each bar with a chance of about 99% if the ranks are uniform.
std::string rank_plot(const Study::Row& row, bool with_band) {
  constexpr double kBins = Study::kRankBins;
  const double expected = static_cast<double>(std::reduce(row.ranks.begin(), row.ranks.end())) / kBins;
  if (expected == 0) return "";
  const double reach = 2.576 * std::sqrt(expected * (1 - 1 / kBins));
  std::vector<Spot> outline{{0, 0}};
  for (const std::size_t count : row.ranks) {
    const double from = outline.back().x;
    outline.insert(outline.end(), {{from, static_cast<double>(count)}, {from + 1 / kBins, static_cast<double>(count)}});
  }
  outline.push_back({1, 0});
  const double top = expected + reach;
  Figure figure(kStudyFigure, {0, 1}, {0, 1.05 * std::max(top, std::ranges::max(outline, {}, &Spot::y).y)});
  figure.line(outline, "mass");
  if (with_band)
    figure.line(std::array<Spot, 4>{{{0, expected - reach}, {0, top}, {1, top}, {1, expected - reach}}}, "band");
  return figure.html(row.name);
}

/// Against the truth if that varies, and otherwise in the order of the estimates.
std::string recovery_plot(const std::string& name, std::vector<Recovery> fits) {
  if (fits.empty()) return "";
  const auto [least, most] = std::ranges::minmax(fits, {}, &Recovery::truth);
  const bool varies = least.truth < most.truth;
  std::ranges::sort(fits, {}, &Recovery::mean);
  std::vector<double> xs;
  std::vector<double> ends;
  std::array<std::vector<Spot>, 3> marks;  // intervals that cover, those that miss, and the means
  for (const auto& [truth, mean, lower, upper] : fits) {
    const double x = xs.emplace_back(varies ? truth : static_cast<double>(xs.size() + 1));
    std::vector<Spot>& intervals = marks.at(lower <= truth && truth <= upper ? 0 : 1);
    intervals.insert(intervals.end(), {{x, lower}, {x, upper}});
    marks[2].insert(marks[2].end(), 2, {x, mean});
    ends.insert(ends.end(), {lower, upper});
  }
  std::ranges::sort(ends);
  const Span x = Span::around(xs);
  Figure figure(
      kStudyFigure, x,
      Span::around(std::array{checks::quantile(ends, 0.01), checks::quantile(ends, 0.99), least.truth, most.truth}));
  for (std::size_t i = 0; i < marks.size(); ++i)
    figure.segments(marks.at(i), std::array{"outer", "chain1", "dots"}.at(i));
  figure.line(
      std::array<Spot, 2>{{{varies ? least.truth : x.from, least.truth}, {varies ? most.truth : x.to, most.truth}}},
      "truth");
  return figure.html(name + (varies ? ", against the truth" : ", in order"));
}

std::vector<std::string> describe_failures(const Study& study) {
  std::vector<std::string> lines;
  lines.reserve(study.failures.size());
  for (const auto& [set, is_refused, message] : study.failures)
    lines.push_back(fmt::format("Set {} {}: {}", set, is_refused ? "was refused" : "has not converged", message));
  return lines;
}

}  // namespace

std::string study_page(const Study& study, const std::vector<std::vector<Recovery>>& recoveries,
                       const std::string& model_name, const std::string& model_text) {
  std::string estimates;
  std::string ranks;
  for (std::size_t i = 0; i < recoveries.size(); ++i) {
    estimates += recovery_plot(study.parameters[i].name, recoveries[i]);
    ranks += rank_plot(study.parameters[i], study.is_from_prior);
  }
  return page_head("Simulation study of " + std::filesystem::path(model_name).filename().string()) +
         fmt::format(R"(<div class="{}" id="verdict"><b>{}</b>{}</div>)", study.warnings.empty() ? "good" : "bad",
                     escaped(describe_study(study)), items(study.warnings) + items(study.notes)) +
         section("Recovery", "Of the posterior mean and the central intervals. Monte Carlo errors are in brackets.",
                 table(study_rows(study))) +
         section(
             "Estimates",
             fmt::format("Means and 95% intervals of the first {} values in the first {} sets. The dark line is the "
                         "truth, and orange intervals miss it.",
                         kPlottedParameters, kPlottedSets),
             estimates) +
         section("Ranks",
                 study.is_from_prior
                     ? "The share of the posterior that lies below the truth. Each bar should end within the band 99 "
                       "times in 100. A U means that posteriors are too narrow, a hump too wide, and a slope biased."
                     : "The share of the posterior that lies below the truth. At given values it need not be uniform.",
                 ranks) +
         section("Failures", "The first of each kind.", items(describe_failures(study))) +
         section("Model", "", tagged("pre", model_text)) + "\n</html>\n";
}

}  // namespace report

std::string to_table(const Study& study) {
  constexpr std::size_t kFailuresShown = 3;
  std::string text = report::aligned(report::study_rows(study)) + "\nMonte Carlo errors are in brackets.\n";
  for (const std::string& note : study.notes) text += note + "\n";
  for (const std::string& warning : study.warnings) text += fmt::format("Warning: {}\n", warning);
  const std::vector<std::string> failures = report::describe_failures(study);
  for (std::size_t i = 0; i < std::min(kFailuresShown, failures.size()); ++i)
    text += fmt::format("  {}\n", failures[i]);
  return text + fmt::format("\n{}\n", report::describe_study(study));
}

std::string to_json(const Study& study) {
  using report::Json;
  Json parameters = Json::array();
  for (const Study::Row& p : study.parameters) {
    Json& row = parameters.emplace_back(Json{{"name", p.name}, {"fits", p.fits}});
    for (const auto& [key, figure] : {std::pair("truth", p.truth),
                                      {"estimate", p.estimate},
                                      {"bias", p.bias},
                                      {"bias_mcse", p.bias_mcse},
                                      {"rmse", p.rmse},
                                      {"rmse_mcse", p.rmse_mcse},
                                      {"sd", p.sd},
                                      {"coverage50", p.coverage50},
                                      {"coverage50_mcse", p.coverage50_mcse},
                                      {"coverage95", p.coverage95},
                                      {"coverage95_mcse", p.coverage95_mcse},
                                      {"width95", p.width95},
                                      {"ranks_p", p.ranks_p}})
      row[key] = figure;
    row["ranks"] = p.ranks;
  }
  Json failures = Json::array();
  for (const auto& [set, is_refused, message] : study.failures)
    failures.push_back({{"set", set}, {"refused", is_refused}, {"message", message}});
  return report::printed({{"parameters", std::move(parameters)},
                          {"responses", study.responses},
                          {"from_prior", study.is_from_prior},
                          {"sets", study.sets},
                          {"not_converged", study.not_converged},
                          {"refused", study.refused},
                          {"failures", std::move(failures)},
                          {"interrupted", study.interrupted},
                          {"notes", study.notes},
                          {"warnings", study.warnings},
                          {"seed", study.seed},
                          {"seconds", study.seconds}});
}

const Study::Row& Study::operator[](const std::string& name) const {
  const auto found = std::ranges::find(parameters, name, &Row::name);
  if (found == parameters.end()) text::fail(fmt::format("the study has no parameter `{}`", name));
  return *found;
}

}  // namespace manychain
