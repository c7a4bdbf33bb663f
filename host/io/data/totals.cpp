#include "host/io/data/totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "host/io/data/cells.hpp"

namespace manychain::data {
namespace {

using RowNumbers = std::vector<std::size_t>;

/// A label that is one of these is evidence enough in the last row. They are spelt as `folded` leaves them.
constexpr auto kTotalLabels = std::to_array<std::string_view>(
    {"total",       "totals",         "grandtotal", "subtotal",  "sum",   "sums",   "summe",  "gesamt",
     "gesamtsumme", "gesamtergebnis", "ergebnis",   "insgesamt", "somme", "totaux", "totale", "totaal",
     "totalt",      "suma",           "summa",      "soma",      "razem", "toplam", "celkem", "Итого",
     "Всего",       "合計",           "合计",       "总计",      "합계",  "Σ",      "∑"});
/// These also name grades, so the figures must agree too.
constexpr auto kMeanLabels =
    std::to_array<std::string_view>({"mean", "average", "avg", "median", "mittelwert", "moyenne", "promedio"});

bool is_total_label(std::string_view text) { return std::ranges::count(kTotalLabels, folded(text)) > 0; }
bool is_mean_label(std::string_view text) { return std::ranges::count(kMeanLabels, folded(text)) > 0; }
bool is_summary_label(std::string_view text) { return is_total_label(text) || is_mean_label(text); }

/// Such as `North total`. It is one only if the figures add up too.
bool may_be_summary_label(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  constexpr std::string_view kBreaks = " _-:(";
  if (text.size() > kLongest || text.find_first_not_of("0123456789.,+-eE") == std::string_view::npos) return false;
  const std::string first = folded(text.substr(0, text.find_first_of(kBreaks)));
  return first == "all" || first == "overall" || is_summary_label(text) || is_summary_label(first) ||
         is_summary_label(text.substr(text.find_last_of(kBreaks) + 1));
}

struct Sum {
  double value = 0;
  double largest = 0;
  int count = 0;
  int terms = 0;  // that are not 0

  void add(double x) {
    if (!std::isfinite(x)) return;
    value += x;
    largest = std::max(largest, std::abs(x));
    ++count;
    terms += x != 0 ? 1 : 0;
  }

  [[nodiscard]] bool equals(double x, double tolerance) const {
    return terms >= 2 && x != 0 && std::abs(x - value) <= tolerance * std::abs(x);
  }
};

class TotalsFinder {
 public:
  TotalsFinder(const Table& table, const std::vector<bool>& used)
      : table_(table), used_(used), last_(table.rows() - 1) {}

