// The spelling of one cell of a table: quotes, missing values, and numbers in any locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace manychain::data {

/// Without the spaces around it, no-break ones included.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// A cell's text without its quotes. Doubled quotes inside it stay doubled.
[[nodiscard]] std::string_view content(std::string_view cell);

/// A cell's text as a name: doubled quotes are undone, and control characters become spaces.
[[nodiscard]] std::string label(std::string_view cell);

/// The small letters and digits of a name, with all outside ASCII: `Y_obs` and `y.obs` are both `yobs`.
[[nodiscard]] std::string folded(std::string_view name);

/// The variable that a column's heading names: `x` for `x[,1]`.
[[nodiscard]] std::string_view variable_of(std::string_view heading);

/// Empty, or NA as R, pandas, SAS or a spreadsheet writes it.
[[nodiscard]] bool is_missing(std::string_view text);

/// A number or a logical value whose decimal mark is `mark`, a point or a comma. The other of the two, a space or an
/// apostrophe may group thousands.
[[nodiscard]] std::optional<double> read_number(std::string_view text, char mark);

/// Of a kind that has no thousands, so that a point and a comma are both decimal marks.
[[nodiscard]] std::optional<double> read_ungrouped(std::string_view text);

/// With either decimal mark.
[[nodiscard]] bool is_number(std::string_view text);

/// What some cells show about their decimal mark: 1.5 and 1,234.5 show a point, and 1.234 shows nothing.
struct MarkEvidence {
  char first = 0;
  bool mixed = false;

  void add(std::string_view text);
};

}  // namespace manychain::data
