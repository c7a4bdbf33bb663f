#include "host/engine/diagnostics/pareto.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "kernels/config.hpp"

namespace manychain::run {
namespace {

constexpr std::size_t kShortestTail = 5;

struct ParetoTail {
  double k = kernels::kInfinity;
  double scale = 0;  // this and the next are relative to the largest weight
  double threshold = 0;
  std::size_t size = 0;  // 0 if there is no fit
};

/// It puts the largest first.
ParetoTail fit_tail(std::vector<double>& log_weights, std::size_t count) {
  const std::size_t size = weights_in_fit(count) - 1;
  if (size < kShortestTail) return {};
  std::ranges::partial_sort(log_weights, log_weights.begin() + static_cast<std::ptrdiff_t>(size) + 1, std::greater{});

  // Weights that differ from the threshold only by round-off are ties, as a discrete model has many of.
  const double threshold = std::exp(log_weights[size] - log_weights[0]);
  std::vector<double> tail;
  for (std::size_t i = size; i-- > 0;) {
    if (log_weights[i] - log_weights[size] > 1e-9)
      tail.push_back(std::exp(log_weights[i] - log_weights[0]) - threshold);
  }
  if (tail.size() < kShortestTail) return {threshold > 0.01 ? kernels::kNaN : kernels::kInfinity};
  const auto n = static_cast<double>(tail.size());
  const double quartile = tail[(tail.size() + 2) / 4 - 1];
  if (!(quartile > 1e-300)) return {};

  const auto shape_at = [&](double theta) {
    double sum = 0;
    for (const double x : tail) sum += std::log1p(-theta * x);
    return sum / n;
  };
  const int points = 30 + static_cast<int>(std::sqrt(n));
  std::vector<double> thetas;
  std::vector<double> likelihoods;
  for (int j = 0; j < points; ++j) {
    thetas.push_back(1 / tail.back() + (1 - std::sqrt(points / (j + 0.5))) / (3 * quartile));
    const double shape = shape_at(thetas.back());
    likelihoods.push_back(n * (std::log(-thetas.back() / shape) - shape - 1));
  }
  const double best = std::ranges::max(likelihoods);
  double total = 0;
  double theta = 0;
  for (int j = 0; j < points; ++j) {
    total += std::exp(likelihoods[j] - best);
    theta += thetas[j] * std::exp(likelihoods[j] - best);
  }
  const double shape = shape_at(theta / total);
  // The shape is shrunk towards 0.5, as by ten further weights.
  return {(n * shape + 5) / (n + 10), -shape * total / theta, threshold, tail.size()};
}

}  // namespace

std::size_t weights_in_fit(std::size_t count) {
  const auto all = static_cast<double>(count);
  return static_cast<std::size_t>(std::ceil(std::min(0.2 * all, 3 * std::sqrt(all)))) + 1;
}

double pareto_k(std::vector<double> log_weights) {
  std::erase_if(log_weights, [](double x) { return !(x > -kernels::kInfinity); });
  return fit_tail(log_weights, log_weights.size()).k;
}

double smooth_largest(std::vector<double>& log_weights, std::size_t count) {
  const ParetoTail tail = fit_tail(log_weights, count);
  const double largest = log_weights[0];
  for (std::size_t i = 0; i < tail.size; ++i) {
    const double above = (static_cast<double>(i) + 0.5) / static_cast<double>(tail.size);
    const double weight = tail.threshold + tail.scale * std::expm1(-tail.k * std::log(above)) / tail.k;
    log_weights[i] = largest + std::min(std::log(weight), 0.0);
  }
  return tail.k;
}

}  // namespace manychain::run
