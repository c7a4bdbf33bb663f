#include "host/io/output/read_draws.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/io/data/cells.hpp"
#include "host/io/data/table.hpp"
#include "host/io/output/coda.hpp"

namespace manychain::output {
namespace {

/// With the decimal mark that its column shows, if any.
double draw_in(const text::Span& cell, char mark = '.') {
  const std::string_view text = data::content(cell.text());
  if (const std::optional<double> number = mark == 0 ? data::read_ungrouped(text) : data::read_number(text, mark))
    return *number;
  if (text.empty() || !data::is_missing(text)) text::fail(cell, "expected a number for every column of this line");
  return data::kMissing;
}

void require_known_format(const text::Source& source) {
  const std::string known = fmt::format("# format: {}\n", kDrawsFormat);
  if (source.text.starts_with("# format: ") && std::atoi(source.text.c_str() + known.find(':') + 1) > kDrawsFormat)
    text::fail({&source, 0, 1}, "these draws are in the format of a later manychain");
}

/// As posterior, ArviZ, CmdStan, CmdStanPy, Turing and ggmcmc write them, or several such files joined.
class DrawsTable {
 public:
  explicit DrawsTable(const text::Source& source)
      : source_(source), table_(source, data::Table::Header::kRequired, notes_, {}, data::Comments::kLines) {
    for (std::size_t i = 0; i < table_.columns(); ++i) names_.push_back(data::label(table_.cell(0, i).text()));
  }

  std::vector<Column> read() {
    if (std::ranges::any_of(names_, data::is_number)) text::fail(line(0), "the first line must name the columns");
    if (std::ranges::count(names_, ".log_weight") > 0)
      text::fail(line(0), "these draws have weights", {.help = "resample them first"});
    find_draws();
    find_labels();
    const Chains chains = sort_into_chains();
    std::vector<Column> columns;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (!holds_value(i)) continue;
      data::MarkEvidence mark;
      for (const Draw& draw : draws_) mark.add(table_.text(draw.row, i));
      Column& column = columns.emplace_back(Column{names_[i], {}});
      for (const auto& [chain, rows] : chains) {
        std::vector<double>& values = column.chains.emplace_back();
        for (const auto& [iteration, row] : rows) values.push_back(draw_in(table_.cell(row, i), mark.first));
      }
    }
    if (columns.empty()) text::fail(line(0), "no column holds a value's draws");
    return columns;
  }

 private:
  struct Draw {
    std::size_t row = 0;
    int file = 0;  // of those that were joined
  };
  /// Which file it is in, or how often its iterations have come before; and its label.
  using Chain = std::pair<int, std::string_view>;
  using Chains = std::map<Chain, std::map<double, std::size_t>>;  // rows by iteration

  [[nodiscard]] text::Span line(std::size_t row) const {
    return table_.cell(row, 0).through(table_.cell(row, table_.columns() - 1));
  }

  /// A header that recurs starts another file. Stan writes its warm-up, if asked to, above a comment.
  void find_draws() {
    int file = 0;
    std::size_t earlier = 0;  // the draws of the files before
    for (std::size_t row = 1; row < table_.rows(); ++row) {
      const std::size_t above = line(row - 1).offset + line(row - 1).length;
      const std::string_view between = std::string_view(source_.text).substr(above, line(row).offset - above);
      if (between.find("# Adaptation terminated") != std::string_view::npos) draws_.resize(earlier);
      if (line(row).text() == line(0).text()) {
        ++file;
        earlier = draws_.size();
      } else {
        draws_.push_back({row, file});
      }
    }
    if (draws_.empty()) text::fail(fmt::format("{} holds no draws", source_.name));
  }

