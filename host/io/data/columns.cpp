#include "host/io/data/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <span>
#include <unordered_map>

#include "host/io/data/cells.hpp"
#include "host/io/data/levels.hpp"
#include "host/io/data/table.hpp"
#include "host/io/data/totals.hpp"

namespace manychain::data {

/// `x[,2,3]` has the name `x` and the indices 2 and 3. The rows run along the first dimension.
struct Heading {
  std::string name;
  std::vector<int> indices;
  std::size_t column = 0;
};

namespace {

Heading heading_of(const Table& table, std::size_t column) {
  const std::string whole = label(table.cell(0, column).text());
  const std::size_t bracket = whole.find('[');
  if (bracket == std::string::npos || !whole.ends_with(']')) return {whole, {}, column};
  Heading heading{std::string(trimmed(std::string_view(whole).substr(0, bracket))), {}, column};
  std::string_view rest = trimmed(std::string_view(whole).substr(bracket + 1));
  while (rest.starts_with(',')) {
    rest = trimmed(rest.substr(1));
    int& index = heading.indices.emplace_back(0);
    rest = trimmed(rest.substr(std::from_chars(rest.data(), rest.data() + rest.size(), index).ptr - rest.data()));
    if (index < 1) return {whole, {}, column};
  }
  return rest == "]" ? heading : Heading{whole, {}, column};
}

std::size_t first_offset(const Heading& heading, const Extents& extents) {
  std::size_t offset = 0;
  for (std::size_t k = heading.indices.size(); k-- > 0;) offset = (offset + heading.indices[k] - 1) * extents[k];
  return offset;
}

void require_header(const Table& table) {
  bool has_name = false;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    has_name = has_name || !(is_number(table.text(0, column)) || is_missing(table.text(0, column)));
  }
  if (!has_name) {
    text::fail(table.cell(0, 0), "this table has no header",
               {.help = "put a row above it that names each column as the model does, with no # before it"});
  }
  if (table.rows() > 1) return;
  text::fail(
      table.cell(0, 0), "found no data in this file",
      {.help = "give R's dump format (`N <- 10`), a `list(N = 10)`, JSON, or a table with rows below its header"});
}

}  // namespace

class ColumnReader {
 public:
  using Rows = std::span<const std::size_t>;

