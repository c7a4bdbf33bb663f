// The shape of the tail of importance weights.
#include "host/engine/diagnostics/pareto.hpp"

#include <algorithm>
#include <random>

#include "manychain/real.hpp"
#include "tests/library/checks.hpp"

namespace manychain::test {
namespace {

TEST(ParetoK, FindsTheShapeOfAGeneralisedPareto) {
  constexpr int kWeights = 250'000;
  std::mt19937_64 engine(1);
  std::exponential_distribution<double> exponential;
  for (const double k : {-0.3, 0.2, 0.7, 1.5}) {
    std::vector<double> log_weights(kWeights);
    for (double& log_weight : log_weights) log_weight = 1000 + std::log(std::expm1(k * exponential(engine)) / k);
    // The fit has a standard error of (1 + k) / sqrt(n), for the n = 3 sqrt(weights) that it uses.
    EXPECT_NEAR(run::pareto_k(log_weights), k, largest_z(4) * (1 + k) / std::sqrt(3 * std::sqrt(kWeights)));
  }
}

TEST(ParetoK, IsUndefinedForEqualWeightsAndInfiniteForFew) {
  std::vector<double> log_weights(1000, 3);
  EXPECT_TRUE(std::isnan(run::pareto_k(log_weights)));
  std::fill(log_weights.begin() + 10, log_weights.end(), -kInfinity);
  EXPECT_EQ(run::pareto_k(log_weights), kInfinity);
}

}  // namespace
}  // namespace manychain::test
