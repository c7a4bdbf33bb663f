// Exact draws from a model's joint distribution, and whether two samples come from the same one.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <vector>

#include "tests/support/statistics.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test {

using Joint = std::vector<double>;  // the values of all unknowns

class Dice {
 public:
  double normal(double mean, double sd) { return std::normal_distribution(mean, sd)(engine_); }
  double uniform(double from, double to) { return std::uniform_real_distribution(from, to)(engine_); }
  double gamma(double shape, double rate) { return std::gamma_distribution(shape, 1 / rate)(engine_); }
  double poisson(double mean) { return std::poisson_distribution(mean)(engine_); }
  double binomial(double p, double n) { return std::binomial_distribution(static_cast<int>(n), p)(engine_); }
  double beta(double a, double b) {
    const double first = gamma(a, 1);
    return first / (first + gamma(b, 1));
  }

 private:
  std::mt19937_64 engine_{1};
};

inline std::vector<double> rows_at(const Joint& point, const api::Problem& problem, const api::Compiled& compiled,
                                   std::span<const graph::Vertex> nodes) {
  const start::State state = evaluate(
      problem.graph, [&](graph::Vertex vertex) { return point.at(std::ranges::find(nodes, vertex) - nodes.begin()); });
  std::vector<double> rows(compiled.layout.rows.values);
  for (graph::Vertex vertex = 0; vertex < problem.graph.size(); ++vertex) {
    const int row = compiled.layout.row_of[vertex];
    if (row == graph::kNone) continue;
    const int logarithms = compiled.layout.logarithms_of(problem.graph, vertex);
    rows[row] = state.read(vertex);
    if (logarithms >= 1) rows[row + 1] = std::log(rows[row]);
    if (logarithms == 2) rows[row + 2] = std::log1p(-rows[row]);
  }
  return rows;
}

/// Takes from each coordinate its regression on 1 and on the earlier ones. A wrong conditional variance shows far more
/// clearly in what is left.
inline void take_residuals(std::vector<Joint>& first, std::vector<Joint>& second) {
  for (int i = 0; i < std::ssize(first[0]); ++i) {
    for (int j = -1; j < i; ++j) {
      const auto regressor = [j](const Joint& point) { return j < 0 ? 1 : point[j]; };
      double products = 0;
      double squares = 0;
      for (const Joint& point : second) {
        products += point[i] * regressor(point);
        squares += regressor(point) * regressor(point);
      }
      for (std::vector<Joint>* sample : {&first, &second}) {
        for (Joint& point : *sample) point[i] -= products / squares * regressor(point);
      }
    }
  }
}

/// The largest two-sample |z| over the first and second moments.
inline double worst_z(std::vector<Joint> first, std::vector<Joint> second) {
  take_residuals(first, second);
  const int size = static_cast<int>(first[0].size());
  double worst = 0;
  for (int i = 0; i < size; ++i) {
    for (int j = i; j <= size; ++j) {
      double difference = 0;
      double variance = 0;
      for (const std::vector<Joint>* sample : {&first, &second}) {
        const auto count = static_cast<double>(sample->size());
        double mean = 0;
        double square = 0;
        for (const Joint& point : *sample) {
          const double value = point[i] * (j == size ? 1 : point[j]);
          mean += value / count;
          square += value * value / count;
        }
        difference = mean - difference;
        variance += (square - mean * mean) / count;
      }
      const double z = std::abs(difference) / std::sqrt(variance);
      if (std::isnan(z)) return z;
      worst = std::max(worst, z);
    }
  }
  return worst;
}

/// What `worst_z` should not pass, for that many unknowns.
inline double largest_joint_z(std::size_t size) { return largest_z(size * (size + 3) / 2); }

}  // namespace manychain::test