  /// The `known` names help to find the separator and the header.
  ColumnReader(const text::SourcePtr& source, const Usage& usage, const Names& known, std::vector<std::string>& notes)
      : source_(source),
        may_skip_columns_(usage.is_for_winbugs),
        table_(*source, Table::Header::kRequired, notes, known),
        evidence_(table_.columns()),
        used_(table_.columns()) {
    require_header(table_);
    for (std::size_t column = 0; column < table_.columns(); ++column) {
      if (table_.text(0, column).empty()) continue;  // row names, or remarks in the margin
      const Heading heading = heading_of(table_, column);
      headings_[heading.name].push_back(heading);
      used_[column] = usage.names.contains(heading.name);
      for (std::size_t row = 1; row < table_.rows(); ++row) {
        evidence_[column].add(table_.text(row, column));
        if (used_[column]) overall_.add(table_.text(row, column));
      }
    }
  }

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] std::optional<Fault> totals() const { return find_totals(table_, used_); }

  [[nodiscard]] std::vector<std::size_t> all_rows() const {
    std::vector<std::size_t> rows(table_.rows() - 1);
    std::iota(rows.begin(), rows.end(), 1);
    return rows;
  }

  [[nodiscard]] std::vector<std::string> labels(Rows rows, const std::string& name) const {
    const auto found = headings_.find(name);
    if (found == headings_.end() || found->second.size() != 1) return {};
    return labels(rows, found->second[0].column);
  }

  [[nodiscard]] std::vector<std::string> labels(Rows rows, std::size_t column) const {
    std::vector<std::string> texts(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!is_missing(table_.text(rows[i], column))) texts[i] = trimmed(label(table_.cell(rows[i], column).text()));
    }
    return texts;
  }

  [[nodiscard]] bool has_text(std::size_t column, Rows rows) const {
    return std::ranges::any_of(rows, [&](std::size_t row) {
      return !is_missing(table_.text(row, column)) && !is_number(table_.text(row, column));
    });
  }

  [[nodiscard]] Arrays read_all() const {
    // A row of missing values would still have its label.
    return read(all_rows(), totals(),
                table_.below_empty_row() && !has_labels() ? table_.below_empty_row() : std::nullopt);
  }

  [[nodiscard]] Arrays read(Rows rows, const std::optional<Fault>& totals = {},
                            const std::optional<text::Span>& below_empty_row = {}) const {
    Arrays arrays;
    for (auto [name, headings] : headings_) {
      Array& array = arrays[name];
      array.origin = table_.cell(0, headings[0].column);
      array.source = source_;
      array.is_column = true;
      array.below_empty_row = below_empty_row;
      if (arrange(headings, rows.size(), array)) {
        const Extents extents = array.extents;
        for (const Heading& heading : headings) {
          if (array.numeric) array.values.resize(first_offset(heading, array.extents), kMissing);
          append(heading, rows, array);
        }
        if (array.numeric) array.values.resize(element_count(array.extents), kMissing);
        if (!array.numeric && used_[headings[0].column] && !totals) array.as_text = text_of(headings, rows, extents);
      }
      if (totals && (array.numeric || !has_number(headings[0].column, rows))) array.spoil(*totals);
      if (!array.numeric && has_number(headings[0].column, rows)) array.rows = rows.size();
    }
    return arrays;
  }

 private:
  /// Row names, or a column that is all text.
  [[nodiscard]] bool has_labels() const {
    for (std::size_t column = 0; column < table_.columns(); ++column) {
      std::size_t row = 1;
      while (row < table_.rows() && !is_missing(table_.text(row, column)) &&
             (table_.text(0, column).empty() || !is_number(table_.text(row, column))))
        ++row;
      if (row == table_.rows()) return true;
    }
    return false;
  }

  [[nodiscard]] bool has_number(std::size_t column, Rows rows) const {
    return std::ranges::any_of(rows, [&](std::size_t row) { return is_number(table_.text(row, column)); });
  }

  /// Null if there is none, as where only a decimal mark is in doubt.
  [[nodiscard]] std::shared_ptr<const Text> text_of(const std::vector<Heading>& headings, Rows rows,
                                                    const Extents& extents) const {
    if (std::ranges::none_of(headings, [&](const Heading& heading) { return has_text(heading.column, rows); }))
      return nullptr;
    Text whole{extents, std::vector<std::string>(element_count(extents))};
    for (const Heading& heading : headings) {
      std::ranges::move(labels(rows, heading.column),
                        whole.elements.begin() + static_cast<std::ptrdiff_t>(first_offset(heading, extents)));
    }
    return std::make_shared<const Text>(std::move(whole));
  }

  /// Sorts the columns of one name into column-major order and sizes its array, unless they do not fill one.
  bool arrange(std::vector<Heading>& headings, std::size_t rows, Array& array) const {
    const std::string name = headings[0].name;
    std::ranges::stable_sort(headings, [](const Heading& a, const Heading& b) {
      return std::lexicographical_compare(a.indices.rbegin(), a.indices.rend(), b.indices.rbegin(), b.indices.rend());
    });
    Extents extents(headings[0].indices.size(), 0);
    for (std::size_t i = 0; i < headings.size(); ++i) {
      const std::vector<int>& indices = headings[i].indices;
      if (indices.size() != extents.size() || (i > 0 && indices == headings[i - 1].indices)) {
        array.spoil({table_.cell(0, headings[i].column), fmt::format("`{:.40}` is given twice in this header", name)});
        return false;
      }
      for (std::size_t k = 0; k < indices.size(); ++k) extents[k] = std::max(extents[k], indices[k]);
    }
    const bool is_too_large = element_count(extents) * table_.rows() > kMaxElements;
    if (element_count(extents) != headings.size() && (!may_skip_columns_ || is_too_large)) {
      array.spoil({array.origin,
                   fmt::format("`{:.40}` has {}, but its indices run up to [,{}]", name,
                               text::counted(headings.size(), "column"), fmt::join(extents, ",")),
                   {.help = "add the columns that are left out, filled with NA if need be"}});
      return false;
    }
    extents.insert(extents.begin(), static_cast<int>(rows));
    array.extents = extents;
    return true;
  }

  /// The decimal mark for a cell such as 1.234, whose `sign` may also group thousands. It is 0 if nothing tells.
  [[nodiscard]] char mark_from_table(char sign) const {
    const bool semicolons = table_.separator() == ';';  // they are used where the comma is taken
    if (overall_.first == 0) return sign == (semicolons ? ',' : '.') ? sign : 0;
    if (overall_.mixed || (overall_.first == ',' && sign == '.')) {
      // A stray "1,2" in another column is too little to make a thousand out of 1.000.
      if (table_.separator() == ',' && sign == '.' && overall_.mixed) return '.';
      return semicolons && !overall_.mixed ? ',' : 0;
    }
    // Nor is a 1.1 there enough to make one out of 1,000 between semicolons.
    return semicolons && overall_.first == '.' && sign == ',' ? 0 : overall_.first;
  }

  void append(const Heading& heading, Rows rows, Array& array) const {
    const char shown = evidence_[heading.column].first;
    for (const std::size_t row : rows) {
      if (!array.numeric) return;
      const std::string_view cell = table_.text(row, heading.column);
      const std::size_t sign = cell.find_first_of(".,");
      char mark = shown;
      if (mark == 0) mark = sign == std::string_view::npos ? '.' : mark_from_table(cell[sign]);
      if (is_missing(cell)) {
        array.values.push_back(kMissing);
      } else if (const std::optional<double> number = mark == 0 ? std::nullopt : read_number(cell, mark)) {
        array.values.push_back(*number);
      } else {
        array.spoil(fault_in(heading, row, mark));
      }
    }
  }

  [[nodiscard]] Fault fault_in(const Heading& heading, std::size_t row, char mark) const {
    const text::Span cell = table_.cell(row, heading.column);
    const std::string what = fmt::format("`{:.40}` in the column `{:.40}`", label(cell.text()), heading.name);
    if (!is_number(table_.text(row, heading.column))) {
      return {cell,
              what + " is not a number",
              {.help = "write a plain number, or NA if it is missing; for categories that mix text and numbers, state "
                       "them with --levels"}};
    }
    if (mark == 0) {
      return {cell,
              what + " may have either three decimals or a thousands separator",
              {.help = "remove the thousands separators, or add a 0 after the decimals of one value"}};
    }
    return {cell,
            fmt::format("{} has another decimal mark than the `{}` above it", what, mark),
            {.help = "use one decimal mark in the whole column"}};
  }

  text::SourcePtr source_;
  bool may_skip_columns_;
  Table table_;
  std::map<std::string, std::vector<Heading>> headings_;
  std::vector<MarkEvidence> evidence_;  // of each column
  std::vector<bool> used_;              // likewise
  MarkEvidence overall_;                // of those that are used
};

