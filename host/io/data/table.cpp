#include "host/io/data/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <unordered_set>

#include "host/io/data/cells.hpp"

namespace manychain::data {
namespace {

std::size_t filled_fields(const Records& records, const Record& record) {
  std::size_t filled = 0;
  for (std::size_t column = 0; column < record.extent; ++column) filled += records.text(record, column).empty() ? 0 : 1;
  return filled;
}

/// Whether the record can be data under that header although it has no number, since its numbers are missing.
bool has_missing_value(const Records& records, const Record& record, const Record& above) {
  const std::size_t shift = record.count - above.count;  // 1 under a header that leaves out the row names
  if (above.extent < 2 || record.count < above.count || shift > 1) return false;
  for (std::size_t column = 0; column < above.extent; ++column) {
    const std::string_view text = records.text(record, column + shift);
    // A header may have an empty corner, and may name sodium.
    const bool is_gap = text.empty() ? column > 0 && shift == 0 : is_missing(text) && text != "Na";
    if (is_gap && !records.text(above, column).empty()) return true;
  }
  return false;
}

/// How many records stand above the table.
std::size_t count_titles(const Records& records, Table::Header header, const Names& used) {
  constexpr std::size_t kMostTitles = 20;
  const std::size_t usual = records.usual_count(0);
  const auto is_words = [&](const Record& record) { return records.numbers_in(record) == 0; };
  const auto is_phrase = [&](const Record& record) {
    return filled_fields(records, record) == 1 && is_words(record) && !is_missing(records.text(record, 0));
  };
  std::size_t titles = 0;
  for (std::size_t row = 1; row < std::min(records.rows.size(), kMostTitles); ++row) {
    const Record& above = records.rows[titles];
    const Record& record = records.rows[row];
    const std::size_t filled = filled_fields(records, record);
    const bool heads_it = (above.count == usual || above.count + 1 == usual) && record.extent <= usual &&
                          records.names_in(above, used) > records.names_in(record, used);
    if (heads_it || has_missing_value(records, record, above)) break;
    if (is_words(record) && !is_missing(records.text(record, record.extent - 1))) {
      const bool set_apart = record.after_blank_line || record.after_empty_fields;
      const bool is_sentence = is_phrase(above) && records.text(above, 0).find(' ') != std::string_view::npos;
      const bool is_wider = record.extent > above.extent || filled > filled_fields(records, above);
      // Split at spaces, a title may have more words than the table has columns.
      if (is_wider || set_apart || is_sentence || (above.count > usual && record.count == usual)) titles = row;
    } else if (record.count == usual && 2 * filled > record.extent) {
      // One name above two columns is R's header over row names.
      if (is_phrase(above) && (header == Table::Header::kOptional || record.extent > 2)) titles = row;
      break;
    }
  }
  return titles;
}

std::string_view without_comment(std::string_view line) { return trimmed(line.substr(0, line.find('#'))); }

/// WinBUGS names its columns with brackets, and closes a table with a line END.
bool ends_as_in_winbugs(std::string_view text) {
  if (text.find(']') == std::string_view::npos) return false;
  while (true) {
    const std::size_t end = text.rfind('\n');
    const std::string_view line = without_comment(text.substr(end + 1));
    if (!line.empty() || end == std::string_view::npos) return line == "END";
    text = text.substr(0, end);
  }
}

/// Headings such as `y[]` and `x[, 1]`, with only blanks between them.
bool is_winbugs_header(std::string_view line) {
  while (!line.empty()) {
    const std::size_t open = line.find('[');
    const std::size_t close = line.find(']');
    if (open == 0 || close == std::string_view::npos || open > close) return false;
    const std::string_view indices = trimmed(line.substr(open + 1, close - open - 1));
    if (trimmed(line.substr(0, open)).find_first_of(" \t,;\"") != std::string_view::npos ||
        indices.find_first_not_of("0123456789, ") != std::string_view::npos || (!indices.empty() && indices[0] != ','))
      return false;
    line = trimmed(line.substr(close + 1));
  }
  return true;
}

/// People leave out the END. Without it, no title may stand above the header.
bool has_winbugs_header(std::string_view text, bool has_end) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    const std::string_view line = without_comment(text.substr(0, text.find('\n')));
    if (!line.empty() && is_winbugs_header(line)) return true;
    if (!line.empty() && !has_end) return false;
    text.remove_prefix(end + 1);
  }
  return false;
}

}  // namespace

Table::Table(const text::Source& source, Header header, std::vector<std::string>& notes, const Names& used,
             Comments comments) {
  const bool has_end = ends_as_in_winbugs(source.text);
  if (has_winbugs_header(source.text, has_end)) comments = Comments::kAnywhere;
  separator_ = find_separator(source, header == Header::kRequired, comments, used);
  if (separator_ == '\t' && has_end) separator_ = kSpaces;  // its tabs only align
  records_ = split(source, separator_, comments);
  if (!records_.rows.empty() && has_end) records_.rows.pop_back();
  if (records_.rows.empty()) text::fail({&source, 0, 0}, "the file is empty");
  if (const std::size_t titles = count_titles(records_, header, used); titles > 0) {
    records_.rows.erase(records_.rows.begin(), records_.rows.begin() + static_cast<std::ptrdiff_t>(titles));
    notes.push_back(fmt::format("{}: note: the table starts here, and what stands above it is taken as a title",
                                cell(0, 0).place()));
  }
  if (has_unnamed_row_names()) {
    shift_ = 1;
    notes.push_back(fmt::format("{}: note: the header is one field short, so the first column is taken as row names",
                                cell(0, 0).place()));
  }
  if (header == Header::kRequired) check_comments(used, notes);
  check_lengths();
  check_gaps(header, notes);
}