  [[nodiscard]] std::optional<std::size_t> find_labelled() const {
    constexpr std::size_t kMostLabelColumns = 8;  // each costs a pass over the table
    std::size_t tried = 0;
    for (std::size_t column = 0; column < table_.columns() && last_ > 1; ++column) {
      RowNumbers labelled;
      for (std::size_t row = 1; row <= last_; ++row) {
        if (may_be_summary_label(table_.text(row, column))) labelled.push_back(row);
      }
      if (labelled.empty()) continue;
      if (ends_in_summaries(labelled, column) || (++tried <= kMostLabelColumns && add_up(labelled))) return labelled[0];
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::size_t> find_unlabelled() const {
    for (const std::size_t row : {last_, std::size_t{1}}) {
      if (is_unlabelled_total(row)) return row;
    }
    return std::nullopt;
  }

 private:
  /// NaN for all that is not a number. Only a cell that shows a decimal comma has one, unless semicolons separate.
  [[nodiscard]] double number(std::size_t row, std::size_t column) const {
    const std::string_view text = table_.text(row, column);
    const bool commas = table_.separator() == ';';
    if (const std::optional<double> usual = read_number(text, commas ? ',' : '.')) return *usual;
    return read_number(text, commas ? '.' : ',').value_or(kMissing);
  }

  /// As row numbers do, whose third is the sum of the first two.
  [[nodiscard]] bool counts_up(std::size_t column) const {
    std::size_t row = 2;
    while (row <= last_ && number(row, column) == number(row - 1, column) + 1) ++row;
    return row > last_;
  }

  [[nodiscard]] bool is_evidence(std::size_t column) const { return used_[column] && !counts_up(column); }

  /// Whether the cell shows the mean or median of the other rows before `end`, to its last digit. That of a constant
  /// column, such as the year, says nothing.
  [[nodiscard]] bool shows_centre(std::size_t row, std::size_t column, std::size_t end) const {
    constexpr double kRoundOff = 1e-9;
    std::vector<double> others;
    for (std::size_t other = 1; other < end; ++other) {
      if (const double x = number(other, column); other != row && std::isfinite(x)) others.push_back(x);
    }
    std::ranges::sort(others);
    if (others.empty() || others.front() == others.back()) return false;
    const std::string_view text = table_.text(row, column);
    const std::size_t mark = text.find_last_of(".,");
    const double decimals = mark == std::string_view::npos ? 0 : static_cast<double>(text.size() - mark - 1);
    const double x = number(row, column);
    const double slack = std::pow(10, -decimals) / 2 + kRoundOff * std::abs(x);
    const double mean = std::accumulate(others.begin(), others.end(), 0.0) / static_cast<double>(others.size());
    const double median = std::midpoint(others[(others.size() - 1) / 2], others[others.size() / 2]);
    return std::abs(x - mean) <= slack || std::abs(x - median) <= slack;
  }

  /// Whether they close the table, each with a label of its own. A category such as `total` would recur.
  [[nodiscard]] bool ends_in_summaries(const RowNumbers& labelled, std::size_t column) const {
    constexpr std::size_t kLongestFooter = 4;
    if (labelled.size() > kLongestFooter || labelled[0] + labelled.size() <= last_ || labelled[0] == 1) return false;
    const auto label_of = [&](std::size_t row) { return table_.text(row, column); };
    const auto is_borne_out = [&](std::size_t row) {
      for (std::size_t figures = 0; figures < table_.columns() && is_mean_label(label_of(row)); ++figures) {
        if (is_evidence(figures) && shows_centre(row, figures, labelled[0])) return true;
      }
      return is_total_label(label_of(row));
    };
    return std::ranges::count(labelled, label_of(labelled[0]), label_of) == 1 &&
           is_summary_label(label_of(labelled[0])) && std::ranges::any_of(labelled, is_borne_out);
  }

  /// Whether a used column has, in each of these rows, the sum or mean of a group beside it or of all other rows.
  [[nodiscard]] bool add_up(const RowNumbers& labelled) const {
    constexpr double kRounding = 0.005;
    for (std::size_t column = 0; column < table_.columns(); ++column) {
      if (!is_evidence(column)) continue;
      Sum all;
      std::vector<Sum> groups(labelled.size() + 1);  // between the labelled rows
      for (std::size_t row = 1, group = 0; row <= last_; ++row) {
        if (group < labelled.size() && row == labelled[group]) {
          ++group;
        } else {
          all.add(number(row, column));
          groups[group].add(number(row, column));
        }
      }
      std::size_t matches = 0;
      bool contradicted = false;
      for (std::size_t i = 0; i < labelled.size(); ++i) {
        const double x = number(labelled[i], column);
        const auto sums_up = [&](const Sum& sum) {
          // The mean of a constant column, such as the year, says nothing.
          return sum.equals(x, kRounding) ||
                 (sum.equals(x * sum.count, kRounding) && sum.largest > std::abs(x) &&
                  (i + 1 == labelled.size() ? labelled[i] + 3 > last_ : labelled.size() > 1));
        };
        if (sums_up(groups[i]) || sums_up(groups[i + 1]) || sums_up(all)) {
          ++matches;
        } else if (x != groups[i].value && x != groups[i + 1].value) {  // a group may have one row
          contradicted = true;
        }
      }
      if (matches > 0 && !contradicted) return true;
    }
    return false;
  }

  /// The used columns hold their sums in it, or some their means. Small counts do that by chance, so either the row
  /// lacks the label that all others have, or a sum stands out and no number of its own labels the row.
  [[nodiscard]] bool is_unlabelled_total(std::size_t total) const {
    constexpr double kRoundOff = 1e-9;
    const double small_count = total == last_ ? 10 : 100;  // counts are often sorted with the largest first
    bool stands_out = false;
    bool lacks_label = false;
    bool has_own_number = false;
    int sums = 0;
    for (std::size_t column = 0; column < table_.columns(); ++column) {
      const std::string_view own = table_.text(total, column);
      const double x = number(total, column);
      if (table_.text(0, column).empty() && !own.empty()) continue;  // row names
      if (!own.empty() && !std::isfinite(x)) continue;
      Sum others;
      bool all_filled = true;
      for (std::size_t row = 1; row <= last_; ++row) {
        if (row == total) continue;
        others.add(number(row, column));
        all_filled = all_filled && !table_.text(row, column).empty();
      }
      if (own.empty()) {
        lacks_label = lacks_label || (!used_[column] && all_filled && (column == 0 || others.count == 0));
      } else if (counts_up(column)) {
        has_own_number = true;
      } else if (others.equals(x, kRoundOff)) {
        if (!used_[column]) continue;
        ++sums;
        stands_out =
            stands_out || (std::abs(x) > 2 * others.largest && (std::abs(x) > small_count || x != std::floor(x)));
      } else if (x != others.value) {
        const bool is_centre = shows_centre(total, column, last_ + 1);
        if (used_[column] && !is_centre && x * others.count != others.value) return false;
        has_own_number = has_own_number || used_[column] || !is_centre;
      }
    }
    return sums > 0 && (lacks_label || (stands_out && !has_own_number));
  }

  const Table& table_;
  const std::vector<bool>& used_;
  std::size_t last_;
};

}  // namespace

std::optional<Fault> find_totals(const Table& table, const std::vector<bool>& used) {
  const TotalsFinder finder(table, used);
  const std::optional<std::size_t> labelled = finder.find_labelled();
  const std::optional<std::size_t> row = labelled ? labelled : finder.find_unlabelled();
  if (!row) return std::nullopt;
  return Fault{
      table.cell(*row, 0).through(table.cell(*row, table.columns() - 1)),
      "this row seems to hold totals or means of other rows, and not an observation",
      {.help = std::string("remove all such rows; if it is an observation, ") +
               (labelled ? "change its label" : "fill in any empty label, and number the rows in a column `id`")}};
}

}  // namespace manychain::data