Arrays read_columns(const text::SourcePtr& source, const Usage& usage, std::vector<std::string>& notes) {
  return ColumnReader(source, usage, usage.names, notes).read_all();
}

std::vector<std::string> read_labels(const text::SourcePtr& source, const Usage& usage, const std::string& column) {
  std::vector<std::string> told_already;
  const ColumnReader reader(source, usage, usage.names, told_already);
  return reader.labels(reader.all_rows(), column);
}

std::vector<std::pair<std::string, std::vector<std::string>>> read_text_columns(const text::SourcePtr& source,
                                                                                const Usage& usage) {
  std::vector<std::string> told_already;
  const ColumnReader reader(source, usage, usage.names, told_already);
  const std::vector<std::size_t> rows = reader.all_rows();
  std::vector<std::pair<std::string, std::vector<std::string>>> columns;
  for (std::size_t column = 0; column < reader.table().columns(); ++column) {
    if (reader.has_text(column, rows))
      columns.emplace_back(label(reader.table().cell(0, column).text()), reader.labels(rows, column));
  }
  return columns;
}

SplitTable::SplitTable(const text::SourcePtr& source, const std::string& column, const Usage& usage,
                       std::vector<std::string>& notes)
    : left_out_(usage.names.contains(column) ? "" : column) {
  Names known = usage.names;
  known.insert(column);
  reader_ = std::make_shared<const ColumnReader>(source, usage, known, notes);
  const Table& table = reader_->table();
  std::vector<std::string> headings;
  headings.reserve(table.columns());
  for (std::size_t i = 0; i < table.columns(); ++i) headings.push_back(label(table.cell(0, i).text()));
  if (const auto count = std::ranges::count(headings, column); count != 1) {
    text::fail(
        table.cell(0, 0),
        fmt::format("this table has {} column `{:.40}` to split by", count == 0 ? "no" : "more than one", column),
        {.note = "its columns are " + text::listed(headings),
         .help = count == 0 ? text::did_you_mean(column, {headings.begin(), headings.end()}) : ""});
  }
  if (const std::optional<Fault> totals = reader_->totals()) text::fail(totals->span, totals->message, totals->advice);
  const std::size_t place = std::ranges::find(headings, column) - headings.begin();
  std::unordered_map<std::string, std::size_t> numbers;
  for (std::size_t row = 1; row < table.rows(); ++row) {
    const std::string name(trimmed(label(table.cell(row, place).text())));
    if (name.empty()) {
      text::fail(table.cell(row, place), fmt::format("this row has no `{:.40}`, and so is in no data set", column),
                 {.help = "fill in the column in every row, or remove the row"});
    }
    const auto [entry, is_new] = numbers.try_emplace(name, parts_.size());
    if (is_new) parts_.push_back({name});
    parts_[entry->second].rows.push_back(row);
  }
  std::vector<std::string> names(parts_.size());
  std::ranges::transform(parts_, names.begin(), &Part::name);
  warn_of_alike(names, column, notes);
}

Arrays SplitTable::read(std::size_t part) const {
  Arrays arrays = reader_->read(parts_.at(part).rows);
  arrays.erase(left_out_);
  return arrays;
}

std::vector<std::string> SplitTable::labels(std::size_t part, const std::string& column) const {
  return reader_->labels(parts_.at(part).rows, column);
}

}  // namespace manychain::data
