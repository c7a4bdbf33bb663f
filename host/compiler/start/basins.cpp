#include "host/compiler/start/basins.hpp"

#include <algorithm>
#include <array>
#include <boost/math/tools/minima.hpp>

namespace manychain::start {

bool cross_valley(State& state, Vertex node, const plan::Reach& reach, double weight, double length, double tolerance) {
  constexpr double kImpossible = 1e100;  // finite, for the parabolas of Brent's method
  constexpr std::array kShares{-0.25, 0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0};
  constexpr std::size_t kOrigin = 1;
  constexpr int kBitsOfPeak = 26;
  constexpr std::uintmax_t kMostSteps = 50;
  const double old = state.read(node);
  const Line line(state.passing_factor(node).first);
  const double origin = line.coordinate(old);
  const auto depth_at = [&](double share) {
    state.change(node, line.value(origin + share * length), reach);
    const Score own = state.score(node);
    const Score children = own.violations == 0 ? state.score(reach.factors) : own;
    if (children.violations > 0) return kImpossible;
    return std::min(-(own.log_density + weight * children.log_density), kImpossible);
  };
  const auto peak_between = [&](std::size_t first, std::size_t last) {
    std::uintmax_t most_steps = kMostSteps;
    return boost::math::tools::brent_find_minima(depth_at, kShares.at(first), kShares.at(last), kBitsOfPeak,
                                                 most_steps);
  };

  std::array<double, kShares.size()> depths{};
  for (std::size_t i = kOrigin; i < kShares.size(); ++i) depths.at(i) = depth_at(kShares.at(i));
  for (std::size_t i = kOrigin + 2; i + 1 < kShares.size(); ++i) {
    const bool is_beyond_valley = depths.at(i) < std::min(depths.at(i - 1), depths.at(i + 1)) &&
                                  *std::min_element(&depths.at(kOrigin), &depths.at(i)) < depths.at(i - 1);
    if (!is_beyond_valley) continue;
    const double own = std::min(depths.at(kOrigin), peak_between(0, i - 1).second);
    const double share = peak_between(i - 1, i + 1).first;
    if (depth_at(share) < own + tolerance) return true;
  }
  state.change(node, old, reach);
  return false;
}

}  // namespace manychain::start
