#include "host/io/data/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "host/io/data/cells.hpp"
#include "host/text/arrays.hpp"
#include "manychain/errors.hpp"

namespace manychain::data {
namespace {

static_assert(text::kMaxFileBytes <= std::numeric_limits<std::uint32_t>::max());

constexpr std::size_t kSampledRecords = 64;
constexpr std::size_t kSampledBytes = 1 << 20;

class Splitter {
 public:
  /// A sample reads only the start of the file, and forgives quotes, since its separator may be the wrong one.
  Splitter(const text::Source& source, char separator, Comments comments, bool is_sample)
      : text_(std::string_view(source.text).substr(0, is_sample ? kSampledBytes : std::string_view::npos)),
        separator_(separator),
        comments_(comments),
        is_sample_(is_sample),
        records_{&source, {}, {}} {}

  Records split() {
    Record record;
    for (; at_ < text_.size() && !(is_sample_ && records_.rows.size() == kSampledRecords); ++at_) {
      if (records_.rows.empty() ? is_preamble() : comments_ != Comments::kAbove && starts_comment(text_.substr(at_))) {
        skip_line();
        continue;
      }
      read(record);
      if (record.extent > 0) {
        records_.rows.push_back(record);
        record = {};
      } else {
        (record.count > 1 ? record.after_empty_fields : record.after_blank_line) = true;
        records_.fields.resize(record.first);
      }
    }
    return std::move(records_);
  }

 private:
  [[nodiscard]] char peek() const { return at_ < text_.size() ? text_[at_] : '\n'; }
  [[nodiscard]] bool is_separator(char c) const { return c == separator_ || (separator_ == kSpaces && c == '\t'); }

  /// A lone # before a separator is the name of a column of row numbers. Excel reads `sep=;` as a setting.
  [[nodiscard]] bool is_preamble() const {
    const std::string_view rest = text_.substr(at_);
    if (rest.starts_with("sep=")) return true;
    return rest.starts_with('#') && (comments_ != Comments::kAbove || rest.find_first_of(",;\t") != 1);
  }

  [[nodiscard]] bool at_comment() const {
    return comments_ == Comments::kAnywhere && peek() == '#' && starts_comment(text_.substr(at_));
  }
  void skip_line() { at_ = std::min(text_.find('\n', at_), text_.size()); }

  void skip_spaces() {
    while (peek() == ' ' || (peek() == '\t' && separator_ != '\t')) ++at_;
  }

  /// Stops at the record's line end.
  void read(Record& record) {
    record.first = records_.fields.size();
    record.count = 0;
    for (;; ++at_) {
      skip_spaces();
      if (separator_ == kSpaces && at_comment()) skip_line();
      if (separator_ == kSpaces && peek() == '\n') return;
      const std::string_view field = read_field();
      records_.fields.push_back(
          {static_cast<std::uint32_t>(field.data() - text_.data()), static_cast<std::uint32_t>(field.size())});
      ++record.count;
      // pandas writes the missing value of a single column as "".
      if (!(separator_ == kOneColumn ? field : content(field)).empty()) record.extent = record.count;
      if (records_.fields.size() > kMaxElements) {
        text::fail({records_.source, at_, 0}, fmt::format("the table has more than {} cells", kMaxElements));
      }
      if (at_comment()) skip_line();
      if (peek() == '\n') return;
    }
  }

  std::string_view read_field() {
    const std::size_t start = at_;
    if (peek() == '"') skip_quoted();
    for (; peek() != '\n' && !is_separator(peek()) && !at_comment(); ++at_) {
      if (peek() == '[') skip_indices();
    }
    return trimmed(text_.substr(start, at_ - start));
  }

  /// The commas and spaces of a name such as `x[, 1]` do not separate.
  void skip_indices() {
    constexpr std::size_t kLongest = 40;
    const std::string_view inside = text_.substr(at_ + 1, kLongest);
    const std::size_t end = inside.find_first_not_of("0123456789, ");
    if (end != std::string_view::npos && inside[end] == ']') at_ += end + 1;
  }

  void skip_quoted() {
    const std::size_t start = at_++;
    bool spans_lines = false;
    for (; at_ < text_.size(); ++at_) {
      spans_lines = spans_lines || text_[at_] == '\n';
      const bool is_doubled = text_.substr(at_, 2) == "\"\"";
      // R's write.table escapes a quote with a backslash, but a path may also end in one.
      const bool is_escaped = text_.substr(at_, 2) == "\\\"" && !ends_field(at_ + 2) &&
                              (text_.substr(at_ + 2, 1) != "\"" || ends_field(at_ + 3));
      if (is_doubled || is_escaped) {
        ++at_;
      } else if (text_[at_] == '"') {
        break;
      }
    }
    // A stray quote would otherwise swallow every row up to the next one.
    if (at_ < text_.size() && (!spans_lines || ends_field(at_ + 1))) return;
    if (!is_sample_) text::fail({records_.source, start, 1}, "this quotation mark is never closed");
    at_ = text_.size();
  }

