// A run's figures are right, or else it says that they are not to be trusted.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "host/engine/run/tuning.hpp"
#include "host/engine/run/warmup.hpp"
#include "tests/backend/devices.hpp"
#include "tests/reading/refusal.hpp"
#include "tests/support/densities.hpp"
#include "tests/support/statistics.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::verdicts {
namespace {

using testing::Contains;
using testing::HasSubstr;

class VerdictTest : public DeviceTest {
 protected:
  VerdictTest() { options_.chains = 128; }

  /// It has the least patience, so that a hopeless run ends soon.
  [[nodiscard]] Summary run(const TextModel& model) const {
    const api::Problem problem = model.read();
    const api::Compiled compiled = api::compile(problem, options_);
    run::Job job = api::make_job(problem, compiled);
    job.cost = 1e9;
    return run::drive(job, options_, device());
  }

  void expect_right_or_named(const TextModel& model, const std::string& node, double mean) {
    for (options_.seed = 1; options_.seed <= 3; ++options_.seed) {
      const Summary summary = run(model);
      if (summary.converged) {
        EXPECT_NEAR(summary[node].mean, mean, largest_z(3) * summary[node].mcse) << "seed " << options_.seed;
      } else {
        EXPECT_THAT(summary.problems, Contains(HasSubstr(node)));
      }
    }
  }

