#include "host/output/read_draws.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <map>

#include "host/data/arrays.hpp"
#include "host/data/cells.hpp"
#include "host/data/records.hpp"
#include "host/output/draws.hpp"

namespace manychain::output {
namespace {

double number_at(const data::Records& records, const data::Record& record, std::size_t column, char mark = '.') {
  const std::string_view text = records.text(record, column);
  if (const std::optional<double> number = data::read_number(text, mark)) return *number;
  if (text.empty() || !data::is_missing(text))
    text::fail(text.empty() ? records.span(record) : records.span(record, column),
               "expected a number for every column of this line");
  return data::kMissing;
}

void require_known_format(const text::Source& source) {
  const std::string known = fmt::format("# format: {}\n", kDrawsFormat);
  if (source.text.starts_with("# format: ") && std::atoi(source.text.c_str() + known.find(':') + 1) > kDrawsFormat)
    text::fail({&source, 0, 1}, "these draws are in the format of a later manychain");
}

std::vector<Column> read_table(const text::Source& source) {
  require_known_format(source);
  const char separator = data::find_separator(source, true, data::Comments::kAbove, {});
  const data::Records records = data::split(source, separator);
  // A title line has fewer fields than the header.
  const auto header = std::ranges::find(records.rows, records.usual_count(0), &data::Record::count);
  if (header == records.rows.end() || header + 1 == records.rows.end())
    text::fail(fmt::format("{} holds no draws", source.name));
  data::MarkEvidence mark;
  for (std::size_t i = 0; i < header->count; ++i) mark.add(records.text(*(header + 1), i));

  std::vector<Column> columns;
  std::vector<std::size_t> positions;
  std::map<std::string, std::size_t> labels;
  for (std::size_t i = 0; i < header->count; ++i) {
    const std::string name = data::label(records.span(*header, i).text());
    if (data::is_number(name)) text::fail(records.span(*header), "the first line must name the columns");
    if (boost::iequals(name, ".chain")) labels["chain"] = i;
    if (boost::iequals(name, ".iteration")) labels["iteration"] = i;
    if (name.empty() || name[0] == '.') continue;
    columns.push_back({name, {}});
    positions.push_back(i);
  }
  if (columns.empty()) text::fail(records.span(*header), "no column holds a value's draws");

  std::map<double, std::multimap<double, const data::Record*>> chains;  // and then by iteration
  for (auto row = header + 1; row != records.rows.end(); ++row) {
    if (row->extent > header->count) text::fail(records.span(*row), "this line has more fields than the header");
    const auto label = [&](const char* name) {
      const double number = labels.contains(name) ? number_at(records, *row, labels[name]) : 0;
      if (std::isnan(number)) text::fail(records.span(*row), fmt::format("this line lacks its {}", name));
      return number;
    };
    chains[label("chain")].emplace(label("iteration"), &*row);
  }
  for (const auto& [chain, rows] : chains) {
    if (rows.size() != chains.begin()->second.size()) {
      text::fail(records.span(*rows.rbegin()->second),
                 fmt::format("chain {} has {}, but chain {} has {}", chain, text::counted(rows.size(), "draw"),
                             chains.begin()->first, chains.begin()->second.size()));
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      std::vector<double>& draws = columns[i].chains.emplace_back();
      for (const auto& [iteration, row] : rows)
        draws.push_back(number_at(records, *row, positions[i], mark.first == ',' ? ',' : '.'));
    }
  }
  return columns;
}

std::vector<Column> read_coda(const text::Source& index, const std::string& stem) {
  const data::Records entries = data::split(index, data::kSpaces);
  if (entries.rows.empty()) text::fail(fmt::format("{} names no value", index.name));
  std::vector<Column> columns(entries.rows.size());
  const auto file_of = [&](int chain) { return fmt::format("{}chain{}.txt", stem, chain); };
  for (int chain = 1; chain == 1 || std::filesystem::exists(file_of(chain)); ++chain) {
    const text::SourcePtr source = text::read_source(file_of(chain));
    const data::Records lines = data::split(*source, data::kSpaces);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const double first = number_at(entries, entries.rows[i], 1);
      const double last = number_at(entries, entries.rows[i], 2);
      if (!(first >= 1 && first <= last && last <= static_cast<double>(lines.rows.size())))
        text::fail(entries.span(entries.rows[i]), fmt::format("{} does not have these lines", source->name));
      columns[i].name = data::label(entries.span(entries.rows[i], 0).text());
      std::vector<double>& draws = columns[i].chains.emplace_back();
      for (auto line = static_cast<std::size_t>(first); line <= static_cast<std::size_t>(last); ++line)
        draws.push_back(number_at(lines, lines.rows[line - 1], 1));
    }
  }
  return columns;
}

}  // namespace

std::vector<Column> read_draws(const std::filesystem::path& file) {
  constexpr std::string_view kIndex = "index.txt";
  const text::SourcePtr source = text::read_source(file);
  data::require_plain_text(*source);
  const std::string name = file.string();
  return name.ends_with(kIndex) ? read_coda(*source, name.substr(0, name.size() - kIndex.size())) : read_table(*source);
}

}  // namespace manychain::output
