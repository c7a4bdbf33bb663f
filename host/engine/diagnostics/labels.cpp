#include "host/engine/diagnostics/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/engine/run/draws.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

constexpr int kDraws = 2048;

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Of the draws in which the first lies below the second, and of the others.
struct ByOrder {
  std::array<std::vector<double>, 2> draws;

  /// Whether the median of each lies well inside the other.
  [[nodiscard]] bool are_alike() const {
    constexpr double kLargestShift = 0.15;
    const double middle = median_of(draws[0]);
    const auto below = std::ranges::count_if(draws[1], [&](double x) { return x < middle; });
    return std::abs(static_cast<double>(below) / static_cast<double>(draws[1].size()) - 0.5) < kLargestShift;
  }
};

/// Each is the larger about equally often, they are seldom close, and their sorted values do not tell which is which.
bool swap_places(const std::vector<double>& one, const std::vector<double>& other) {
  constexpr double kLargestImbalance = 0.08;
  constexpr double kMostInGap = 0.04;  // a normal difference has 0.13 there
  ByOrder lower;
  ByOrder upper;
  std::vector<double> gaps;
  for (std::size_t i = 0; i < one.size(); ++i) {
    if (!std::isfinite(one[i] - other[i])) return false;
    const std::size_t order = one[i] < other[i] ? 0 : 1;
    lower.draws.at(order).push_back(std::min(one[i], other[i]));
    upper.draws.at(order).push_back(std::max(one[i], other[i]));
    gaps.push_back(std::abs(one[i] - other[i]));
  }
  const auto count = static_cast<double>(gaps.size());
  if (std::abs(static_cast<double>(lower.draws[0].size()) / count - 0.5) > kLargestImbalance) return false;
  const double near = median_of(gaps) / 4;
  const auto in_gap = static_cast<double>(std::ranges::count_if(gaps, [&](double gap) { return gap <= near; }));
  return in_gap < kMostInGap * count && lower.are_alike() && upper.are_alike();
}

}  // namespace

void note_modes(std::vector<double> shares, const std::vector<std::string>& names, const std::string& method,
                Summary& summary) {
  if (shares.size() < 2) return;
  for (double& share : shares) share *= 100;
  summary.notes.push_back(fmt::format(
      "The posterior has at least {} modes{}. Weighed by {}, the regions around them hold about {:.0f}% of its mass.",
      shares.size(), names.empty() ? "" : ", which differ in " + text::listed(names), method,
      fmt::join(shares, "%, ")));
}

void note_swapped_labels(const Job& job, const Ensemble& chains, Summary& summary) {
  constexpr std::size_t kMostElements = 8;
  std::map<std::string, std::vector<int>> arrays;  // the first quantities of each
  const auto add = [&](const std::vector<std::string>& names, int first) {
    for (int i = 0; i < std::ssize(names); ++i) {
      std::vector<int>& elements = arrays[names[i].substr(0, names[i].find('['))];
      if (elements.size() < kMostElements) elements.push_back(first + i);
    }
  };
  add(job.names, 0);
  add(job.witnesses, job.first_witness());
  std::vector<std::string> swapped;
  for (const auto& [name, elements] : arrays) {
    if (elements.size() < 2) continue;
    const std::vector<double> first = sample_of(chains, elements[0], kDraws);
    const auto swaps = [&](int other) { return swap_places(first, sample_of(chains, other, kDraws)); };
    if (std::any_of(elements.begin() + 1, elements.end(), swaps)) swapped.push_back(name);
  }
  if (swapped.empty()) return;
  summary.notes.push_back(fmt::format(
      "Modes that only swap labels: the elements of {} take each other's values, so the figures of each mix them all. "
      "To tell the components apart, order them, as with `sort`, and monitor the ordered copy.",
      text::listed(swapped)));
}

}  // namespace manychain::run
