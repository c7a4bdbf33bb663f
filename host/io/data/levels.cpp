#include "host/io/data/levels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <set>
#include <unordered_map>

#include "host/io/data/cells.hpp"

namespace manychain::data {
namespace {

std::string in_small_letters(const std::string& label) { return boost::to_lower_copy(label, std::locale::classic()); }

/// What is left of a label without its case, points and spaces, seen or not. Each accented Latin letter becomes `?`,
/// whether UTF-8 has it as one character or as a letter and a combining mark.
std::string outline_of(const std::string& label) {
  std::string plain = in_small_letters(label);
  for (const char* blank : {" ", ".", "\u00A0", "\u202F", "\u200B", "\uFEFF"}) boost::erase_all(plain, blank);
  std::string outline;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const bool is_mark = plain[i] == '\xCC' && !outline.empty();
    if (is_mark) outline.pop_back();
    const bool is_accented = is_mark || plain[i] == '\xC3' || plain[i] == '\xC4' || plain[i] == '\xC5';
    outline += is_accented ? '?' : plain[i];
    if (is_accented) ++i;
  }
  return outline;
}

}  // namespace

std::vector<std::string> sorted_levels(const std::vector<std::string>& labels) {
  std::vector<std::pair<std::string, std::string_view>> keys;
  for (const std::string_view label : std::set<std::string_view, std::greater<>>(labels.begin(), labels.end())) {
    if (!label.empty()) keys.emplace_back(in_small_letters(std::string(label)), label);
  }
  std::ranges::stable_sort(keys, [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<std::string> levels;
  levels.reserve(keys.size());
  for (const auto& key : keys) levels.emplace_back(key.second);
  return levels;
}

bool share_a_label(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  const std::set<std::string_view> known(a.begin(), a.end());
  return std::ranges::any_of(b, [&](const std::string& label) { return known.contains(label); });
}

bool are_like_numbers(const std::vector<std::string>& levels) {
  // One alone has no number beside it to give it away.
  if (levels.size() == 1 && levels[0].find_first_of("0123456789") == 0) return true;
  return std::ranges::any_of(levels, [](const std::string& level) { return is_number(trimmed(level)); });
}

void warn_of_alike(const std::vector<std::string>& levels, const std::string& column, std::vector<std::string>& notes) {
  std::unordered_map<std::string, std::string_view> firsts;
  for (const std::string& level : levels) {
    if (is_number(level)) continue;
    const auto [first, is_new] = firsts.emplace(outline_of(level), level);
    if (is_new) continue;
    notes.push_back(fmt::format("warning: the column `{:.40}` has both `{:.40}` and `{:.40}`, which are kept apart",
                                column, first->second, level));
    return;
  }
}

void warn_of_missing_mark(const std::vector<std::string>& levels, const std::string& column,
                          std::vector<std::string>& notes) {
  constexpr auto kMarks = std::to_array<std::string_view>(
      {"?", "??", "-", "--", "---", "\u2013", "\u2014", "*", "missing", "na", "n.a.", "n.d.", "#value!", "#ref!"});
  const auto mark = std::ranges::find_if(
      levels, [&](const std::string& level) { return std::ranges::count(kMarks, in_small_letters(level)) > 0; });
  if (mark == levels.end()) return;
  notes.push_back(
      fmt::format("warning: `{}` is a level of `{:.40}`; if it marks what is missing, make it NA", *mark, column));
}

}  // namespace manychain::data
