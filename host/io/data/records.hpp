// Splits delimited text into records of fields, and finds out what delimits it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "host/text/arrays.hpp"

namespace manychain::data {

constexpr char kSpaces = ' ';      // as a separator: any run of spaces and tabs
constexpr char kOneColumn = '\n';  // as a separator: none

/// Where a `#` starts a comment: in lines above the first record, at the start of any line, or anywhere.
enum class Comments { kAbove, kLines, kAnywhere };

/// The place of a field with its quotes, but without the spaces around it. It is small because there are millions.
struct Field {
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
};

/// A line with something on it, or several lines if a quoted field holds line ends.
struct Record {
  std::uint32_t first = 0;   // among all fields
  std::uint32_t count = 0;   // of its fields
  std::uint32_t extent = 0;  // the count without the empty fields at its end
  bool after_blank_line = false;
  bool after_empty_fields = false;  // the line before holds only separators
};

struct Records {
  const text::Source* source = nullptr;
  std::vector<Field> fields;
  std::vector<Record> rows;

  /// Past the end of the record it is empty.
  [[nodiscard]] text::Span span(const Record& record, std::size_t column) const;
  [[nodiscard]] text::Span span(const Record& record) const;
  /// Without quotes.
  [[nodiscard]] std::string_view text(const Record& record, std::size_t column) const;
  [[nodiscard]] std::size_t numbers_in(const Record& record) const;
  /// How many of its fields head a column of one of these variables.
  [[nodiscard]] std::size_t names_in(const Record& record, const Names& used) const;
  /// The most common count of fields among the first records from `first` on.
  [[nodiscard]] std::size_t usual_count(std::size_t first) const;
};

/// A tab, semicolon or comma, kSpaces or kOneColumn, judged by the first records. Only a header can tell one column
/// with decimal commas from two columns.
[[nodiscard]] char find_separator(const text::Source& source, bool has_header, Comments comments, const Names& used);

/// Whether it starts with a `#` that is not that of a spreadsheet's `#N/A` or `#DIV/0!`.
[[nodiscard]] bool starts_comment(std::string_view text);

/// Throws InputError at a quote that is never closed, or past kMaxElements fields.
[[nodiscard]] Records split(const text::Source& source, char separator, Comments comments = Comments::kAbove);

}  // namespace manychain::data
