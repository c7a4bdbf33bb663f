// Which column of a matrix belongs to which row, by their labels.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace manychain::markov {

using Labels = std::vector<std::string>;

/// For each row, the column of the same name. Letter case, punctuation and what all labels of one side start or end
/// with may differ, as in `sun` and `To Sun`, or R's `0` and `X0`. Signs may not. Nothing if the names do not
/// pair up.
[[nodiscard]] std::optional<std::vector<std::size_t>> match_by_name(const Labels& rows, const Labels& columns);

/// Whether they only count from 0 or 1, as `0, 1` and `V1, V2` do.
[[nodiscard]] bool only_count(const Labels& labels);

/// Whether labels that do not pair up by name still show that column i belongs to row i: all others are equal, or
/// one side only counts, or each label abbreviates just its own counterpart.
[[nodiscard]] bool match_by_place(const Labels& rows, const Labels& columns);

}  // namespace manychain::markov
