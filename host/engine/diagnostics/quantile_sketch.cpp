#include "host/engine/diagnostics/quantile_sketch.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace manychain::run {

void QuantileSketch::add(std::vector<double> draws) {
  constexpr double kAngle = std::numbers::pi / 80;  // that a centroid may span on the arcsine scale
  std::ranges::sort(draws);
  are_whole_ = are_whole_ && std::ranges::all_of(draws, [](double x) { return x == std::floor(x); });
  count_ += static_cast<double>(draws.size());

  std::vector<Centroid> merged;
  merged.reserve(2 * centroids_.size());
  double before = 0;
  double limit = 0;
  const auto take = [&](const Centroid& next) {
    if (before + next.count > limit) {
      const double angle = std::min(std::asin(2 * before / count_ - 1) + kAngle, std::numbers::pi / 2);
      limit = count_ * (1 + std::sin(angle)) / 2;
      merged.push_back(next);
    } else {
      Centroid& last = merged.back();
      last.count += next.count;
      last.mean += (next.mean - last.mean) * (next.count / last.count);
    }
    before += next.count;
  };
  auto old = centroids_.begin();
  for (const double x : draws) {
    while (old != centroids_.end() && old->mean <= x) take(*old++);
    take({x, 1});
  }
  std::for_each(old, centroids_.end(), take);
  centroids_.assign(merged.begin(), merged.end());
}

double QuantileSketch::quantile(double level) const {
  const double position = level * (count_ - 1) + 0.5;
  double middle = centroids_[0].count / 2;
  for (std::size_t i = 0; i + 1 < centroids_.size(); ++i) {
    const double gap = (centroids_[i].count + centroids_[i + 1].count) / 2;
    if (position <= middle + gap) {
      const double x = std::lerp(centroids_[i].mean, centroids_[i + 1].mean, std::max(0.0, position - middle) / gap);
      return are_whole_ ? std::round(x) : x;
    }
    middle += gap;
  }
  return centroids_.back().mean;
}

}  // namespace manychain::run
