#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/support/text_model.hpp"

namespace manychain::test::flips {

// The columns of a cosine transform are orthogonal, so only round-off tells their correlations apart.
TEST(Flips, PairEquallyAlikePredictorsByTheirOrder) {
  constexpr int kPredictors = 9;
  const api::Problem problem = TextModel{R"(
    data { for (i in 1:20) { y[i] <- sin(i)  for (j in 1:9) { x[i, j] <- cos(3.141592653589793 * (i - 0.5) * j / 20) } } }
    model {
      for (j in 1:9) { g[j] ~ dbern(0.5)  b[j] ~ dnorm(0, 1e-6)  beta[j] <- g[j] * b[j] }
      for (i in 1:20) { y[i] ~ dnorm(inprod(x[i, ], beta), 1) }
    })"}
                                   .read();
  const graph::Graph& graph = problem.graph;
  const plan::Plan plan = plan::plan_sweep(graph, problem.monitors, {});
  const auto group = std::ranges::find(plan.groups, plan::Method::kFlip, &plan::Group::method);
  ASSERT_NE(group, plan.groups.end());
  ASSERT_EQ(group->targets(), 2 * kPredictors);
  for (int target = 0; target < group->targets(); ++target) {
    const auto offset = [&](int member) { return graph.nodes[group->members_of(target)[member]].place.offset; };
    EXPECT_THAT(std::abs(offset(0) - offset(1)), testing::AnyOf(1, 2, kPredictors - 2, kPredictors - 1));
  }
}

}  // namespace manychain::test::flips
