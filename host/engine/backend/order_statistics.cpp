#include "host/engine/backend/order_statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace manychain::backend {
namespace {

/// Moves those below the pivot to the front, and returns where they end. Draws come in no order, so a branch would
/// miss.
std::size_t partition_below(double* values, std::size_t first, std::size_t last, double pivot) {
  for (std::size_t i = first; i < last; ++i) {
    const double x = values[i];
    values[i] = values[first];
    values[first] = x;
    first += static_cast<std::size_t>(x < pivot);
  }
  return first;
}

/// Moves into `values[rank]` what sorting [first, last) would, for ascending ranks. Those outside it are passed over.
void select_ranks(double* values, std::size_t first, std::size_t last, std::span<const std::size_t> ranks) {
  ranks = {std::ranges::lower_bound(ranks, first), std::ranges::lower_bound(ranks, last)};
  if (ranks.empty()) return;
  constexpr std::size_t kSample = 31;
  if (const std::size_t size = last - first; size > 16 * kSample) {
    std::array<double, kSample> sample{};
    for (std::size_t i = 0; i < kSample; ++i) sample[i] = values[first + i * size / kSample];
    std::ranges::nth_element(sample, sample.begin() + kSample / 2);
    const std::size_t split = partition_below(values, first, last, sample[kSample / 2]);
    // Ties can make the parts uneven, and are left to nth_element.
    if (std::min(split - first, last - split) > size / 8) {
      select_ranks(values, first, split, ranks);
      return select_ranks(values, split, last, ranks);
    }
  }
  const std::size_t middle = ranks[(ranks.size() - 1) / 2];
  if (middle == first) {
    std::iter_swap(values + first, std::min_element(values + first, values + last));
  } else {
    std::nth_element(values + first, values + middle, values + last);
  }
  select_ranks(values, first, middle, ranks);
  select_ranks(values, middle + 1, last, ranks);
}

}  // namespace

std::vector<double> select_order_statistics(std::span<double> values, std::span<const std::size_t> ranks) {
  // NaNs have no order, and would let nth_element run out of bounds.
  const auto first_nan = std::partition(values.begin(), values.end(), [](double x) { return !std::isnan(x); });
  select_ranks(values.data(), 0, first_nan - values.begin(), ranks);
  std::vector<double> results(ranks.size());
  std::ranges::transform(ranks, results.begin(), [&](std::size_t rank) { return values[rank]; });
  return results;
}

}  // namespace manychain::backend
