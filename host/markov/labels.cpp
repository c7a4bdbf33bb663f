#include "host/markov/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "host/io/data/cells.hpp"

namespace manychain::markov {
namespace {

using Spelling = Labels (*)(Labels);

Labels as_written(Labels labels) { return labels; }

Labels in_small_letters(Labels labels) {
  for (std::string& label : labels) boost::to_lower(label, std::locale::classic());
  return labels;
}

bool is_alphanumeric(char c) { return !data::folded({&c, 1}).empty(); }

/// `1.0` is `1`.
Labels as_numbers(Labels labels) {
  for (std::string& label : labels) {
    if (const std::optional<double> number = data::read_ungrouped(label)) label = fmt::to_string(*number);
  }
  return labels;
}

/// R's make.names turns `-1` into `X.1`.
Labels as_names_of_r(Labels labels) {
  for (std::string& label : labels) {
    const char first = label[label.starts_with('.') ? 1 : 0];
    const bool needs_letter = (first >= '0' && first <= '9') || (label[0] != '.' && !is_alphanumeric(first));
    std::ranges::replace_if(
        label, [](char c) { return c != '_' && !is_alphanumeric(c); }, '.');
    if (needs_letter) label.insert(0, "X");
  }
  return labels;
}

/// Signs stay, so that `A+` is not taken for `A-`. A hyphen inside a word is none.
Labels without_punctuation(Labels labels) {
  for (std::string& label : labels) {
    std::string key;
    for (std::size_t i = 0; i < label.size(); ++i) {
      const char c = label[i];
      const bool is_minus = c == '-' && !(i > 0 && is_alphanumeric(label[i - 1]) && is_alphanumeric(label[i + 1]));
      key += is_minus || c == '+' || c == '<' || c == '>' ? std::string(1, c) : data::folded({&c, 1});
    }
    label = std::move(key);
  }
  return labels;
}

/// Digits and their minus stay, so that neither `11, 12` nor `-1, -2` is taken for `1, 2`.
Labels without_shared_ends(Labels labels) {
  labels = without_punctuation(std::move(labels));
  for (int side = 0; side < 2; ++side) {
    std::size_t shared = labels[0].find_first_of("0123456789");
    for (const std::string& label : labels)
      shared = std::min<std::size_t>(shared, std::ranges::mismatch(label, labels[0]).in1 - label.begin());
    if (shared > 0 && labels[0][shared - 1] == '-' && data::is_number(labels[0].substr(shared))) --shared;
    for (std::string& label : labels) std::ranges::reverse(label.erase(0, shared));
  }
  return labels;
}

bool are_numbers(const Labels& labels) { return std::ranges::all_of(without_shared_ends(labels), data::is_number); }

/// As R spells them in a header, where `A+, A-` become `A., A..1`.
Labels as_header_of_r(const Labels& labels) {
  Labels names = as_names_of_r(labels);
  std::map<std::string, int> seen;
  for (std::string& name : names) {
    if (const int repeats = seen[name]++; repeats > 0) name += fmt::format(".{}", repeats);
  }
  return names;
}

/// Whether the label stands for `others[place]` and no other: as its equal, or else as its start.
bool abbreviates(const std::string& label, const Labels& others, std::size_t place) {
  const bool has_equal = std::ranges::count(others, label) > 0;
  const auto fits = [&](const std::string& other) { return has_equal ? other == label : other.starts_with(label); };
  return !label.empty() && fits(others[place]) && std::ranges::count_if(others, fits) == 1;
}

}  // namespace

std::optional<std::vector<std::size_t>> match_by_name(const Labels& rows, const Labels& columns) {
  for (const Spelling spelling :
       {as_written, in_small_letters, as_numbers, as_names_of_r, without_punctuation, without_shared_ends}) {
    // It turns every sign into a dot, so it counts only where R has spelt one side.
    if (spelling == as_names_of_r && spelling(rows) != rows && spelling(columns) != columns) continue;
    std::map<std::string, std::size_t> unmatched;
    for (std::string& label : spelling(columns)) unmatched.emplace(std::move(label), unmatched.size());
    std::vector<std::size_t> order;
    for (const std::string& label : spelling(rows)) {
      if (const auto entry = unmatched.extract(label)) order.push_back(entry.mapped());
    }
    if (order.size() == rows.size()) return order;
  }
  return std::nullopt;
}

bool only_count(const Labels& labels) {
  const Labels bare = without_shared_ends(labels);
  std::size_t next = bare[0] == "0" ? 0 : 1;
  return std::ranges::all_of(bare, [&](const std::string& label) { return label == std::to_string(next++); });
}

bool match_by_place(const Labels& rows, const Labels& columns) {
  std::size_t different = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) different += rows[i] != columns[i] ? 1 : 0;
  if (different == 1 || as_header_of_r(rows) == columns) return true;
  // Beside numbers that count, others may still name the same states, unless they ascend too.
  const auto is_in_order = [](const Labels& labels) {
    return !are_numbers(labels) ||
           std::ranges::is_sorted(without_shared_ends(labels), {},
                                  [](const std::string& label) { return data::read_ungrouped(label); });
  };
  if ((only_count(rows) && is_in_order(columns)) || (only_count(columns) && is_in_order(rows))) return true;
  const Labels a = without_punctuation(rows);
  const Labels b = without_punctuation(columns);
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!abbreviates(a[i], b, i) && !abbreviates(b[i], a, i)) return false;
  }
  return true;
}

}  // namespace manychain::markov
