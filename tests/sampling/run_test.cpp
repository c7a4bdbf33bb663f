// Whole runs of small models: their figures, their lengths and what they report.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/backend/devices.hpp"
#include "tests/support/statistics.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

// The chains start in a mode of negligible mass, which trajectories never leave. The other has an sd near 0.17.
TEST(MinorModeTest, IsLeftDuringWarmUp) {
  const TextModel model{
      "x ~ dnorm(0, 1e-12)  for (i in 1:40) { y[i] ~ dt(x, 1, 4) }",
      fmt::format("y <- c({}, {})", fmt::join(std::vector(10, 0), ","), fmt::join(std::vector(30, 80), ","))};
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Summary summary = model.run({.seed = seed, .ess = 500}, open_named(device_names().front()).device);
    EXPECT_TRUE(summary.converged);
    EXPECT_NEAR(summary["x"].mean, 80, 0.1);
    EXPECT_LT(summary["x"].sd, 0.25);
  }
}

TEST(FarQuantiles, AreWithheldWhereHardlyAnyDrawLiesBeyond) {
  const TextModel model{"x ~ dnorm(0, 1)  y ~ dnorm(x, 1e-12)  two <- 2", "y <- 0", {"x,two"}};
  for (const Method method : {Method::kMcmc, Method::kImportance}) {
    const Summary summary =
        model.run({.method = method, .quantiles = {1e-7, 0.01, 1 - 1e-7}}, open_named(device_names().front()).device);
    const std::map<double, double>& chosen = summary["x"].chosen_quantiles;
    EXPECT_THAT((std::array{chosen.at(1e-7), chosen.at(1 - 1e-7)}), testing::Each(testing::IsNan()));
    constexpr double kErrorOfOneDraw = 3.74;  // sqrt(p (1 - p)) over the density there
    EXPECT_NEAR(chosen.at(0.01), -2.326, largest_z(2) * kErrorOfOneDraw / std::sqrt(RunOptions{}.ess));
    EXPECT_EQ(summary["two"].chosen_quantiles.at(1e-7), 2);
    EXPECT_THAT(summary.notes, Contains(HasSubstr("No far quantiles for x:")));
  }
}

// Normals come in pairs, from half of a site's number, and the field's sites are about twice those of some counts.
TEST(RandomNumbers, OfAFieldAreIndependentOfForwardDraws) {
  const TextModel model{
      "for (i in 1:300) { k[i] ~ dbetabin(10, 30, 10)  c[i] <- (k[i] - 2.5) * inprod(u, u) }"
      "tau ~ dgamma(50, 50)  for (j in 1:4) { u[j] ~ dnorm(0, tau)  y[j] ~ dnorm(u[j], 1) }",
      "y <- c(0, 0, 0, 0)",
      {"c"}};
  const Summary summary = model.run({.sampler = Sampler::kHamiltonian}, open_named(device_names().front()).device);
  ASSERT_EQ(summary.parameters.size(), 300);
  for (const Parameter& each : summary.parameters) EXPECT_NEAR(each.mean, 0, largest_z(300) * each.mcse) << each.name;
}

/// One conjugate node and one sliced. The posterior of mu is normal, with mean 1 and variance 1/2.
TextModel small_model() {
  return {"mu ~ dnorm(0, 1)  y ~ dnorm(mu, 1)  s ~ dunif(0, 1)  k ~ dbern(s * s)  two <- 2  one <- s + (1 - s)",
          "y <- 2; k <- 1",
          {"mu,s,deviance,two,one,y"}};
}

std::vector<double> figures_of(const Summary& summary) {
  std::vector<double> figures;
  for (const Parameter& p : summary.parameters) {
    figures.insert(figures.end(), {p.mean, p.sd, std::fmax(p.mcse, 0)});  // a withheld one is NaN
    figures.insert(figures.end(), p.quantiles.begin(), p.quantiles.end());
  }
  return figures;
}

TEST(ThreadsTest, DoNotChangeTheResultButTheSeedDoes) {
  const auto figures = [](int threads, std::uint64_t seed) {
    RunOptions options;
    options.seed = seed;
    return figures_of(small_model().run(options, open_named(device_names().front(), threads).device));
  };
  const std::vector<double> usual = figures(1, 5);
  EXPECT_EQ(figures(2, 5), usual);
  EXPECT_EQ(figures(3, 5), usual);
  EXPECT_NE(figures(1, 6), usual);
  EXPECT_NE(figures(1, 5 + (std::uint64_t{1} << 32)), usual);
}

