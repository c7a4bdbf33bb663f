#include "host/io/report/summary_files.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "host/io/report/markup.hpp"
#include "host/io/report/parameters.hpp"
#include "host/io/report/table.hpp"
#include "host/text/source.hpp"

namespace manychain {
namespace report {
namespace {

constexpr std::string_view kNotConverged = "Not converged: do not rely on these figures.";

std::vector<double> diagnostics_of(const Parameter& p) { return {p.mcse, p.ess, p.rhat}; }
std::vector<double> diagnostics_of(const DrawsSummary::Row& p) { return {p.mcse, p.ess_bulk, p.ess_tail, p.rhat}; }

/// The verdict is in each row, where no reader of CSV skips it.
template <class Value>
std::string csv_table(const std::vector<Value>& values, std::string_view diagnostics, bool has_converged) {
  const std::vector<double> probabilities = probabilities_in(values);
  std::string text = "variable,label,mean,sd";
  for (const double probability : probabilities) text += ",q" + per_cent(probability);
  text += fmt::format(",{},verdict\n", diagnostics);
  for (const Value& value : values) {
    text += fmt::format("{},{},{},{}", csv_text(value.name), csv_text(label_of(value.name, value.labels)),
                        csv_number(value.mean), csv_number(value.sd));
    for (const double probability : probabilities) text += "," + csv_number(quantile_at(value, probability));
    for (const double figure : diagnostics_of(value)) text += "," + csv_number(figure);
    text += has_converged ? ",converged\n" : ",not converged\n";
  }
  return text;
}

std::string markdown_table(std::vector<Row> rows, bool has_converged) {
  rows[0][0] = "variable";
  for (Row& row : rows) row[0] = markdown_text(row[0]);
  Row rule(rows[0].size(), "---:");
  rule[0] = ":---";
  rows.insert(rows.begin() + 1, rule);
  std::string text;
  for (const Row& row : rows) text += fmt::format("| {} |\n", fmt::join(row, " | "));
  return has_converged ? text : fmt::format("**{}**\n\n{}", kNotConverged, text);
}

std::string latex_table(std::vector<Row> rows, bool has_converged) {
  const std::size_t columns = rows[0].size();
  rows[0][0] = "variable";
  std::string text = fmt::format("\\begin{{tabular}}{{l{}}}\n\\hline\n", std::string(columns - 1, 'r'));
  for (Row& row : rows) {
    const bool is_header = &row == rows.data();
    for (std::size_t i = 0; i < columns; ++i) row[i] = is_header || i == 0 ? latex_text(row[i]) : latex_number(row[i]);
    text += fmt::format("{} \\\\\n{}", fmt::join(row, " & "), is_header ? "\\hline\n" : "");
  }
  text += "\\hline\n";
  if (!has_converged) text += fmt::format("\\multicolumn{{{}}}{{l}}{{\\textbf{{{}}}}} \\\\\n", columns, kNotConverged);
  return text + "\\end{tabular}\n";
}

std::string ending_of(const std::filesystem::path& file) {
  return boost::to_lower_copy(file.extension().string(), std::locale::classic());
}

template <class AnySummary>
void write_by_ending(output::StagedFiles& files, const std::filesystem::path& file, const AnySummary& summary) {
  const std::string ending = ending_of(file);
  files.write(file, [&](std::ostream& stream) {
    stream << (ending == ".csv" ? to_csv(summary) : ending == ".md" ? to_markdown(summary) : to_latex(summary));
  });
}

}  // namespace

void claim_summaries(const std::vector<std::filesystem::path>& files, output::Claims& claims) {
  for (const std::filesystem::path& file : files) {
    if (const std::string ending = ending_of(file); ending != ".csv" && ending != ".md" && ending != ".tex")
      text::fail(fmt::format("cannot tell the format of {}", file.string()), {.help = "end it in .csv, .md or .tex"});
    claims.write(file);
  }
}

void write_summary(output::StagedFiles& files, const std::filesystem::path& file, const Summary& summary) {
  write_by_ending(files, file, summary);
}

void write_summary(output::StagedFiles& files, const std::filesystem::path& file, const DrawsSummary& summary) {
  write_by_ending(files, file, summary);
}

}  // namespace report

std::string to_csv(const Summary& summary) {
  return report::csv_table(summary.parameters, "mcse,ess,rhat", summary.converged);
}

std::string to_markdown(const Summary& summary) {
  return report::markdown_table(report::parameter_rows(summary), summary.converged);
}

std::string to_latex(const Summary& summary) {
  return report::latex_table(report::parameter_rows(summary), summary.converged);
}

std::string to_csv(const DrawsSummary& summary) {
  return report::csv_table(summary.parameters, "mcse,ess_bulk,ess_tail,rhat", summary.problems.empty());
}

std::string to_markdown(const DrawsSummary& summary) {
  return report::markdown_table(report::parameter_rows(summary), summary.problems.empty());
}

std::string to_latex(const DrawsSummary& summary) {
  return report::latex_table(report::parameter_rows(summary), summary.problems.empty());
}

}  // namespace manychain
