#include "host/engine/diagnostics/batches.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "host/engine/diagnostics/statistics.hpp"
#include "kernels/math/special.hpp"

namespace manychain::run {
namespace {

constexpr std::size_t kFewestPlaces = 4;
constexpr double kRoundOff = 1e-20;  // the variance of the distances of a fair coin

/// Of `term(i)` for i below `count`. They are joined in fours, so that an addition need not wait for the one before.
/// std::reduce would leave that order to the standard library.
template <class Term, class Join = std::plus<>>
double fold_in_fours(std::size_t count, const Term& term, const Join& join = {}) {
  double total = 0;
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) total = join(total, join(join(term(i), term(i + 1)), join(term(i + 2), term(i + 3))));
  for (; i < count; ++i) total = join(total, term(i));
  return total;
}

double quick_mean(std::span<const double> x) {
  return fold_in_fours(x.size(), [&](std::size_t i) { return x[i]; }) / static_cast<double>(x.size());
}

/// The means of `parts` equal stretches of each chain, as [part][chain]. A few places in between may be left out.
std::vector<double> means_of_parts(std::span<const double> series, std::size_t chains, std::size_t parts) {
  const std::size_t places = series.size() / chains;
  const std::size_t length = places / parts;
  std::vector<double> means(parts * chains);
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t first = part * (places - length) / (parts - 1);
    for (std::size_t place = first; place < first + length; ++place) {
      for (std::size_t chain = 0; chain < chains; ++chain)
        means[part * chains + chain] += series[place * chains + chain];
    }
  }
  for (double& mean : means) mean /= static_cast<double>(length);
  return means;
}

double usual_error_of_chain(std::span<const double> series, std::size_t chains) {
  const std::size_t parts = std::min<std::size_t>(kPartsOfChain, series.size() / chains);
  const std::vector<double> means = means_of_parts(series, chains, parts);
  std::vector<double> own(parts);
  std::vector<double> variances(chains);
  for (std::size_t chain = 0; chain < chains; ++chain) {
    for (std::size_t part = 0; part < parts; ++part) own[part] = means[part * chains + chain];
    variances[chain] = checks::variance(own) / static_cast<double>(parts);
  }
  const auto median = variances.begin() + std::ssize(variances) / 2;
  std::ranges::nth_element(variances, median);
  return std::sqrt(*median);
}

/// Makes the largest deviation from the mean 1, so that squares stay in range. Returns what it was.
double standardise(std::vector<double>& numbers) {
  const double centre = quick_mean(numbers);
  for (double& x : numbers) x -= centre;
  const double largest = fold_in_fours(
      numbers.size(), [&](std::size_t i) { return std::abs(numbers[i]); },
      [](double a, double b) { return std::max(a, b); });
  if (!std::isnormal(largest) || !std::isfinite(centre)) return 0;
  const double inverse = 1 / largest;
  for (double& x : numbers) x *= inverse;
  return largest;
}

}  // namespace

MeanError error_of_mean(std::span<const double> series, int chains) {
  const std::ptrdiff_t places = std::ssize(series) / chains;
  const auto count = static_cast<double>(series.size());
  std::vector<double> deviations(series.size());
  std::ranges::transform(series, deviations.begin(), [centre = quick_mean(series)](double x) { return x - centre; });
  const auto products = [&](std::ptrdiff_t lag) {
    const auto shift = static_cast<std::size_t>(lag * chains);
    return fold_in_fours(deviations.size() - shift,
                         [&](std::size_t i) { return deviations[i + shift] * deviations[i]; });
  };
  const double squares = products(0);
  double total = -squares;
  auto pairs = static_cast<double>(-places);  // of draws in a chain, whose products are in the total
  double bound = kernels::kInfinity;
  for (std::ptrdiff_t lag = 0; lag < places; lag += 2) {
    bound = std::min(bound, (lag == 0 ? squares : products(lag)) + products(lag + 1));
    if (lag > 0 && !(bound > 0)) break;
    total += 2 * bound;
    pairs += static_cast<double>(2 * (2 * (places - lag) - 1));
  }
  // Centring has taken this share of the variance away. The floor is for chains that overshoot their mean.
  const double share = std::min(pairs / static_cast<double>(places) / count, 0.5);
  return {std::max(total / (1 - share), squares / std::log10(count + 10)) / count / count, 1 / share - 1};
}

Batches batches_of(std::span<const double> marks, int chains) {
  const auto width = static_cast<std::size_t>(chains);
  const std::size_t places = marks.size() / width;
  if (places < kFewestPlaces) return {};
  std::vector<double> means(marks.begin(), marks.end());
  for (std::size_t place = 1; place < places; ++place) {
    for (std::size_t i = place * width; i < (place + 1) * width; ++i)
      means[i] += static_cast<double>(place) * (marks[i] - marks[i - width]);
  }
  const double unit = standardise(means);
  if (unit == 0) return {};
  const MeanError error = error_of_mean(means, chains);
  return {unit * std::sqrt(error.variance), error.freedom,
          unit * std::sqrt(checks::variance(means_of_parts(means, width, 2))),
          unit * usual_error_of_chain(means, width)};
}

double f_ratio(std::span<const double> draws, int chains) {
  std::vector<double> numbers(draws.begin(), draws.end());
  if (standardise(numbers) == 0) return 0;
  const auto ratio = [&] {
    const std::vector<double> parts = means_of_parts(numbers, chains, kPartsOfChain);
    std::vector<double> means(chains);
    for (std::size_t i = 0; i < parts.size(); ++i) means[i % chains] += parts[i] / kPartsOfChain;
    double within = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) within += kernels::square(parts[i] - means[i % chains]);
    return kPartsOfChain * checks::variance(means) / (within / chains / (kPartsOfChain - 1) + kRoundOff);
  };
  const double of_draws = ratio();
  for (double& x : numbers) x = std::abs(x);
  return std::max(of_draws, ratio());
}

double folded_split_rhat(std::span<const double> draws, int chains) {
  std::vector<double> distances(draws.begin(), draws.end());
  if (draws.size() / chains < kFewestPlaces || standardise(distances) == 0) return kernels::kNaN;
  for (double& x : distances) x = std::abs(x);
  const double between = checks::variance(means_of_parts(distances, chains, 2));
  const double within = checks::variance(distances) - between * (1 - 0.5 / chains);
  if (!(within + between > kRoundOff)) return kernels::kNaN;
  return std::sqrt(1 - 2.0 * chains / static_cast<double>(draws.size()) + between / std::max(within, 0.0));
}

}  // namespace manychain::run