class RunTest : public DeviceTest {
 protected:
  RunTest() { options_.chains = 256; }
  [[nodiscard]] Summary run(const TextModel& model = small_model()) const { return model.run(options_, device()); }

  RunOptions options_;
};
INSTANTIATE_TEST_SUITE_P(Devices, RunTest, testing::Values(device_names().front(), "cuda"), device_suffix);

TEST_P(RunTest, MeetsTheTargetAndReportsEveryFigure) {
  options_.ess = 100'000;
  options_.chains.reset();
  const Summary summary = run();
  ASSERT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
  const double z = largest_z(9);
  // E[log s] is -1/3, since the posterior of s is beta(3, 1).
  const std::array exact{1.0, 0.75, std::log(2 * std::numbers::pi) + 1.5 + 4.0 / 3};
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const Parameter& found = summary.parameters[i];
    EXPECT_GE(found.ess, options_.ess) << found.name;
    EXPECT_NEAR(found.mean, exact[i], z * found.mcse) << found.name;
    EXPECT_THAT(found.rhat, AllOf(testing::Ge(1), testing::Le(1.01)));
  }
  const Parameter& mu = summary.parameters[0];  // its draws are independent
  EXPECT_NEAR(mu.sd, std::sqrt(0.5), z * std::sqrt(0.25 / options_.ess));
  for (std::size_t i = 0; i < kQuantileLevels.size(); ++i) {
    const double level = kQuantileLevels[i];
    EXPECT_NEAR(std::erfc(1 - mu.quantiles[i]) / 2, level, z * std::sqrt(level * (1 - level) / options_.ess));
  }
}

TEST_P(RunTest, ConstantsHaveNoEssOrRhat) {
  const Summary summary = run();
  EXPECT_TRUE(summary.converged);
  for (const auto& [position, value] : {std::pair{3, 2.0}, {4, 1.0}, {5, 2.0}}) {
    const Parameter& found = summary.parameters[position];
    EXPECT_DOUBLE_EQ(found.mean, value);
    EXPECT_EQ(found.sd, 0);
    EXPECT_THAT(found.quantiles, testing::Each(testing::DoubleEq(value)));
    EXPECT_THAT((std::array{found.ess, found.rhat}), testing::Each(testing::IsNan())) << found.name;
  }
}

// The squared errors, in units of the reported MCSE, sum to a chi-square. Its cube root is close to normal.
TEST_P(RunTest, ErrorBarsAreHonestOverSeeds) {
  constexpr int kSeeds = 200;  // sees an MCSE that is wrong by a quarter
  options_.ess = 1000;
  options_.chains = 128;
  const api::Problem problem = small_model().read();
  const api::Compiled compiled = api::compile(problem, options_);
  const run::Job job = api::make_job(problem, compiled);
  std::array<double, 2> mean_squares{};
  int alarms = 0;
  for (options_.seed = 1; options_.seed <= kSeeds; ++options_.seed) {
    const Summary summary = run::drive(job, options_, device());
    alarms += summary.converged ? 0 : 1;
    for (const auto& [i, exact] : {std::pair{0, 1.0}, {1, 0.75}})
      mean_squares[i] += std::pow((summary.parameters[i].mean - exact) / summary.parameters[i].mcse, 2) / kSeeds;
  }
  const double variance = 2.0 / 9 / kSeeds;
  for (const double found : mean_squares)
    EXPECT_NEAR(std::cbrt(found), 1 - variance, largest_z(2) * std::sqrt(variance));
  EXPECT_LE(alarms, 2);
}

TEST_P(RunTest, ObeysFixedLengthsAndAwkwardChainCounts) {
  for (const auto& [chains, warmup, draws] :
       {std::array{2, 100, 3000}, {3, 7, 1001}, {17, 0, 500}, {33, 50, 99}, {1001, 31, 1}, {1030, 1, 2}}) {
    SCOPED_TRACE(chains);
    options_.chains = chains;
    options_.warmup = warmup;
    options_.draws = draws;
    const Summary summary = run();
    EXPECT_EQ(summary.chains, chains);
    EXPECT_EQ(summary.warmup, warmup);
    EXPECT_EQ(summary.draws, draws);
    EXPECT_NEAR(summary.parameters[0].mean, 1, largest_z(6) * std::sqrt(0.5 / chains / draws));
    EXPECT_GT(summary.parameters[0].mcse, 0);
  }
}

