#include "host/markov/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace manychain::markov {
namespace {

constexpr double kRoundOff = 1e-9;

[[noreturn]] void refuse(const Places& places, std::size_t row, std::size_t column, const std::string& message,
                         const text::Advice& advice = {}) {
  if (places) text::fail(places(row, column), message, advice);
  text::fail(message, advice);
}

double sum_of(const Distribution& entries) { return std::accumulate(entries.begin(), entries.end(), 0.0); }

/// Whether the entries are what a distribution could become when each is rounded to two or more decimals.
bool sums_to_one(const Distribution& entries) {
  constexpr double kSinglePrecision = 1e-6;
  constexpr double kLargestGap = 0.02;
  const double gap = std::abs(sum_of(entries) - 1);
  const auto positive = static_cast<double>(std::ranges::count_if(entries, [](double p) { return p > 0; }));
  if (gap <= kSinglePrecision) return true;
  for (const double scale : {1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}) {
    const auto is_rounded = [&](double p) { return std::abs(p * scale - std::round(p * scale)) < 1e-6; };
    if (std::ranges::all_of(entries, is_rounded)) return gap < std::min(positive / 2 / scale, kLargestGap) - kRoundOff;
  }
  return false;
}

std::string advice_on_sums(const Rows& rows) {
  Rows columns(rows.size());
  bool are_counts = true;
  for (const Distribution& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) columns[j].push_back(row[j]);
    are_counts = are_counts && std::ranges::all_of(row, [](double p) { return p == std::floor(p); });
  }
  if (std::ranges::all_of(columns, sums_to_one)) {
    return "the columns sum to 1 instead; transpose the matrix, so that row i holds the moves from state i";
  }
  if (std::ranges::all_of(rows, [](const Distribution& row) { return std::abs(sum_of(row) - 100) < 1; })) {
    return "these look like percentages; divide them by 100";
  }
  if (std::ranges::any_of(rows, [](const Distribution& row) { return sum_of(row) == 0; })) {
    return "a state that is never left has a 1 on the diagonal";
  }
  return are_counts ? "if these are counts, divide each row by its sum"
                    : "a row holds the probabilities of all moves from its state, staying put included";
}

std::string row_name(const Matrix& matrix, std::size_t row) {
  const std::string number = std::to_string(row + 1);
  return matrix.names[row] == number ? "row " + number : fmt::format("row {} (`{:.40}`)", number, matrix.names[row]);
}

void check_names(Matrix& matrix, const Places& places) {
  const std::size_t states = matrix.rows.size();
  if (matrix.names.empty()) {
    for (std::size_t i = 1; i <= states; ++i) matrix.names.push_back(std::to_string(i));
  }
  if (matrix.names.size() != states) {
    text::fail(fmt::format("the matrix has {}, but {}", text::counted(states, "row"),
                           text::counted(matrix.names.size(), "name")));
  }
  std::set<std::string_view> seen;
  for (std::size_t i = 0; i < states; ++i) {
    if (seen.insert(matrix.names[i]).second) continue;
    refuse(places, i, 0, fmt::format("two states are named `{:.40}`", matrix.names[i]));
  }
}

void check_entries(const Matrix& matrix, std::size_t i, const Places& places) {
  const Distribution& row = matrix.rows[i];
  if (row.size() != matrix.rows.size()) {
    refuse(places, i, 0,
           fmt::format("the matrix is not square: it has {}, but {} has {}", text::counted(matrix.rows.size(), "row"),
                       row_name(matrix, i), text::counted(row.size(), "entry", "entries")));
  }
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (row[j] >= 0 && std::isfinite(row[j])) continue;
    const std::string entry = fmt::format("the entry in {}, column {}", row_name(matrix, i), j + 1);
    if (std::isnan(row[j])) refuse(places, i, j, entry + " is missing", {.help = "write 0 for an impossible move"});
    refuse(
        places, i, j,
        fmt::format("{} is {}, but a probability cannot be {}", entry, row[j], row[j] < 0 ? "negative" : "infinite"));
  }
}

}  // namespace

void check_state_count(std::size_t states, const Places& places) {
  if (states >= 1 && states <= kMaxStates) return;
  refuse(places, 0, 0, fmt::format("the matrix has {} states, but must have from 1 to {}", states, kMaxStates));
}

Matrix checked(Matrix matrix, const Places& places, std::vector<std::string>& notes) {
  check_state_count(matrix.rows.size(), places);
  check_names(matrix, places);
  for (std::size_t i = 0; i < matrix.rows.size(); ++i) check_entries(matrix, i, places);
  for (std::size_t i = 0; i < matrix.rows.size(); ++i) {
    if (sums_to_one(matrix.rows[i])) continue;
    refuse(places, i, 0, fmt::format("{} sums to {:.10g}, not 1", row_name(matrix, i), sum_of(matrix.rows[i])),
           {.help = advice_on_sums(matrix.rows)});
  }
  std::vector<std::string> rounded;
  for (std::size_t i = 0; i < matrix.rows.size(); ++i) {
    const double sum = sum_of(matrix.rows[i]);
    if (std::abs(sum - 1) > kRoundOff) rounded.push_back(fmt::format("{} sums to {:.10g}", row_name(matrix, i), sum));
    for (double& p : matrix.rows[i]) p /= sum;
  }
  if (!rounded.empty()) {
    notes.push_back(fmt::format("{}note: rows that miss 1 by rounding are rescaled: {}",
                                places ? places(0, 0).source->name + ": " : "", text::listed(rounded)));
  }
  return matrix;
}

}  // namespace manychain::markov
