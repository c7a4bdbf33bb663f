// Plain statistics of numbers in memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace manychain::checks {

using Numbers = std::vector<double>;

inline double sum(std::span<const double> x) { return std::accumulate(x.begin(), x.end(), 0.0); }
inline double mean(std::span<const double> x) { return sum(x) / static_cast<double>(x.size()); }

inline double variance(std::span<const double> x) {
  const double centre = mean(x);
  double squares = 0;
  for (const double each : x) squares += (each - centre) * (each - centre);
  return squares / (static_cast<double>(x.size()) - 1);
}

/// Of the sum of independent terms.
inline double standard_error(std::span<const double> x) {
  return std::sqrt(static_cast<double>(x.size()) * variance(x));
}

inline double quantile(std::span<const double> sorted, double level) {
  const double position = static_cast<double>(sorted.size() - 1) * level;
  const double low = sorted[static_cast<std::size_t>(position)];
  const double high = sorted[static_cast<std::size_t>(std::ceil(position))];
  return low == high ? low : std::lerp(low, high, position - std::floor(position));
}

/// With half of those that are equal.
inline double count_below(std::span<const double> sorted, double x) {
  const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), x);
  return static_cast<double>(first - sorted.begin() + (last - sorted.begin())) / 2;
}

/// A sum of terms that come as logarithms, and may be far beyond the range of a double.
class LogSum {
 public:
  void add(double logarithm) {
    if (logarithm > highest_) {
      share_ = share_ * std::exp(highest_ - logarithm) + 1;
      highest_ = logarithm;
    } else {
      share_ += std::exp(logarithm - highest_);
    }
  }

  [[nodiscard]] double logarithm() const { return highest_ + std::log(share_); }

 private:
  double highest_ = std::numeric_limits<double>::lowest();
  double share_ = 0;  // the sum over the highest term
};

}  // namespace manychain::checks