TEST_P(RunTest, NamesAValueWithSeparateModes) {
  options_.chains = 32;
  // Neither node can cross to the other mode by itself. The cap is a million sweeps unless sweeps are costly.
  const TextModel model{"x ~ dnorm(0, 1)  w ~ dnorm(0, 1)  y ~ dnorm(x * w, 100)  fine ~ dnorm(0, 1)",
                        "y <- 9",
                        {},
                        {"x <- 3; w <- 3", "x <- -3; w <- -3"}};
  const api::Problem problem = model.read();
  const api::Compiled compiled = api::compile(problem, options_);
  run::Job job = api::make_job(problem, compiled);
  job.cost = 1e9;
  job.jumps.reset();
  const Summary summary = run::drive(job, options_, device());
  EXPECT_FALSE(summary.converged);
  EXPECT_THAT(summary.problems,
              Contains(AllOf(HasSubstr("R-hat"), HasSubstr("x ("), HasSubstr("w ("), testing::Not(HasSubstr("fine")))));
  EXPECT_THAT(summary.problems, Contains(HasSubstr("several modes")));
}

TEST_P(RunTest, NoticesAWarmUpThatIsTooShort) {
  const TextModel slow{"a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  y ~ dnorm(a + b, 100)", "y <- 0", {}, {"a <- 30; b <- -30"}};
  EXPECT_TRUE(run(slow).converged);
  options_.warmup = 2;
  options_.draws = 100;
  const Summary summary = run(slow);
  EXPECT_FALSE(summary.converged);
  EXPECT_THAT(summary.problems, Contains(HasSubstr("--warmup")));
  EXPECT_THAT(summary.problems, Contains(testing::ContainsRegex("(for|in) [ab][ ,.]")));
}

TEST_P(RunTest, NamesStuckNodesAndValuesThatAreNotFinite) {
  options_.warmup = 4;
  options_.draws = 50;
  options_.sampler = Sampler::kMetropolis;
  const Summary summary =
      run({"pinned ~ dnorm(0, 1)  y ~ dbern(abs(pinned - 0.25) < 1e-13)  x ~ dnorm(0, 1)  root <- sqrt(x)",
           "y <- 1",
           {"x,root"},
           {"pinned <- 0.25"}});
  EXPECT_FALSE(summary.converged);
  EXPECT_THAT(summary.problems, Contains(HasSubstr("No chain ever moved in pinned")));
  EXPECT_THAT(summary.problems, Contains(HasSubstr("Some draws of root are")));
  EXPECT_TRUE(std::isfinite(summary.parameters[0].mcse));
  EXPECT_THAT(summary.parameters[1].quantiles, testing::Each(testing::IsNan()));
}

TEST_P(RunTest, StopsWhenAskedWithTheDrawsSoFar) {
  options_.ess = 1e10;
  for (const bool in_warm_up : {true, false}) {
    std::int64_t stopped_at = 0;
    options_.on_progress = [&](const Progress& progress) {
      EXPECT_EQ(stopped_at, 0) << "it went on";
      EXPECT_THAT(progress.fraction, AllOf(testing::Gt(0), testing::Le(1)));
      if (progress.warming_up == in_warm_up) stopped_at = progress.sweeps;
      return stopped_at == 0;
    };
    options_.warmup = in_warm_up ? std::nullopt : std::optional<std::int64_t>(20);
    const Summary summary = run();
    EXPECT_FALSE(summary.converged);
    EXPECT_THAT(summary.problems, Contains(HasSubstr(in_warm_up ? "interrupted during warm-up" : "draws so far")));
    EXPECT_EQ(summary.warmup + summary.draws, stopped_at);
    EXPECT_NEAR(summary.parameters[0].mean, 1, largest_z(2) * std::sqrt(0.5 / summary.chains));
  }
}

}  // namespace
}  // namespace manychain::test
