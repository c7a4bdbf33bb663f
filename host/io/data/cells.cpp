#include "host/io/data/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "manychain/detail/numbers.hpp"

namespace manychain::data {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool consume(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

bool equals_ignoring_case(std::string_view text, std::string_view lower) {
  return std::ranges::equal(text, lower,
                            [](char a, char b) { return (a >= 'A' && a <= 'Z' ? a - 'A' + 'a' : a) == b; });
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool consume_group_mark(std::string_view& text, char mark) {
  constexpr std::string_view kNarrowSpace = "\xE2\x80\xAF";
  constexpr std::string_view kApostrophe = "\xE2\x80\x99";
  return consume(text, mark == '.' ? "," : ".") || consume(text, " ") || consume(text, "'") ||
         consume(text, kNoBreakSpace) || consume(text, kNarrowSpace) || consume(text, kApostrophe);
}

std::optional<double> unsigned_number(std::string_view text, char mark) {
  if (text.starts_with('-')) return std::nullopt;
  if (mark == '.' || text.find('.') == std::string_view::npos) {
    if (const std::optional<double> number = detail::read_double(text)) return number;
  }
  std::string plain(take_digits(text));
  const bool may_group = !plain.empty() && plain.size() <= 3 && plain[0] != '0';
  bool grouped = false;
  while (may_group && consume_group_mark(text, mark)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return std::nullopt;
    plain += group;
    grouped = true;
  }
  if (consume(text, {&mark, 1})) return detail::read_double(plain.append(".").append(text));
  return grouped && text.empty() ? detail::read_double(plain) : std::nullopt;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (consume(text, " ") || consume(text, "\t") || consume(text, kNoBreakSpace)) continue;
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(kNoBreakSpace)) {
    text.remove_suffix(text.ends_with(kNoBreakSpace) ? kNoBreakSpace.size() : 1);
  }
  return text;
}

std::string_view content(std::string_view cell) {
  const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

std::string label(std::string_view cell) {
  std::string_view text = content(cell);
  std::string name;
  while (!text.empty()) {
    name += static_cast<unsigned char>(text[0]) < ' ' ? ' ' : text[0];
    text.remove_prefix(text.starts_with("\"\"") ? 2 : 1);
  }
  return name;
}

std::string folded(std::string_view name) {
  std::string key;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z') key += static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c & 0x80) != 0) key += c;
  }
  return key;
}

std::string_view variable_of(std::string_view heading) { return trimmed(heading.substr(0, heading.find('['))); }

bool is_missing(std::string_view text) {
  constexpr std::array<std::string_view, 8> kSpellings{"", ".", "na", "nan", "n/a", "#n/a", "<na>", "null"};
  return std::ranges::any_of(kSpellings, [&](std::string_view word) { return equals_ignoring_case(text, word); });
}

std::optional<double> read_number(std::string_view text, char mark) {
  constexpr std::string_view kMinusSign = "\xE2\x88\x92";
  if (equals_ignoring_case(text, "true")) return 1;
  if (equals_ignoring_case(text, "false")) return 0;
  const bool negative = consume(text, "-") || consume(text, kMinusSign);
  if (!negative) consume(text, "+");
  const std::optional<double> number = unsigned_number(text, mark);
  return number && negative ? -*number : number;
}

std::optional<double> read_ungrouped(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  return read_number(text, last == std::string_view::npos ? '.' : text[last]);
}

bool is_number(std::string_view text) { return read_number(text, '.') || read_number(text, ','); }

void MarkEvidence::add(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) return;
  const bool with_point = read_number(text, '.').has_value();
  if (with_point == read_number(text, ',').has_value()) return;
  const char shown = with_point ? '.' : ',';
  if (first == 0) first = shown;
  mixed = mixed || shown != first;
}

}  // namespace manychain::data