  /// Each effect has sharp modes at 10 and 390, whose masses are as the prior's densities there.
  void expect_far_modes_right_or_named(const std::string& likelihood, const std::string& precision) {
    SCOPED_TRACE(likelihood + precision);
    const double far_share = oracle::ilogit((10 * 10 - 390 * 390) / 2.0 / 90'000);
    const TextModel model{
        fmt::format("m ~ dnorm(0, 1)  {}  for (j in 1:5) {{ x[j] ~ dnorm(m, tau)  y[j] ~ {} }}  level <- mean(x)",
                    precision, likelihood),
        "y <- c(190, 190, 190, 190, 190)",
        {"level"}};
    expect_right_or_named(model, "level", 10 + 380 * far_share);
  }

  RunOptions options_;
};
INSTANTIATE_TEST_SUITE_P(Devices, VerdictTest, testing::Values(device_names().front(), "cuda"), device_suffix);

// Chains that start at the prior's centre take the data for noise, and stay in a mode of no mass.
TEST_P(VerdictTest, PriorAndDataConflict) {
  const TextModel model{
      "level ~ dnorm(0, 0.001)  tau ~ dgamma(0.001, 0.001)  for (i in 1:200) { y[i] ~ dnorm(level, tau) }",
      "y <- c(" + repeat("999, 1001, ", 99) + "999, 1001)"};
  expect_right_or_named(model, "level", 1000 / (1 + 0.001 / 197));
}

// The data are symmetric about 0. A line that starts far away can rest on one point of its group and ignore the others.
TEST_P(VerdictTest, VagueSpreadsLeaveNoRobustEffectAstray) {
  const TextModel model{R"(
      for (j in 1:20) {
        a[j] ~ dnorm(level, pow(s[1], -2))  b[j] ~ dnorm(0, pow(s[2], -2))
        for (i in 1:4) { y[j, i] ~ dt(a[j] + b[j] * (i - 2.5), pow(s[3], -2), 2) }
      }
      level ~ dnorm(0, 0.01)  for (k in 1:3) { s[k] ~ dunif(0.001, 1000) })",
                        "y <- structure(c(" + repeat("1, -1, 0.4, -0.4, ", 5) + repeat("1.3, -1.3, 0.1, -0.1, ", 5) +
                            repeat("1.2, -1.2, 0.2, -0.2, ", 5) + repeat("1.7, -1.7, -0.3, 0.3, ", 4) +
                            "1.7, -1.7, -0.3, 0.3), dim = c(20, 4))",
                        {"level,s"}};
  options_.ess = 1000;
  for (options_.seed = 1; options_.seed <= 3; ++options_.seed) {
    const Summary summary = run(model);
    EXPECT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
    EXPECT_NEAR(summary["level"].mean, 0, largest_z(3) * summary["level"].mcse);
  }
}

constexpr const char* kHeavyTails = "dt(abs(x[j] - 200), 1e6, 3)";
constexpr const char* kLightTails = "dnorm(abs(x[j] - 200), 1e4)";
constexpr const char* kKnownSpread = "tau <- 1 / 9e4";
constexpr const char* kUnknownSpread = "tau ~ dgamma(1e6, 9e10)";

TEST_P(VerdictTest, EffectsWithFarModesOfTheirOwn) {
  expect_far_modes_right_or_named(kHeavyTails, kKnownSpread);
  expect_far_modes_right_or_named(kLightTails, kUnknownSpread);
}

using SlowVerdictTest = VerdictTest;
INSTANTIATE_TEST_SUITE_P(SlowDevices, SlowVerdictTest, testing::Values(device_names().front(), "cuda"), device_suffix);

TEST_P(SlowVerdictTest, EffectsWithFarModesOfTheirOwn) {
  expect_far_modes_right_or_named(kHeavyTails, kUnknownSpread);
  expect_far_modes_right_or_named(kLightTails, kKnownSpread);
}

// The modes of the last effect have one shape, so their masses are as the prior's densities with the spread summed out.
TEST_P(VerdictTest, AnEffectWithAFarModeUnderAVagueSpread) {
  const TextModel model{
      "s ~ dunif(200, 500)  for (j in 1:5) { x[j] ~ dnorm(0, 1 / (s * s))  y[j] ~ dnorm(abs(x[j] - w[j]), 1e4) }",
      "y <- c(0, 0, 0, 0, 190); w <- c(300, 300, 300, 300, 200)",
      {"x[5]"}};
  const auto mass = [](double x) {
    double sum = 0;
    for (int i = 0; i < 300; ++i)
      sum += std::pow(200.5 + i, -5) * std::exp(-(36e4 + x * x) / 2 / std::pow(200.5 + i, 2));
    return sum;
  };
  expect_right_or_named(model, "x[5]", 10 + 380 * mass(390) / (mass(10) + mass(390)));
}

// The modes have one shape, so their masses are as the prior's densities at -3 and 3.
TEST_P(VerdictTest, ModesOfUnequalMass) {
  const TextModel model{
      "x ~ dnorm(0.1, 1)  w ~ dnorm(0.1, 1)  y ~ dnorm(x * w, 1e4)  d ~ dnorm(x - w, 1e4)  upper <- step(x)",
      "y <- 9; d <- 0",
      {"upper"}};
  expect_right_or_named(model, "upper", 1 / (1 + std::exp(-1.2)));
}

// No one of these nodes can change without the other.
TEST_P(VerdictTest, DiscreteNodesThatFreezeEachOther) {
  const TextModel model{"cause ~ dbern(0.05)  effect ~ dbern(cause)  sign ~ dbern(ifelse(effect, 0.95, 0.05))",
                        "sign <- 1"};
  expect_right_or_named(model, "cause", 0.5);
}

TEST_P(VerdictTest, ErrorBarsAreRightOrWithheld) {
  for (const Method method : {Method::kMcmc, Method::kImportance}) {
    options_.method = method;
    const Summary summary =
        run({"z ~ dbern(0.5)  y ~ dnorm(40 * z, 1)  x ~ dnorm(3, 1)  rare <- step(x - 10)  tiny <- 1e-200 * x",
             "y <- 40",
             {"z,x,rare,tiny"}});
    EXPECT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
    EXPECT_EQ(summary["z"].mean, 1);
    EXPECT_EQ(summary["rare"].mean, 0);
    EXPECT_THAT(summary["rare"].mcse, testing::IsNan());
    EXPECT_THAT(summary.notes, Contains(HasSubstr("No error bar for z, rare,")));
    // The square of this one underflows. Its sd is from the kept draws, which are more than the ESS.
    EXPECT_NEAR(summary["tiny"].mean * 1e200, summary["x"].mean, 1e-9);
    EXPECT_NEAR(summary["tiny"].mcse * 1e200, summary["x"].mcse, 1e-9);
    EXPECT_NEAR(summary["tiny"].sd * 1e200, 1, largest_z(2) / std::sqrt(2 * options_.ess));
  }
}

TEST_P(VerdictTest, AnEventOfTinyWeightHasAnSd) {
  options_.method = Method::kImportance;
  const Summary summary = run({"z ~ dbern(0.5)  y ~ dnorm(30 * z, 1)", "y <- 0"});
  EXPECT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
  // The two values of z are proposed equally often, some 30,000 times each.
  EXPECT_NEAR(std::log(summary["z"].mean), -450, largest_z(2) * std::sqrt(2 / 30'000.0));
  EXPECT_NEAR(std::log(summary["z"].sd), -225, largest_z(2) * std::sqrt(2 / 30'000.0));
}

// The posterior of m is about 1, where the truncation leaves a mass of exp(-5e13).
TEST_P(VerdictTest, ATruncationBeyondReachIsNamed) {
  options_.warmup = 100;
  options_.draws = 100;
  const Summary summary = run({"m ~ dnorm(0, 1)  far ~ dnorm(m, 1) T(1e7, )", "far <- 10000001"});
  EXPECT_THAT(summary.problems, Contains(HasSubstr("The truncation of far")));
}

TEST_P(VerdictTest, StrayChainsAreSeenAfterAFixedBurnIn) {
  options_.warmup = 20;
  options_.draws = 20;
  // The monitor has the same posterior in both modes, and the lower mode has no mass.
  const Summary summary = run({"x ~ dnorm(5, 1)  w ~ dnorm(5, 1)  y ~ dnorm(x * w, 100)  other ~ dnorm(0, 1)",
                               "y <- 25",
                               {"other"},
                               {"x <- 5; w <- 5", "x <- 5; w <- 5", "x <- 5; w <- 5", "x <- -5; w <- -5"}});
  EXPECT_FALSE(summary.converged);
  EXPECT_THAT(summary.problems, Contains(HasSubstr("Some chains are stuck")));
}

// The mean of log(g) is -1 / a, so the log density has no mean, and some chain's is always far from the others'.
TEST_P(VerdictTest, AHeavyTailOfTheLogDensityIsNoStray) {
  options_.chains = 512;
  const Summary summary = run({"a ~ dunif(0, 1)  g ~ dgamma(a, 1)  y ~ dpois(g)", "y <- 0", {"a"}});
  EXPECT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
  EXPECT_NEAR(summary["a"].mean, 1 / std::numbers::ln2 - 1, largest_z(1) * summary["a"].mcse);
}

// In a few runs of a hundred, the largest draws of `far` happen to be alike, and far below those that make its mean.
TEST_P(VerdictTest, AHeavyTailThatLooksTameHasNoErrorBar) {
  constexpr int kRuns = 100;
  for (int seed = 1; seed <= kRuns; ++seed) {
    options_.seed = seed;
    const Summary summary = run({"x ~ dnorm(0, 1)  far <- exp(3.5 * x)  near <- exp(x / 2)", "", {"far", "near"}});
    EXPECT_TRUE(std::isnan(summary["far"].mcse)) << "seed " << seed;
    EXPECT_NEAR(summary["near"].mean, std::exp(0.125), largest_z(kRuns) * summary["near"].mcse) << "seed " << seed;
  }
}

// Neither of the pair can change alone, and the data favour 1 by e^50 against 1e12. All the other nodes are fixed.
TEST_P(VerdictTest, AStuckPairIsTriedAmongManyNodesThatTheDataFix) {
  options_.sampler = Sampler::kSlice;  // or the pair would be enumerated together
  const std::string pair = "one ~ dbern(equals(f[8], f[12]))  y ~ dnorm(10 * f[8], 1)\n";
  std::string data = "one <- 1; y <- 10; o <- c(1";
  std::string statements;
  for (int i = 1; i <= 80; ++i) {
    const std::string element = "[" + std::to_string(i) + "]";
    statements.append("f").append(element).append(" ~ dbern(1.0E-6)  o").append(element);
    statements.append(" ~ dbern(1 - f").append(element).append(")\n");
    if (i > 1) data += i == 8 || i == 12 ? ", NA" : ", 1";
  }
  const std::string loop = "for (i in 1:80) { f[i] ~ dbern(1.0E-6)  o[i] ~ dbern(1 - f[i]) }\n";
  data += ")";
  for (const std::string& others : {statements, loop})
    expect_right_or_named({others + pair, data, {"f[8]"}}, "f[8]", 1);
}

TEST_P(VerdictTest, OnlyALateStrayBringsLongTrajectories) {
  const api::Problem problem = TextModel{"x ~ dnorm(0, 1)  y ~ dlogis(x, 1)", "y <- 0"}.read();
  const api::Compiled compiled = api::compile(problem, options_);
  const run::Job job = api::make_job(problem, compiled);
  if (!job.hmc) FAIL() << "the model has no HMC";
  const int setting = job.hmc->first + kernels::HmcLayout::kLongPeriod;
  const auto long_period = [&](std::int64_t strayed_until) {
    run::Ensemble chains({device(), {}}, job, {job.rows, 64, 16, 2}, 1);
    chains.start(job.starts(16, 1));
    run::State state;
    state.warmup.settings = run::initial_settings(job);
    state.warmup.strayed_until = strayed_until;
    run::Pacer pacer(job, options_, chains, state, nullptr, nullptr);
    const run::Devices devices = device();
    run::Job own = job;
    EXPECT_TRUE(run::Warmup(own, options_, devices, chains, pacer, state).run());
    return state.warmup.settings[setting];
  };
  EXPECT_EQ(long_period(50), 0);
  EXPECT_GT(long_period(500), 0);
}

// The data, being vague, keep the effects from being drawn forwards, and leave the neck its normal prior.
TEST_P(VerdictTest, AFunnelIsRightInItsTailsOrNamed) {
  const TextModel model{
      "neck ~ dnorm(0, 1 / 4)  for (i in 1:6) { x[i] ~ dnorm(0, exp(-neck))  y[i] ~ dlogis(x[i], 1e-6) }",
      "y <- c(0, 0, 0, 0, 0, 0)",
      {"neck"}};
  for (options_.seed = 1; options_.seed <= 3; ++options_.seed) {
    const Summary summary = model.run(options_, device());
    if (!summary.converged) {
      EXPECT_THAT(summary.problems, Contains(HasSubstr("neck")));
      continue;
    }
    // A quarter of the ESS is what the tails must reach.
    for (const auto& [i, level] : {std::pair{0, 0.025}, {4, 0.975}}) {
      EXPECT_NEAR(oracle::pnorm(summary["neck"].quantiles[i] / 2), level,
                  largest_z(6) * std::sqrt(level * (1 - level) / (options_.ess / 4)));
    }
  }
}

TEST_P(VerdictTest, QuantilesOfManyMonitorsAreAsGoodAsTheRun) {
  constexpr std::size_t kMonitors = 20'000;
  constexpr int kEach = 64;
  options_.chains = kEach;
  options_.draws = kEach;
  options_.warmup = 0;
  const Summary summary = run({"for (i in 1:n) { x[i] ~ dnorm(0, 1) }", fmt::format("n <- {}", kMonitors)});
  ASSERT_EQ(summary.parameters.size(), kMonitors);
  for (std::size_t i = 0; i < kQuantileLevels.size(); ++i) {
    const double level = kQuantileLevels[i];
    double squares = 0;
    for (const Parameter& x : summary.parameters) squares += std::pow(oracle::pnorm(x.quantiles[i]) - level, 2);
    // Memory holds a quarter of the draws, which alone would give four times this.
    EXPECT_LT(squares / kMonitors, level * (1 - level) / (kEach * kEach)) << level;
  }
}

TEST_P(VerdictTest, FailedDrawsNameTheirRelation) {
  const Summary summary = run({"spread ~ dnorm(1, 1)  forecast ~ dnorm(0, spread)", "", {"forecast"}});
  EXPECT_FALSE(summary.converged);
  EXPECT_THAT(summary.problems, Contains(testing::AllOf(HasSubstr("forecast"), HasSubstr("model.bug:1"))));
}

}  // namespace
}  // namespace manychain::test::verdicts