  /// Beside posterior's `.chain`, a plain `chain` or `draw` is a variable of the model. So is one with fractions,
  /// and a `draw` that does not count.
  void find_labels() {
    const bool has_dots = std::ranges::count(names_, ".chain") > 0;
    const auto find = [&](std::initializer_list<std::string_view> words, bool counts) {
      std::vector<std::size_t> found;
      for (const std::string_view word : words) {
        for (std::size_t i = 0; i < names_.size(); ++i) {
          if (data::folded(names_[i]) != word) continue;
          if (names_[i][0] == '.' || (!has_dots && is_label(i) && (!counts || rises(i) || is_grid(i))))
            found.push_back(i);
        }
      }
      labels_.insert(labels_.end(), found.begin(), found.end());
      return found.empty() ? std::nullopt : std::optional(found[0]);
    };
    chain_ = find({"chain", "chains", "chainid"}, false);
    iteration_ = find({"iteration", "iterations", "iter", "draw", "draws"}, true);
    // pandas numbers the rows of each frame that it joins from 0.
    if (!chain_ && !iteration_ && names_[0].empty()) row_names_ = true;
  }

  [[nodiscard]] bool is_label(std::size_t column) const {
    return std::ranges::none_of(draws_, [&](const Draw& draw) {
      const std::optional<double> number = data::read_ungrouped(table_.text(draw.row, column));
      return number && *number != std::floor(*number);
    });
  }

  /// Within each chain, as sort_into_chains would form them. A few falls are let through, since it refuses them with
  /// their line, as it does a gap or a repeat.
  [[nodiscard]] bool rises(std::size_t column) const {
    std::map<Chain, double> latest;
    std::map<double, int> repeats;
    std::size_t rises = 0;
    std::size_t falls = 0;
    for (const auto& [row, file] : draws_) {
      const std::optional<double> number = data::read_ungrouped(table_.text(row, column));
      if (!number) continue;
      Chain chain{file, chain_ ? table_.text(row, *chain_) : ""};
      if (!chain_ && draws_.back().file == 0) chain.first = repeats[*number]++;
      double& before = latest.emplace(chain, *number).first->second;
      falls += *number < before ? 1 : 0;
      rises += *number > before ? 1 : 0;
      before = *number;
    }
    return draws_.size() == 1 || rises > 8 * falls;
  }

  /// Whether it holds each of many evenly spaced numbers equally often, as iterations do in lines of any order.
  [[nodiscard]] bool is_grid(std::size_t column) const {
    constexpr std::size_t kFewest = 16;
    std::map<double, int> counts;
    for (const Draw& draw : draws_) ++counts[data::read_ungrouped(table_.text(draw.row, column)).value_or(0)];
    if (counts.size() < kFewest) return false;
    const double step = std::next(counts.begin())->first - counts.begin()->first;
    const auto breaks = [&](const auto& a, const auto& b) { return b.first - a.first != step || a.second != b.second; };
    return std::ranges::adjacent_find(counts, breaks) == counts.end();
  }

  /// Stan's own columns end in two underscores, and only its log density is worth testing.
  [[nodiscard]] bool holds_value(std::size_t column) const {
    const std::string& name = names_[column];
    return !name.empty() && name[0] != '.' && (!name.ends_with("__") || name == "lp__") &&
           std::ranges::count(labels_, column) == 0;
  }

  [[nodiscard]] std::string_view label_in(std::size_t row, std::size_t column, const char* what) const {
    if (data::is_missing(table_.text(row, column))) text::fail(line(row), fmt::format("this line lacks its {}", what));
    return table_.text(row, column);
  }

  [[nodiscard]] Chains sort_into_chains() const {
    Chains chains;
    std::map<std::string_view, int> repeats;
    for (const auto& [row, file] : draws_) {
      Chain chain{file, chain_ ? label_in(row, *chain_, "chain") : ""};
      auto iteration = static_cast<double>(row);
      if (iteration_) {
        const std::string_view label = label_in(row, *iteration_, "iteration");
        iteration = draw_in(table_.cell(row, *iteration_));
        if (!chain_ && draws_.back().file == 0) chain.first = repeats[label]++;
      } else if (row_names_ && draws_.back().file == 0) {
        chain.first = repeats[table_.text(row, 0)]++;
      }
      if (!chains[chain].emplace(iteration, row).second) {
        text::fail(line(row), "this line repeats the chain and iteration of an earlier one",
                   {.help = "give each draw one line, and each value a column"});
      }
    }
    const auto name = [](const Chain& chain) {
      return chain.second.empty() ? fmt::to_string(chain.first + 1) : data::label(chain.second);
    };
    const auto& [first, first_rows] = *chains.begin();
    for (const auto& [chain, rows] : chains) {
      if (rows.size() == first_rows.size()) continue;
      text::fail(line(rows.rbegin()->second),
                 fmt::format("chain {} has {}, but chain {} has {}", name(chain), text::counted(rows.size(), "draw"),
                             name(first), first_rows.size()));
    }
    return chains;
  }

