// A correct step keeps exact draws exact, so burn-in and autocorrelation play no part. The targets are in probe.cpp.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/kernels/lanes.hpp"
#include "tests/kernels/reference.hpp"

namespace manychain::test {
namespace {

constexpr std::size_t kChains = 1 << 15;  // the DKW bound is then 0.017

/// The target of the samplers of one node.
Case gamma_target() { return {"dgamma", {2.5, 4}}; }

/// A gamma of shape 2.5 is an exponential twice and half a squared normal. That is far quicker than its quantile.
Column gamma_draws() {
  const Reference exponential = reference({"dexp", {4}});
  Column draws = exact_draws(reference({"dnorm", {0, 8}}), kChains, /*seed=*/1);
  const Column terms = exact_draws(exponential, 2 * kChains, /*seed=*/2);
  for (std::size_t i = 0; i < kChains; ++i) draws[i] = draws[i] * draws[i] + terms[2 * i] + terms[2 * i + 1];
  return draws;
}

Column plus(Column x, double factor, const Column& y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += factor * y[i];
  return x;
}

class SamplerTest : public LaneTest {
 protected:
  static Columns step(const std::string& name, const Column& x, double width, unsigned int iteration = 0) {
    return run(name, with_parameters(x, gamma_target().parameters), {.iteration = iteration, .settings = {width}});
  }

  static Column sweep(const std::string& name, Column x, double width, unsigned int sweeps) {
    for (unsigned int i = 0; i < sweeps; ++i) x = step(name, x, width, i)[0];
    return x;
  }

  static void expect_exact_and_mixed(const std::string& name, double width, unsigned int sweeps) {
    const Column start = gamma_draws();
    const Column end = sweep(name, start, width, sweeps);
    EXPECT_LT(ks_distance(end, reference(gamma_target())), dkw_bound(kChains));
    EXPECT_GT(ks_distance(end, reference({"dgamma", {2.65, 4}})), dkw_bound(kChains)) << "a 6% error must be visible";
    EXPECT_LT(std::abs(correlation(start, end)), correlation_bound(kChains)) << "the chains must move";
  }

  /// The scale, the centre, then a rough Cholesky factor by rows.
  static Columns block_step(const Columns& point, unsigned int iteration) {
    const Column settings{1.3, 0.6, 0.5, -0.4, 0.4, 0.4, 0.5, -0.4, -0.5, 0.6};
    return run("block_metropolis", point, {.iteration = iteration, .settings = settings});
  }

