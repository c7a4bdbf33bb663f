#pragma once

#include "host/text/arrays.hpp"

namespace manychain::data {

class ColumnReader;

/// One vector for each named column of a table. Columns named `x[,1]`, `x[,2]`, ..., as in WinBUGS, make one array.
/// A column that is not all numbers keeps its fault for whoever uses it, and its text if the model does. Throws
/// InputError if the file is no table.
[[nodiscard]] Arrays read_columns(const text::SourcePtr& source, const Usage& usage, std::vector<std::string>& notes);

/// The text in each row of one column, with "" for what is missing. It is empty unless just one column has that name.
[[nodiscard]] std::vector<std::string> read_labels(const text::SourcePtr& source, const Usage& usage,
                                                   const std::string& column);

/// The same for each column that has any text, under its heading. Row names have an empty one.
[[nodiscard]] std::vector<std::pair<std::string, std::vector<std::string>>> read_text_columns(
    const text::SourcePtr& source, const Usage& usage);

/// A table in parts, each of the rows that have one text in some column, in the order in which they first occur. The
/// whole table decides how its numbers are read.
class SplitTable {
 public:
  /// Throws InputError as `read_columns` does, and for a row that is in no part or sums up others.
  SplitTable(const text::SourcePtr& source, const std::string& column, const Usage& usage,
             std::vector<std::string>& notes);

  [[nodiscard]] std::size_t size() const { return parts_.size(); }
  [[nodiscard]] const std::string& name(std::size_t part) const { return parts_.at(part).name; }
  /// Without the column that names it, unless the model uses that. Threads may call it at once.
  [[nodiscard]] Arrays read(std::size_t part) const;
  /// As `read_labels`.
  [[nodiscard]] std::vector<std::string> labels(std::size_t part, const std::string& column) const;

 private:
  struct Part {
    std::string name;
    std::vector<std::size_t> rows = {};
  };

  std::shared_ptr<const ColumnReader> reader_;
  std::string left_out_;
  std::vector<Part> parts_;
};

}  // namespace manychain::data
