#include "host/markov/labels.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "host/data/cells.hpp"

namespace manychain::markov {
namespace {

using Spelling = Labels (*)(Labels);

Labels as_written(Labels labels) { return labels; }

Labels in_small_letters(Labels labels) {
  for (std::string& label : labels) boost::to_lower(label, std::locale::classic());
  return labels;
}

Labels without_punctuation(Labels labels) {
  for (std::string& label : labels) label = data::folded(label);
  return labels;
}

/// Digits stay, so that `11, 12` is not taken for `1, 2`.
Labels without_shared_ends(Labels labels) {
  labels = without_punctuation(std::move(labels));
  for (int side = 0; side < 2; ++side) {
    std::size_t shared = labels[0].find_first_of("0123456789");
    for (const std::string& label : labels)
      shared = std::min<std::size_t>(shared, std::ranges::mismatch(label, labels[0]).in1 - label.begin());
    for (std::string& label : labels) std::ranges::reverse(label.erase(0, shared));
  }
  return labels;
}

bool are_numbers(const Labels& labels) { return std::ranges::all_of(without_shared_ends(labels), data::is_number); }

}  // namespace

std::optional<std::vector<std::size_t>> match_by_name(const Labels& rows, const Labels& columns) {
  for (const Spelling spelling : {as_written, in_small_letters, without_punctuation, without_shared_ends}) {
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
  if (different == 1) return true;
  // Beside numbers that count, others may still name the same states, unless they ascend too.
  const auto is_in_order = [](const Labels& labels) {
    return !are_numbers(labels) ||
           std::ranges::is_sorted(without_shared_ends(labels), {},
                                  [](const std::string& label) { return data::read_ungrouped(label); });
  };
  if ((only_count(rows) && is_in_order(columns)) || (only_count(columns) && is_in_order(rows))) return true;
  return std::ranges::equal(
      without_punctuation(rows), without_punctuation(columns),
      [](const std::string& a, const std::string& b) { return a.starts_with(b) || b.starts_with(a); });
}

}  // namespace manychain::markov
