// Error bars and verdicts where the chains are too few to show them by their spread.
#include <gmock/gmock.h>

#include <random>

#include "host/engine/diagnostics/batches.hpp"
#include "tests/backend/devices.hpp"
#include "tests/support/statistics.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::few_chains {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// Of variance 1, as [place][chain].
std::vector<double> autoregression(std::mt19937_64& engine, double correlation, int chains, std::size_t places) {
  std::normal_distribution<double> normal;
  std::vector<double> series(places * chains);
  for (int i = 0; i < std::ssize(series); ++i) {
    series[i] = i < chains
                    ? normal(engine)
                    : correlation * series[i - chains] + std::sqrt(1 - correlation * correlation) * normal(engine);
  }
  return series;
}

// The variance of the mean is (1 + r) / (1 - r) / n, and an estimate with that freedom has a variance of 2 / freedom.
TEST(BatchesTest, FindTheErrorOfAnAutoregression) {
  constexpr int kSeries = 20;
  std::mt19937_64 engine(1);
  for (const double correlation : {0.0, 0.5, 0.9}) {
    for (const int chains : {1, 3, 16}) {
      double ratio = 0;
      double variance = 0;
      for (int i = 0; i < kSeries; ++i) {
        const std::vector<double> series = autoregression(engine, correlation, chains, 4800 / chains);
        const run::MeanError error = run::error_of_mean(series, chains);
        ratio += error.variance * 4800 * (1 - correlation) / (1 + correlation) / kSeries;
        variance += 2 / error.freedom / kSeries / kSeries;
      }
      EXPECT_NEAR(ratio, 1, largest_z(9) * std::sqrt(variance)) << correlation << " " << chains;
    }
  }
}

TEST(BatchesTest, SplitRhatSeesASpreadThatChanges) {
  std::mt19937_64 engine(1);
  std::vector<double> series = autoregression(engine, 0, 1, 4000);
  EXPECT_LT(run::folded_split_rhat(series, 1), 1.01);
  for (double& x : std::span(series).first(2000)) x *= 1.5;
  EXPECT_GT(run::folded_split_rhat(series, 1), 1.01);
}

class FewChainsTest : public DeviceTest {};
INSTANTIATE_TEST_SUITE_P(Devices, FewChainsTest, testing::Values(device_names().front(), "cuda"), device_suffix);

// Gibbs updates make `a` an autoregression with a correlation of 0.64, about a mean of 4 / 9 and a variance of 5 / 9.
TEST_P(FewChainsTest, TheEssIsNearTheTruthAndNearWhatIsWanted) {
  constexpr int kSeeds = 21;
  const api::Problem problem = TextModel{"a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  y ~ dnorm(a + b, 4)", "y <- 1"}.read();
  RunOptions options{.ess = 2000};
  const api::Compiled compiled = api::compile(problem, options);
  run::Job job = api::make_job(problem, compiled);
  job.hmc.reset();
  for (const int chains : {1, 2, 3, 16}) {
    SCOPED_TRACE(chains);
    options.chains = chains;
    int near = 0;
    for (options.seed = 1; options.seed <= kSeeds; ++options.seed) {
      const Summary summary = run::drive(job, options, device());
      const double ess = static_cast<double>(summary.draws) * chains * (1 - 0.64) / (1 + 0.64);
      EXPECT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
      EXPECT_EQ(summary.chains, chains);
      EXPECT_NEAR(summary["a"].mean, 4.0 / 9, largest_z(4 * kSeeds) * std::sqrt(5.0 / 9 / ess));
      // The estimate has some 150 degrees of freedom.
      EXPECT_NEAR(std::log(summary["a"].ess / ess), 0, largest_z(4 * kSeeds) * std::sqrt(2.0 / 150));
      near += ess >= options.ess && ess <= 1.5 * options.ess ? 1 : 0;
    }
    EXPECT_GT(near, kSeeds / 2);
  }
}

TEST_P(FewChainsTest, AStrayIsSeenAmongThree) {
  const TextModel model{"x ~ dnorm(5, 1)  w ~ dnorm(5, 1)  y ~ dnorm(x * w, 100)  other ~ dnorm(0, 1)",
                        "y <- 25",
                        {"other"},
                        {"x <- 5; w <- 5", "x <- 5; w <- 5", "x <- -5; w <- -5"}};
  const Summary summary = model.run({.draws = 500, .warmup = 20, .chains = 3}, device());
  EXPECT_THAT(summary.problems, Contains(HasSubstr("Some chains are stuck")));
}

TEST_P(FewChainsTest, OneChainThatDriftsHasNotConverged) {
  const TextModel model{"a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  y ~ dnorm(a + b, 400)", "y <- 0", {}, {"a <- 30; b <- -30"}};
  const Summary summary = model.run({.draws = 500, .warmup = 0, .chains = 1}, device());
  EXPECT_THAT(summary.problems, Contains(HasSubstr("R-hat")));
}

// These draws are independent, and among so many indicators some have the same count in every chain.
TEST_P(FewChainsTest, CountsThatTieAreNoDrift) {
  const TextModel model{"for (i in 1:200) { z[i] ~ dbern(0.002) }", "", {"z"}};
  for (const int chains : {2, 3, 4}) {
    for (const int draws : {1000, 1001}) {  // unequal halves nearly tie
      const Summary summary = model.run({.draws = draws, .warmup = 20, .chains = chains}, device());
      EXPECT_THAT(summary.problems, testing::Not(Contains(HasSubstr("drifting")))) << chains << " " << draws;
    }
  }
}

TEST_P(FewChainsTest, AnUnknownThatIsNotMonitoredIsJudged) {
  const TextModel model{
      "a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  y ~ dnorm(a + b, 1e6)  fine ~ dnorm(0, 1)", "y <- 0", {"fine"}};
  const Summary summary = model.run({.draws = 200, .warmup = 0, .chains = 16}, device());
  EXPECT_EQ(summary.parameters.size(), 1);
  EXPECT_THAT(summary.problems, Contains(testing::AllOf(HasSubstr("R-hat"), HasSubstr("a ("))));
}

}  // namespace
}  // namespace manychain::test::few_chains
