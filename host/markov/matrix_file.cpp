// Reads a transition matrix from a table, and tells its labels from its entries.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/io/data/cells.hpp"
#include "host/io/data/table.hpp"
#include "host/markov/labels.hpp"
#include "host/markov/matrix.hpp"
#include "host/text/arrays.hpp"

namespace manychain::markov {
namespace {

/// A number, a percentage or a fraction. No probability has thousands, so 1,000 is 1.
std::optional<double> read_probability(std::string_view text) {
  const auto read = [](std::string_view part) {
    return data::read_number(data::trimmed(part), part.find(',') == std::string_view::npos ? '.' : ',');
  };
  std::optional<double> divisor = 1;
  if (text.ends_with('%')) {
    divisor = 100;
    text.remove_suffix(1);
  } else if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    divisor = read(text.substr(slash + 1));
    text = text.substr(0, slash);
  }
  const std::optional<double> number = read(text);
  return number && divisor && *divisor != 0 ? std::optional(*number / *divisor) : std::nullopt;
}

bool is_word(std::string_view text) { return !data::is_missing(text) && !read_probability(text); }
bool is_whole(std::string_view text) { return text.find_first_not_of("-0123456789") == std::string_view::npos; }

/// No row or column of probabilities looks like these, apart from 0 and 1.
bool could_name_states(const Labels& labels) {
  Labels sorted = labels;
  std::ranges::sort(sorted);
  const auto is_name = [](const std::string& text) { return !text.empty() && (is_word(text) || is_whole(text)); };
  return std::ranges::all_of(labels, is_name) && std::ranges::adjacent_find(sorted) == sorted.end();
}

bool are_words(const Labels& labels) { return !labels.empty() && std::ranges::all_of(labels, is_word); }

class MatrixReader {
 public:
  MatrixReader(const text::Source& source, std::vector<std::string>& notes)
      : table_(source, data::Table::Header::kOptional, notes), notes_(notes) {}

  Matrix read() {
    const Places corner = [&](std::size_t, std::size_t) { return table_.cell(0, 0); };
    const std::size_t longer = std::max(table_.rows(), table_.columns());
    if (longer > kMaxStates + 1) check_state_count(longer, corner);
    while (std::ranges::all_of(down(margin_, 0), &std::string::empty) && margin_ + 1 < table_.columns()) ++margin_;
    find_labels();

    const std::size_t states = table_.rows() - top_;
    if (states != table_.columns() - left_ || states == 0) {
      refuse_text_on_the_right();
      text::fail(table_.cell(0, margin_),
                 fmt::format("the matrix is not square: it has {} and {} of entries", text::counted(states, "row"),
                             text::counted(table_.columns() - left_, "column")));
    }
    const Labels header = top_ > 0 ? across(0, left_) : Labels{};
    const Labels row_names = left_ > margin_ ? down(margin_, top_) : Labels{};
    Matrix matrix{order_columns(header, row_names), Rows(states)};
    for (std::size_t i = 0; i < states; ++i) {
      for (std::size_t j = 0; j < states; ++j) matrix.rows[i].push_back(entry(i, j));
    }
    return checked(
        std::move(matrix), [&](std::size_t i, std::size_t j) { return cell(i, j); }, notes_);
  }

 private:
  [[nodiscard]] Labels across(std::size_t row, std::size_t first) const {
    Labels labels;
    for (std::size_t j = first; j < table_.columns(); ++j) labels.push_back(data::label(table_.cell(row, j).text()));
    return labels;
  }

  [[nodiscard]] Labels down(std::size_t column, std::size_t first) const {
    Labels labels;
    for (std::size_t i = first; i < table_.rows(); ++i) labels.push_back(data::label(table_.cell(i, column).text()));
    return labels;
  }

  /// Words are labels. Whole numbers, as pandas writes them, are labels where the matrix is not square otherwise.
  void find_labels() {
    const std::size_t rows = table_.rows();
    const std::size_t columns = table_.columns() - margin_;
    const Labels first_row = across(0, margin_ + 1);
    const Labels first_column = down(margin_, 1);
    const std::string_view corner = table_.text(0, margin_);
    const bool has_both = (corner.empty() || (rows == columns && is_word(corner))) && rows > 1 &&
                          could_name_states(first_row) && could_name_states(first_column);
    const bool has_header =
        has_both || are_words(first_row) || (rows == columns + 1 && could_name_states(across(0, margin_)));
    const bool has_row_names =
        has_both || are_words(first_column) || (columns == rows + 1 && could_name_states(down(margin_, 0)));
    top_ = has_header ? 1 : 0;
    left_ = margin_ + (has_row_names ? 1 : 0);
    if (has_header && !has_row_names && !are_words(first_row) && !is_word(corner)) {
      notes_.push_back(fmt::format("{}: note: this row is taken as the names of the states", corner_place()));
    }
  }

