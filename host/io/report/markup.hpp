// Users' text and figures as CSV, Markdown and LaTeX take them.
#pragma once

#include <string>
#include <string_view>

namespace manychain::report {

/// In quotes, and after a `'` if a spreadsheet would run it as a formula. Empty text stays empty.
[[nodiscard]] std::string csv_text(const std::string& text);
/// With all its digits, or as NA.
[[nodiscard]] std::string csv_number(double x);

/// For a cell of a table.
[[nodiscard]] std::string markdown_text(std::string_view text);

/// It needs no package.
[[nodiscard]] std::string latex_text(std::string_view text);
/// Of a figure as the printed table has it.
[[nodiscard]] std::string latex_number(const std::string& figure);

}  // namespace manychain::report