  [[nodiscard]] bool ends_field(std::size_t place) const {
    return place >= text_.size() || text_[place] == '\n' || is_separator(text_[place]);
  }

  std::string_view text_;
  char separator_;
  Comments comments_;
  bool is_sample_;
  std::size_t at_ = 0;
  Records records_;
};

/// How well a separator explains the first records.
struct Fit {
  char separator = kOneColumn;
  std::size_t agreeing = 0;  // records with the usual count of fields
  std::size_t numbers = 0;
  std::size_t names = 0;  // of the model, in a header that has the usual count of fields
};

Fit fit_of(const text::Source& source, char separator, Comments comments, const Names& used) {
  const Records sample = Splitter(source, separator, comments, true).split();
  const std::size_t usual = sample.usual_count(0);
  Fit fit{separator};
  for (const Record& record : sample.rows) {
    fit.agreeing += usual > 1 && record.count == usual ? 1 : 0;
    fit.numbers += sample.numbers_in(record);
    // Split at spaces, a title or a heading such as `y (kg)` would name variables too.
    if (separator != kSpaces && usual > 1 && record.count == usual)
      fit.names = std::max(fit.names, sample.names_in(record, used));
  }
  return fit;
}

/// Whether most lines are one number, under a name without a comma. Throws InputError if they may also be whole
/// numbers after their row numbers.
bool is_one_column(const text::Source& source, Comments comments) {
  const Records lines = Splitter(source, kOneColumn, comments, true).split();
  const auto is_value = [&](const Record& line) {
    const std::string_view text = lines.text(line, 0);  // "1 200" is more likely two columns
    return (is_number(text) && text.find(' ') == std::string_view::npos) || is_missing(text);
  };
  const auto first = std::ranges::find_if(lines.rows, is_value);
  if (first == lines.rows.begin() || first == lines.rows.end()) return false;
  if (lines.text(first[-1], 0).find_first_of(",;\t") != std::string_view::npos) return false;
  int row = 0;
  const auto is_numbered = [&](const Record& line) {
    return lines.span(line).text().starts_with(fmt::format("{},", ++row));
  };
  if (std::all_of(first, lines.rows.end(), is_numbered) && row > 1) {
    text::fail(lines.span(*first), "these lines may hold a decimal comma, or a row number and a value",
               {.help = "write decimal points, or give the column of row numbers a name"});
  }
  return 2 * std::count_if(first, lines.rows.end(), is_value) > lines.rows.end() - first;
}

}  // namespace

text::Span Records::span(const Record& record, std::size_t column) const {
  const Field& field = fields[record.first + std::min<std::size_t>(column, record.count - 1)];
  if (column < record.count) return {source, field.offset, field.length};
  return {source, field.offset + field.length, 0};
}

text::Span Records::span(const Record& record) const { return span(record, 0).through(span(record, record.count)); }

std::string_view Records::text(const Record& record, std::size_t column) const {
  return content(span(record, column).text());
}

std::size_t Records::numbers_in(const Record& record) const {
  std::size_t numbers = 0;
  for (std::size_t column = 0; column < record.extent; ++column) numbers += is_number(text(record, column)) ? 1 : 0;
  return numbers;
}

std::size_t Records::names_in(const Record& record, const Names& used) const {
  std::size_t names = 0;
  for (std::size_t column = 0; column < record.extent; ++column)
    names += used.contains(variable_of(text(record, column))) ? 1 : 0;
  return names;
}

std::size_t Records::usual_count(std::size_t first) const {
  std::map<std::size_t, std::size_t> tally{{0, 0}};
  std::size_t usual = 0;
  for (std::size_t row = first; row < std::min(rows.size(), first + kSampledRecords); ++row) {
    const std::size_t count = rows[row].count;
    ++tally[count];
    if (std::pair(tally[count], count) > std::pair(tally[usual], usual)) usual = count;
  }
  return usual;
}

char find_separator(const text::Source& source, bool has_header, Comments comments, const Names& used) {
  if (has_header && is_one_column(source, comments)) return kOneColumn;
  Fit best;
  // A comma may also be a decimal mark and a space part of a label, so each must do better than those before it.
  for (const char separator : {'\t', ';', ',', kSpaces}) {
    const Fit fit = fit_of(source, separator, comments, used);
    const bool is_better = fit.numbers > best.numbers && (fit.agreeing > best.agreeing || best.numbers == 0);
    const bool names_decide = fit.names != best.names && (separator != kSpaces || best.numbers > 0);
    if (fit.agreeing > 0 && ((names_decide ? fit.names > best.names : is_better) || best.agreeing == 0)) best = fit;
  }
  return best.separator;
}

bool starts_comment(std::string_view text) {
  constexpr std::array<std::string_view, 7> kErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return text.starts_with('#') &&
         std::ranges::none_of(kErrors, [&](std::string_view error) { return text.starts_with(error); });
}

Records split(const text::Source& source, char separator, Comments comments) {
  return Splitter(source, separator, comments, false).split();
}

}  // namespace manychain::data
