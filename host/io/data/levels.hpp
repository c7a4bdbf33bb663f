// The labels in a column of text, as the levels of a factor.
#pragma once

#include <string>
#include <vector>

namespace manychain::data {

/// The distinct labels, without "". They are in the order of their bytes with A to Z taken as a to z, and else small
/// letters come first. That is R's order for plain English words, and is the same in every locale.
[[nodiscard]] std::vector<std::string> sorted_levels(const std::vector<std::string>& labels);

[[nodiscard]] bool share_a_label(const std::vector<std::string>& a, const std::vector<std::string>& b);

/// Whether they may well be numbers, some of which are mistyped or mark what is missing.
[[nodiscard]] bool are_like_numbers(const std::vector<std::string>& levels);

/// Warns of the first two that differ only in case, spaces, points or the kind of an accent.
void warn_of_alike(const std::vector<std::string>& levels, const std::string& column, std::vector<std::string>& notes);

/// Warns of the first that some would write for a missing value.
void warn_of_missing_mark(const std::vector<std::string>& levels, const std::string& column,
                          std::vector<std::string>& notes);

}  // namespace manychain::data