text::Span Table::cell(std::size_t row, std::size_t column) const {
  const Record& record = records_.rows[row];
  if (row > 0) return records_.span(record, column);
  if (column >= shift_) return records_.span(record, column - shift_);
  return {records_.source, records_.span(record, 0).offset, 0};
}

std::string_view Table::text(std::size_t row, std::size_t column) const { return content(cell(row, column).text()); }

/// R's write.table leaves them so. Bare numbers other than row numbers are more likely split at a decimal comma.
bool Table::has_unnamed_row_names() const {
  const std::size_t count = records_.rows[0].count + 1;
  if (records_.usual_count(1) != count || text(0, 0).empty()) return false;
  std::unordered_set<std::string_view> names;
  bool fills_last = false;
  for (std::size_t row = 1; row < rows(); ++row) {
    const std::string_view name = cell(row, 0).text();
    const bool is_name = !name.empty() && (!is_number(name) || (name == std::to_string(row) && rows() > 2));
    if (!is_name || !names.insert(name).second) return false;
    fills_last = fills_last || records_.rows[row].extent == count;
  }
  return fills_last;
}

/// R's read.table leaves out a row that starts with #, and its read.csv does not. Among unused labels in a CSV file,
/// the # is part of a number or a colour such as `#ff0000`, unless the label also occurs without it.
void Table::check_comments(const Names& used, std::vector<std::string>& notes) const {
  const auto is_marked = [&](const Record& record) { return starts_comment(records_.span(record, 0).text()); };
  const std::span<const Record> body = std::span(records_.rows).subspan(1);
  const auto marked = std::ranges::find_if(body, is_marked);
  if (marked == body.end() || std::ranges::all_of(body, is_marked)) return;
  std::unordered_set<std::string_view> labels;
  for (const Record& record : body) {
    if (!is_marked(record)) labels.insert(records_.text(record, 0));
  }
  const bool has_labels = (separator_ == ',' || separator_ == ';') && !used.contains(variable_of(text(0, 0))) &&
                          std::ranges::none_of(labels, is_number);
  for (const Record& record : body) {
    if (!is_marked(record)) continue;
    const std::string_view rest = records_.text(record, 0).substr(1);
    const auto is_made_of = [&](std::string_view digits) {
      return rest.find_first_not_of(digits) == std::string_view::npos;
    };
    const bool is_label =
        is_made_of("0123456789") || ((rest.size() == 6 || rest.size() == 8) && is_made_of("0123456789abcdefABCDEF"));
    if (has_labels && record.count == records_.rows[0].count + shift_ && !rest.empty() && is_label &&
        !labels.contains(rest))
      continue;
    text::fail(records_.span(record), "this row starts with `#`, so it may be data or a comment",
               {.help = "remove the row, or put quotes around its first field"});
  }
  notes.push_back(fmt::format("{}: note: this row is read as data, with the `#` as part of its label",
                              records_.span(*marked).place()));
}

void Table::check_lengths() {
  const std::size_t named = records_.rows[0].extent + shift_;
  const std::size_t count = records_.rows[0].count + shift_;
  const std::size_t usual = records_.usual_count(1);
  columns_ = named;
  for (std::size_t row = 1; row < rows(); ++row) {
    const Record& record = records_.rows[row];
    columns_ = std::max<std::size_t>(columns_, record.extent);
    // Separators may trail, but then they must not stand in for a field that was left out.
    const std::size_t expected = record.extent < named && usual >= named ? usual : count;
    if (record.extent == named || (record.extent < named ? record.count >= expected : record.count == count)) continue;
    const bool is_long = record.extent > named;
    text::fail(records_.span(record),
               fmt::format("this row has {}, but the row on line {} has {}", text::counted(record.count, "field"),
                           cell(expected == count ? 0 : 1, 0).line(), expected),
               {.help = is_long ? "put quotes around a field that holds the separator, such as a decimal comma"
                                : "give every row all its fields, with NA for a missing value"});
  }
}

/// A row with nothing in it may be spacing, or values that are all missing.
void Table::check_gaps(Header header, std::vector<std::string>& notes) {
  if (header == Header::kOptional || rows() < 2) return;
  const std::span<const Record> body = std::span(records_.rows).subspan(1);
  const auto blank = std::ranges::find_if(body, &Record::after_blank_line);
  const bool double_spaced = rows() > 2 && std::ranges::all_of(body, &Record::after_blank_line);
  if (columns_ == 1 && blank != body.end() && !double_spaced) {
    text::fail(records_.span(*blank), "the blank line above this one may be spacing or a missing value",
               {.help = "remove it, or write NA on it"});
  }
  const auto empty = std::ranges::find_if(body, &Record::after_empty_fields);
  if (empty == body.end()) return;
  below_empty_row_ = records_.span(*empty);
  notes.push_back(text::warning(*below_empty_row_,
                                "empty rows, like the one above this, are skipped; write NA in a row to keep it"));
}

}  // namespace manychain::data
