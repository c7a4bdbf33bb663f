// Delimited tables as R, pandas and spreadsheets save them. Time and memory are linear in the size of the file.
#pragma once

#include <string>
#include <vector>

#include "host/data/records.hpp"

namespace manychain::data {

/// Row 0 is the header, if there is one. Titles and blank rows are gone. The source must outlive the table.
class Table {
 public:
  enum class Header { kRequired, kOptional };

  /// Adds to `notes` whatever it skips or assumes. Throws InputError if the file is empty or a row is ragged.
  Table(const text::Source& source, Header header, std::vector<std::string>& notes);

  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] std::size_t rows() const { return records_.rows.size(); }
  /// Up to the last that holds anything.
  [[nodiscard]] std::size_t columns() const { return columns_; }

  /// With its quotes. A header that lacks a field above the row names has an empty cell there.
  [[nodiscard]] text::Span cell(std::size_t row, std::size_t column) const;
  /// Without quotes.
  [[nodiscard]] std::string_view text(std::size_t row, std::size_t column) const;

 private:
  [[nodiscard]] bool has_unnamed_row_names() const;
  void check_lengths();
  void check_gaps(Header header, std::vector<std::string>& notes) const;

  char separator_;
  Records records_;
  std::size_t shift_ = 0;  // 1 if the header lacks its first field
  std::size_t columns_ = 0;
};

}  // namespace manychain::data
