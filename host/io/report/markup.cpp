#include "host/io/report/markup.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <map>

#include "host/io/data/cells.hpp"
#include "host/io/output/draws.hpp"

namespace manychain::report {

std::string csv_text(const std::string& text) {
  if (text.empty()) return "";
  const bool is_like_formula = text.find_first_of("=+-@\t\r") == 0 && !data::is_number(text);
  return fmt::format("\"{}{}\"", is_like_formula ? "'" : "", boost::replace_all_copy(text, "\"", "\"\""));
}

std::string csv_number(double x) {
  if (std::isnan(x)) return "NA";
  std::string digits;
  output::append_number(digits, x);
  return digits;
}

/// Brackets stay bare, since some renderers start a formula at `\[`. They make a link only before `(`, `[` or `:`.
std::string markdown_text(std::string_view text) {
  constexpr std::string_view kMarks = "\\`*_{}<>|&~^$#!@:";
  std::string result;
  for (const char c : text) {
    const bool after_bracket = result.ends_with(']');
    if (c == '[' && after_bracket) {
      result += "&#91;";
    } else if (c == '(' && after_bracket) {
      result += "&#40;";
    } else {
      if (kMarks.find(c) != std::string_view::npos) result += '\\';
      result += c == '\n' || c == '\r' ? ' ' : c;
    }
  }
  return result;
}

std::string latex_text(std::string_view text) {
  static const std::map<char, std::string_view> commands{
      {'\\', "textbackslash"}, {'^', "textasciicircum"}, {'~', "textasciitilde"}, {'<', "textless"},
      {'>', "textgreater"},    {'|', "textbar"},         {'`', "textasciigrave"}};
  // The `\\` that ends the row above would take either for its own.
  std::string result = text.starts_with('[') || text.starts_with('*') ? "{}" : "";
  for (const char c : text) {
    if (commands.contains(c)) {
      result += fmt::format("\\{}{{}}", commands.at(c));
    } else if (c == '"') {
      result += "\\texttt{\\char34}";  // the usual fonts have no upright one, and babel makes it a command
    } else {
      if (std::string_view("{}$&#%_").find(c) != std::string_view::npos) result += '\\';
      if (std::string_view("-',").find(c) != std::string_view::npos && result.ends_with(c))
        result += "{}";  // ligatures
      result += c == '\n' || c == '\r' ? ' ' : c;
    }
  }
  return result;
}

std::string latex_number(const std::string& figure) {
  if (figure == "-") return "--";
  const std::size_t exponent = figure.find('e');
  if (exponent == std::string::npos) return fmt::format("${}$", boost::replace_all_copy(figure, "inf", "\\infty"));
  return fmt::format("${}\\times10^{{{}}}$", figure.substr(0, exponent), std::stoi(figure.substr(exponent + 1)));
}

}  // namespace manychain::report