  static Columns block_draws() {
    const Column x = gamma_draws();
    const Column y = plus(exact_draws(reference({"dnorm", {0, 4}}), kChains, /*seed=*/3), 1, x);
    return {x, y, plus(exact_draws(reference({"dlogis", {0, 3}}), kChains, /*seed=*/4), -1, y)};
  }
};

TEST_P(SamplerTest, SliceKeepsItsTargetAndMixes) { expect_exact_and_mixed("slice", /*width=*/1, /*sweeps=*/10); }

// A narrow interval uses up its steps out, and a wide one shrinks for many rounds.
TEST_P(SamplerTest, SliceKeepsItsTargetWhenBadlyTuned) {
  for (const double width : {0.05, 1e4}) {
    const Column start = gamma_draws();
    const Column end = sweep("slice", start, width, /*sweeps=*/5);
    EXPECT_LT(ks_distance(end, reference(gamma_target())), dkw_bound(kChains)) << width;
    EXPECT_THAT(plus(end, -1, start), testing::Not(testing::Contains(0))) << width;
  }
}

TEST_P(SamplerTest, MetropolisKeepsItsTargetAndMixes) {
  expect_exact_and_mixed("metropolis", /*width=*/0.8, /*sweeps=*/40);
}

TEST_P(SamplerTest, StepsTallyTheirMoves) {
  const Column start(1000, 0.5);
  const Columns sliced = step("slice", start, 1);
  const Columns walked = step("metropolis", start, 1);
  for (std::size_t i = 0; i < start.size(); ++i) {
    ASSERT_EQ(sliced[1][i], std::abs(sliced[0][i] - start[i]));
    ASSERT_EQ(walked[1][i], walked[0][i] == start[i] ? 0 : 1);
  }
}

TEST_P(SamplerTest, StepsDoNotDependOnTheWidthOrTheNeighbours) {
  Column start = gamma_draws();
  for (std::size_t i = 0; i < start.size(); i += 101) start[i] = kNaN;  // runs to the bound on rounds
  for (const char* name : {"slice", "metropolis"}) {
    const Column packed = step(name, start, 0.5)[0];
    const Column scalar = run_at(1, name, with_parameters(start, gamma_target().parameters), {.settings = {0.5}})[0];
    for (std::size_t i = 0; i < start.size(); ++i) ASSERT_TRUE(is_close(packed[i], scalar[i], 0, 1e-13)) << name;
  }
}

TEST_P(SamplerTest, StepsStayPutWhereEveryDensityIsNaN) {
  for (const char* name : {"slice", "metropolis"}) {
    EXPECT_EQ(run(name, {{0.5, 2}, {kNaN}, {1}}, {.settings = {1}}), (Columns{{0.5, 2}, {0, 0}})) << name;
  }
}

TEST_P(SamplerTest, BlockMetropolisKeepsItsTargetAndMixes) {
  const Columns start = block_draws();
  Columns end = start;
  for (unsigned int i = 0; i < 16; ++i) {
    end = block_step(end, i);
    end.resize(3);
  }
  const Column normal = plus(end[1], -1, end[0]);
  const Column logistic = plus(end[2], 1, end[1]);
  EXPECT_LT(ks_distance(end[0], reference(gamma_target())), dkw_bound(kChains));
  EXPECT_LT(ks_distance(normal, reference({"dnorm", {0, 4}})), dkw_bound(kChains));
  EXPECT_LT(ks_distance(logistic, reference({"dlogis", {0, 3}})), dkw_bound(kChains));
  EXPECT_LT(std::abs(correlation(end[0], normal)), correlation_bound(kChains));
  EXPECT_LT(std::abs(correlation(normal, logistic)), correlation_bound(kChains));
  for (int i = 0; i < 3; ++i) {
    EXPECT_LT(std::abs(correlation(start[i], end[i])), correlation_bound(kChains))
        << "coordinate " << i << " must move";
  }
}

TEST_P(SamplerTest, BlockMetropolisTalliesAcceptancesAndMoments) {
  const Columns start = block_draws();
  const Columns end = block_step(start, 0);
  for (std::size_t i = 0; i < kChains; ++i) {
    ASSERT_EQ(end[3][i] > 0, end[0][i] != start[0][i]);
    ASSERT_LE(end[3][i], 1);
    ASSERT_DOUBLE_EQ(end[4][i], end[1][i] - 0.5);
    ASSERT_DOUBLE_EQ(end[5][i], (end[2][i] + 0.4) * (end[1][i] - 0.5));
  }
}

TEST_P(SamplerTest, EnumerationDrawsExactlyAtAnyOffset) {
  const Column weights{0, 1, 5, 0, 2, 9, 0.5, 0, 3};
  for (const double offset : {0.0, -1e4, 1e4}) {
    Column logs;
    for (const double weight : weights) logs.push_back(std::log(weight) + offset);
    logs[3] = kNaN;
    const Column end = run("enumerate", with_parameters(Column(kChains, logs[0]), {logs.begin() + 1, logs.end()}))[0];
    EXPECT_LT(ks_distance(end, reference({"dcat", weights})), dkw_bound(kChains));
    EXPECT_THAT(end, testing::Not(testing::Contains(testing::AnyOf(1, 4, 8))));
  }
}

TEST_P(SamplerTest, EnumerationFailsIfNothingIsPossible) {
  EXPECT_THAT(run("enumerate", with_parameters({-kInf}, {kNaN, -kInf}))[0], testing::ElementsAre(testing::IsNan()));
}

AT_EVERY_WIDTH(SamplerTest);

}  // namespace
}  // namespace manychain::test