  /// It may be remarks or row names, and names would decide which column belongs to which row.
  void refuse_text_on_the_right() const {
    const std::size_t last = table_.columns() - 1;
    for (std::size_t row = 1; row < table_.rows() && last >= left_; ++row) {
      if (!is_word(table_.text(row, last))) continue;
      text::fail(table_.cell(row, last), "the matrix is not square, and its last column holds text",
                 {.help = "put row names in the first column, and remove any column of remarks"});
    }
  }

  [[nodiscard]] std::string corner_place() const { return table_.cell(0, margin_).place(); }

  /// Where rows and columns both have names, those decide what belongs together. Returns the names of the states.
  Labels order_columns(const Labels& header, const Labels& row_names) {
    columns_.resize(table_.columns() - left_);
    std::iota(columns_.begin(), columns_.end(), left_);
    if (header.empty() || row_names.empty()) return header.empty() ? row_names : header;
    if (header == row_names) return header;
    const bool numbered_rows = std::ranges::all_of(row_names, is_whole);
    if (const std::optional<std::vector<std::size_t>> order = match_by_name(row_names, header)) {
      Labels ordered_header;
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        columns_[j] = left_ + (*order)[j];
        ordered_header.push_back(header[(*order)[j]]);
      }
      if (ordered_header == header) return numbered_rows ? header : row_names;
      // R numbers the rows of a frame that has no row names, whatever its columns are called.
      if (only_count(row_names) && row_names[0] == "1" && !std::ranges::all_of(header, is_whole)) {
        text::fail(table_.cell(top_, margin_),
                   "these numbers may count the rows, or name the states as the header does",
                   {.help = "give the rows and the columns the same names"});
      }
      notes_.push_back(fmt::format("{}: note: the columns are matched to the rows by name", corner_place()));
      return numbered_rows ? ordered_header : row_names;
    }
    if (!match_by_place(row_names, header)) refuse_names(header, row_names);
    return numbered_rows ? header : row_names;
  }

  [[noreturn]] void refuse_names(const Labels& header, const Labels& row_names) const {
    const text::Advice advice{.help = "give the rows and the columns the same names"};
    for (std::size_t j = 0; j < row_names.size(); ++j) {
      const auto place = static_cast<std::size_t>(std::ranges::find(header, row_names[j]) - header.begin());
      if (place == j || place == header.size()) continue;
      text::fail(table_.cell(top_ + j, margin_),
                 fmt::format("`{:.40}` names row {} but column {}", row_names[j], j + 1, place + 1), advice);
    }
    const auto row = static_cast<std::size_t>(std::ranges::mismatch(row_names, header).in1 - row_names.begin());
    text::fail(table_.cell(top_ + row, margin_), fmt::format("no column is named `{:.40}`", row_names[row]), advice);
  }

  [[nodiscard]] text::Span cell(std::size_t i, std::size_t j) const { return table_.cell(top_ + i, columns_[j]); }

  [[nodiscard]] double entry(std::size_t i, std::size_t j) const {
    const std::string_view text = data::content(cell(i, j).text());
    if (data::is_missing(text)) return data::kMissing;
    if (const std::optional<double> probability = read_probability(text)) return *probability;
    text::fail(cell(i, j), fmt::format("`{:.40}` in row {} is not a number", data::label(text), i + 1));
  }

  data::Table table_;
  std::vector<std::string>& notes_;
  std::size_t margin_ = 0;  // empty columns on the left
  std::size_t top_ = 0;     // the first row of entries
  std::size_t left_ = 0;    // the first column of entries
  std::vector<std::size_t> columns_;
};

}  // namespace

Matrix read_matrix(const text::Source& source, std::vector<std::string>& notes) {
  return MatrixReader(source, notes).read();
}

}  // namespace manychain::markov