  const text::Source& source_;
  std::vector<std::string> notes_;
  data::Table table_;
  std::vector<std::string> names_;
  std::vector<Draw> draws_;
  std::vector<std::size_t> labels_;  // the columns that number chains and draws
  std::optional<std::size_t> chain_;
  std::optional<std::size_t> iteration_;
  bool row_names_ = false;
};

/// The files of one run number their lines alike. A longer or older run under the same stem may have left others.
void require_same_iterations(const data::Records& lines, const std::vector<double>& iterations,
                             const std::string& first) {
  for (std::size_t i = 0; i < lines.rows.size(); ++i) {
    if (lines.rows.size() == iterations.size() && draw_in(lines.span(lines.rows[i], 0)) == iterations[i]) continue;
    text::fail(lines.span(lines.rows[i]), fmt::format("this chain has other iterations than {}", first),
               {.help = "remove the file if an earlier run left it"});
  }
}

std::vector<Column> read_coda(const text::Source& index, const std::string& stem) {
  const data::Records entries = data::split(index, data::kSpaces);
  if (entries.rows.empty()) text::fail(fmt::format("{} names no value", index.name));
  std::vector<Column> columns(entries.rows.size());
  std::vector<double> iterations;
  for (int chain = 1; chain == 1 || std::filesystem::exists(chain_file(stem, chain)); ++chain) {
    const text::SourcePtr source = text::read_source(chain_file(stem, chain));
    const data::Records lines = data::split(*source, data::kSpaces);
    for (std::size_t i = 0; i < lines.rows.size() && chain == 1; ++i)
      iterations.push_back(draw_in(lines.span(lines.rows[i], 0)));
    require_same_iterations(lines, iterations, chain_file(stem, 1).string());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const double first = draw_in(entries.span(entries.rows[i], 1));
      const double last = draw_in(entries.span(entries.rows[i], 2));
      if (!(first >= 1 && first <= last && last <= static_cast<double>(lines.rows.size())))
        text::fail(entries.span(entries.rows[i]), fmt::format("{} does not have these lines", source->name));
      columns[i].name = data::label(entries.span(entries.rows[i], 0).text());
      std::vector<double>& draws = columns[i].chains.emplace_back();
      for (auto line = static_cast<std::size_t>(first); line <= static_cast<std::size_t>(last); ++line)
        draws.push_back(draw_in(lines.span(lines.rows[line - 1], 1)));
    }
  }
  return columns;
}

/// The lines that `write_about` has put at the start of the text.
About read_about(std::string_view text, std::string_view prefix) {
  About about;
  while (!text.empty() && text.starts_with(prefix)) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (const std::size_t colon = line.find(": "); colon != std::string_view::npos)
      about.emplace_back(line.substr(prefix.size(), colon - prefix.size()), line.substr(colon + 2));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return about;
}

}  // namespace

std::vector<Column> read_draws(const std::filesystem::path& file, About* about) {
  constexpr std::string_view kIndex = "index.txt";
  const text::SourcePtr source = text::read_source(file);
  const std::string name = file.string();
  if (name.ends_with(kIndex)) {
    const std::string stem = name.substr(0, name.size() - kIndex.size());
    if (about != nullptr && std::filesystem::is_regular_file(about_file(stem)))
      *about = read_about(text::read_source(about_file(stem))->text, "");
    return read_coda(*source, stem);
  }
  if (about != nullptr) *about = read_about(source->text, "# ");
  require_known_format(*source);
  if (source->text.find_first_not_of(" \t\n") == std::string::npos) text::fail(fmt::format("{} holds no draws", name));
  return DrawsTable(*source).read();
}

}  // namespace manychain::output
