// Delimited tables as R, pandas and spreadsheets save them. Time and memory are linear in the size of the file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/io/data/records.hpp"

namespace manychain::data {

/// Row 0 is the header, if there is one. Titles and blank rows are gone. The source must outlive the table.
class Table {
 public:
  enum class Header { kRequired, kOptional };

  /// Adds to `notes` whatever it skips or assumes. Throws InputError if the file is empty or a row is ragged.
  /// The names that are `used` help to find the separator and the header.
  Table(const text::Source& source, Header header, std::vector<std::string>& notes, const Names& used = {},
        Comments comments = Comments::kAbove);

  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] std::size_t rows() const { return records_.rows.size(); }
  /// Up to the last that holds anything.
  [[nodiscard]] std::size_t columns() const { return columns_; }

  /// With its quotes. A header that lacks a field above the row names has an empty cell there.
  [[nodiscard]] text::Span cell(std::size_t row, std::size_t column) const;
  /// Without quotes.
  [[nodiscard]] std::string_view text(std::size_t row, std::size_t column) const;

  /// The first row that follows one of only separators.
  [[nodiscard]] const std::optional<text::Span>& below_empty_row() const { return below_empty_row_; }

 private:
  [[nodiscard]] bool has_unnamed_row_names() const;
  void check_comments(const Names& used, std::vector<std::string>& notes) const;
  void check_lengths();
  void check_gaps(Header header, std::vector<std::string>& notes);

  char separator_ = kOneColumn;
  Records records_;
  std::size_t shift_ = 0;  // 1 if the header lacks its first field
  std::size_t columns_ = 0;
  std::optional<text::Span> below_empty_row_;
};

}  // namespace manychain::data
