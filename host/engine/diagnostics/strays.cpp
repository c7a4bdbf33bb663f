#include "host/engine/diagnostics/strays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/text/source.hpp"

namespace manychain::run {
namespace {

constexpr double kLeastStrayDistance = 10;

struct Distances {
  double median;
  double farthest;
  double usual;  // that of the nearer quartile, which holds however many values have strayed
};

Distances distances_from_median(std::vector<double>& values) {
  std::ranges::sort(values);
  const auto quartile = [&](std::size_t k) { return values[k * (values.size() - 1) / 4]; };
  return {quartile(2), std::max(quartile(2) - quartile(0), quartile(4) - quartile(2)),
          std::min(quartile(2) - quartile(1), quartile(3) - quartile(2))};
}

/// Where the mean log densities of many chains lie.
struct Scatter {
  double median = 0;
  double farthest = 0;        // from the median
  double stray_distance = 0;  // at which a chain counts as astray
};

/// Of the finite ones, of which there must be one.
Scatter scatter_of(std::vector<double> log_densities) {
  constexpr double kQuartileDistances = 60;
  std::erase_if(log_densities, [](double x) { return !std::isfinite(x); });
  const auto [median, farthest, usual] = distances_from_median(log_densities);
  return {median, farthest, std::max(kLeastStrayDistance, kQuartileDistances * usual)};
}

/// How far the farthest of some numbers lies from their median, in distances from that to the nearer quartile.
double remoteness(std::vector<double> values) {
  std::erase_if(values, [](double x) { return !std::isfinite(x); });
  if (values.empty()) return 0;
  const auto [median, farthest, usual] = distances_from_median(values);
  return farthest > 0 ? farthest / usual : 0;
}

}  // namespace

bool has_stray_chain(std::vector<double> log_densities, const Sample& whole, const Batches& batches) {
  constexpr std::size_t kFewestChains = 32;  // fewer give too noisy a spread
  constexpr std::int64_t kFewestDrawsToJudge = 256;
  constexpr std::int64_t kFewestDrawsForBatches = 64;
  constexpr double kDeviations = 15;
  constexpr double kErrors = 30;
  std::erase_if(log_densities, [](double x) { return !std::isfinite(x); });
  if (log_densities.empty()) return false;
  const Scatter scatter = scatter_of(log_densities);
  if (log_densities.size() >= kFewestChains) return scatter.farthest > scatter.stray_distance;
  // Chains that are merely slow all lie apart.
  const bool stands_out = std::ssize(log_densities) < kFewestWholeChains || scatter.farthest > scatter.stray_distance;
  if (stands_out && batches.freedom > 0 && whole.draws >= kFewestDrawsForBatches &&
      scatter.farthest > std::max(kLeastStrayDistance, kErrors * batches.of_chain))
    return true;
  double variance = 0;
  for (const kernels::SuperchainMoments& moments : whole.superchains) variance += moments.mean_squares;
  variance /= static_cast<double>(whole.superchains.size()) * static_cast<double>(whole.draws);
  return whole.draws >= kFewestDrawsToJudge &&
         scatter.farthest > std::max(kLeastStrayDistance, kDeviations * std::sqrt(variance));
}

bool have_strays_returned(const Job& job, const Ensemble& chains) {
  const int last = job.rows.watched - 1;
  const std::vector<double> means = chains.read_of_all(std::array{job.rows.first_mean() + last});
  const std::vector<double> now =
      chains.read_of_all(job.indices.subspan(job.indices[kernels::kWatchedTable] + last, 1));
  const Scatter scatter = scatter_of(means);
  const double least = std::min(scatter.farthest / 2, scatter.stray_distance);
  const int places = chains.filled_places();
  const std::vector<double> kept = chains.kept(last, places);
  for (std::size_t chain = 0; chain < means.size(); ++chain) {
    const double distance = means[chain] - scatter.median;
    if (std::abs(distance) < least) continue;
    // One draw is noisy in a large model, so most of the latest must be back too.
    const auto is_away = [&](double x) { return (x - scatter.median) / distance > 0.5; };
    int balance = 0;
    for (int place = places * 3 / 4; place < places; ++place)
      balance += is_away(kept[place * means.size() + chain]) ? 1 : -1;
    if (balance >= 0 || (std::abs(distance) >= scatter.farthest / 2 && is_away(now[chain]))) return false;
  }
  return true;
}

std::string describe_strays(const Job& job, const Ensemble& chains) {
  constexpr int kMostLookedAt = 1000;
  constexpr std::size_t kMostNamed = 3;
  constexpr double kLeastRemoteness = 8;  // normal means reach about half of it
  std::vector<std::pair<double, int>> by_remoteness;
  for (int i = 0; i < std::min<int>(kMostLookedAt, std::ssize(job.names)); ++i)
    by_remoteness.emplace_back(-remoteness(chains.chain_means(i)), i);
  std::ranges::sort(by_remoteness);
  std::vector<std::string> names;
  for (const auto& [distance, i] : by_remoteness) {
    if (names.size() < kMostNamed && -distance > kLeastRemoteness) names.push_back(job.names[i]);
  }
  return fmt::format("Some chains are stuck where the density is far from that of the others.{}",
                     names.empty() ? "" : fmt::format(" They differ most in {}.", text::listed(names)));
}

}  // namespace manychain::run
