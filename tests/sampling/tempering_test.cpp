// Parallel tempering, SMC and the evidence, against quadrature.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <cmath>
#include <numbers>

#include "tests/sampling/expectations.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::tempered {
namespace {

using std::exp;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

double normal(double x, double mean, double variance) {
  return exp(-0.5 * (x - mean) * (x - mean) / variance) / std::sqrt(2 * std::numbers::pi * variance);
}
double poisson(double k, double mean) { return std::pow(mean, k) * exp(-mean) / std::tgamma(k + 1); }

/// `joint` is the density of `a` and the data, with all else summed out.
struct Known {
  std::string kind;
  TextModel model;
  std::function<double(double)> joint;
  double lower = 0;
  double upper = 0;

  [[nodiscard]] double moment(int order) const {
    return boost::math::quadrature::gauss_kronrod<double, 61>::integrate(
        [&](double a) { return std::pow(a, order) * joint(a); }, lower, upper);
  }
};

Known two_modes() {
  return {"two modes",
          {"a ~ dnorm(1, 0.04)  y ~ dnorm(a^2, 25)", "y <- 9", {"a"}},
          [](double a) { return normal(a, 1, 25) * normal(9, a * a, 0.04); },
          -4,
          4};
}

Known regression() {
  return {"conjugate nodes and trajectories",
          {"a ~ dgamma(2, 2)  for (i in 1:3) { b[i] ~ dnorm(0, a)  y[i] ~ dnorm(b[i], 4 * a) }  w ~ dnorm(0, 1)",
           "y <- c(3, -2, 1); w <- 1",
           {"a"}},
          [](double a) {
            return 4 * a * exp(-2 * a) * normal(3, 0, 1.25 / a) * normal(2, 0, 1.25 / a) * normal(1, 0, 1.25 / a) *
                   normal(1, 0, 1);
          },
          0,
          10};
}

Known occupancy() {
  return {"summed-out states that the data constrain",
          {"a ~ dunif(0, 1)  for (i in 1:6) { z[i] ~ dbern(a)  y[i] ~ dbin(0.5 * z[i], 2) }",
           "y <- c(2, 1, 0, 0, 1, 0)",
           {"a"}},
          [](double a) { return std::pow(a, 3) / 16 * std::pow(1 - 0.75 * a, 3); },
          0,
          1};
}

/// HMC cannot move its count, so its evidence comes from the prior.
Known observed_sum() {
  return {"an observed sum",
          {"a ~ dexp(0.2)  m ~ dpois(a)  n ~ dpois(3)  s ~ dsum(m, n)", "s <- 12", {"a"}},
          [](double a) { return 0.2 * exp(-0.2 * a) * poisson(12, a + 3); },
          0,
          60};
}

std::vector<Known> known_models() {
  const auto of_log_precision = [](double a) {
    return exp(0.001 * (a + std::log(0.001) - exp(a)) - std::lgamma(0.001)) * normal(1, 0, exp(-a)) *
           normal(2, 0, exp(-a)) * normal(3, 0, exp(-a));
  };
  return {two_modes(),
          regression(),
          occupancy(),
          {"a very vague prior",
           {"t ~ dgamma(0.001, 0.001)  a <- log(t)  for (i in 1:3) { y[i] ~ dnorm(0, t) }", "y <- c(1, 2, 3)", {"a"}},
           of_log_precision,
           -25,
           5},
          {"a thinned count",
           {"a ~ dexp(0.1)  n ~ dpois(a)  y ~ dbin(0.8, n)", "y <- 4", {"a"}},
           [](double a) { return 0.1 * exp(-0.1 * a) * poisson(4, 0.8 * a); },
           0,
           60},
          {"a censored time",
           {"a ~ dexp(1)  for (i in 1:2) { t[i] ~ dexp(a)  c[i] ~ dinterval(t[i], 2) }",
            "t <- c(0.5, NA); c <- c(0, 1)",
            {"a"}},
           [](double a) { return a * exp(-3.5 * a); },
           0,
           12},
          observed_sum(),
          {"sorted nodes",
           {"for (k in 1:2) { u[k] ~ dnorm(0, 1)  y[k] ~ dnorm(m[k], 4) }  m <- sort(u)  a <- m[2] - m[1]",
            "y <- c(-0.5, 1)",
            {"a"}},
           [](double a) { return 4 * normal(a, 0, 2) * normal(0.5, 0, 2.5) * normal(1.5, a, 0.5); },
           0,
           8},
          {"an integrated series",
           {"a ~ dunif(0, 3)  x[1] ~ dnorm(0, 1)  x[2] ~ dnorm(x[1], 1 / a^2)  x[3] ~ dnorm(x[2], 1 / a^2)"
            "y ~ dnorm(x[3], 4)",
            "y <- 4",
            {"a"}},
           [](double a) { return normal(4, 0, 1.25 + 2 * a * a) / 3; },
           0,
           3}};
}

class TemperingTest : public DeviceTest {
 protected:
  [[nodiscard]] Summary run(const TextModel& model) const { return model.run(options_, device()); }

  void expect_exact(Method method) {
    const std::vector<Known> models = known_models();
    options_.method = method;
    options_.evidence = true;
    for (const Known& known : models) {
      SCOPED_TRACE(known.kind);
      const Summary summary = run(known.model);
      ASSERT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
      const double z = largest_z(2 * models.size());
      EXPECT_NEAR(summary["a"].mean, known.moment(1) / known.moment(0), z * summary["a"].mcse);
      EXPECT_GE(summary["a"].ess, options_.ess);
      EXPECT_NEAR(summary.log_evidence.value(), std::log(known.moment(0)), z * summary.log_evidence_mcse.value());
      EXPECT_LE(summary.log_evidence_mcse.value(), 0.04);
    }
  }

  RunOptions options_{.execution = Execution::kInterpret};
};
INSTANTIATE_TEST_SUITE_P(Devices, TemperingTest, testing::Values("portable", "cuda"), device_suffix);

TEST_P(TemperingTest, ChainsGiveThePosteriorAndTheEvidence) { expect_exact(Method::kMcmc); }
TEST_P(TemperingTest, ALadderGivesThePosteriorAndTheEvidence) { expect_exact(Method::kTempering); }
TEST_P(TemperingTest, ParticlesGiveThePosteriorAndTheEvidence) { expect_exact(Method::kSmc); }

// The updates of hidden states take the power only if those are not summed out.
TEST_P(TemperingTest, SampledStatesGiveTheSame) {
  options_.sum_out = false;
  expect_exact(Method::kTempering);
}

// The indicator is drawn, `b` follows it, and it is drawn again. The same numbers twice would put its mean 0.012 too
// high.
TEST_P(TemperingTest, ASecondDrawOfHiddenStatesIsIndependentOfTheFirst) {
  options_.method = Method::kSmc;
  options_.draws = 3000;
  const Summary summary = run({"a ~ dbern(0.5)  b ~ dnorm(0, 0.01)  y ~ dnorm(a * b, 10)", "y <- 0.9", {"a"}});
  const double slab = normal(0.9, 0, 100.1);
  EXPECT_NEAR(summary["a"].mean, slab / (slab + normal(0.9, 0, 0.1)), largest_z(1) * summary["a"].mcse);
  EXPECT_LT(largest_z(1) * summary["a"].mcse, 0.009);
}

TEST_P(TemperingTest, ALadderRefusesSwapsEvenlyAndIsCrossed) {
  options_.method = Method::kTempering;
  const Tempering ladder = run(two_modes().model).tempering.value();
  EXPECT_EQ(ladder.powers.front(), 0);
  EXPECT_EQ(ladder.powers.back(), 1);
  EXPECT_TRUE(std::ranges::is_sorted(ladder.powers));
  ASSERT_GT(ladder.rejection_rates.size(), 4);
  const auto [least, most] = std::ranges::minmax(std::span(ladder.rejection_rates).subspan(1));
  EXPECT_LT(most - least, 0.15);
  EXPECT_GE(ladder.round_trips, 64);

  options_.draws = 8;
  EXPECT_THAT(run(two_modes().model).problems, Contains(HasSubstr("crossed the ladder")));
}

// Chains that start in one mode, and have no other to jump to, would agree on it.
TEST_P(TemperingTest, FindsAModeThatNoStartIsIn) {
  const TextModel model{"a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  y ~ dnorm(a * b, 100)  d ~ dnorm(a - b, 100)  up <- step(a)",
                        "y <- 9; d <- 0",
                        {"up"},
                        {"a <- 3; b <- 3"}};
  for (const Method method : {Method::kTempering, Method::kSmc}) {
    options_.method = method;
    const Summary summary = run(model);
    EXPECT_TRUE(summary.converged);
    EXPECT_NEAR(summary["up"].mean, 0.5, largest_z(2) * summary["up"].mcse);
  }
}

// No power joins the two regions, and the prior has 3% of its mass in them.
TEST_P(TemperingTest, FindsRegionsThatImpossibleValuesKeepApart) {
  TextModel model{"a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  c ~ dinterval(a * b, 2)  up <- step(a)", "c <- 1", {"up"}};
  for (const Method method : {Method::kMcmc, Method::kTempering, Method::kSmc}) {
    if (method != Method::kMcmc) model.inits = {"a <- 2; b <- 2"};
    options_.method = method;
    const Summary summary = run(model);
    EXPECT_TRUE(summary.converged);
    EXPECT_NEAR(summary["up"].mean, 0.5, largest_z(3) * summary["up"].mcse);
  }
}

// The minor mode has 8% of the mass, so it often holds no chain at the end, and the monitor does not show it.
TEST_P(TemperingTest, TheEvidenceCountsAMinorMode) {
  const Known known{"",
                    {"a ~ dnorm(0.4, 1)  y ~ dnorm(a^2, 100)  d <- abs(a)", "y <- 9", {"d"}},
                    [](double a) { return normal(9, a * a, 0.01) * (normal(a, 0.4, 1) + normal(-a, 0.4, 1)); },
                    2,
                    4};
  options_.method = Method::kTempering;
  options_.evidence = true;
  options_.ess = 1000;
  for (options_.seed = 1; options_.seed <= 8; ++options_.seed) {
    const Summary summary = run(known.model);
    EXPECT_NEAR(summary.log_evidence.value(), std::log(known.moment(0)),
                largest_z(8) * summary.log_evidence_mcse.value());
  }
}

TEST_P(TemperingTest, OnlySeveralModesTurnARunToIt) {
  std::vector<std::string> messages;
  options_.on_message = [&](const std::string& line) { messages.push_back(line); };
  EXPECT_FALSE(run(regression().model).tempering);
  EXPECT_THAT(messages, IsEmpty());

  const auto mixture = [](double weight) {
    return TextModel{
        "for (k in 1:2) { m[k] ~ dnorm(0, 0.01) }"
        "for (i in 1:7) { z[i] ~ dbern(w)  y[i] ~ dnorm(m[z[i] + 1], 4) }",
        fmt::format("y <- c(-5, -4, -4.5, 4, 5, 4.5, 4.2); w <- {}", weight),
        {"m"}};
  };
  const Summary even = run(mixture(0.5));
  EXPECT_TRUE(even.converged && even.tempering);
  EXPECT_THAT(messages, Contains(HasSubstr("turns to parallel tempering")));
  EXPECT_THAT(even.notes, Contains(HasSubstr("swap labels: the elements of m ")));
  const Summary uneven = run(mixture(0.75));
  EXPECT_THAT(uneven.notes, Contains(HasSubstr("at least 2 modes")));
  EXPECT_THAT(uneven.notes, Not(Contains(HasSubstr("labels"))));
}

TEST_P(TemperingTest, JumpsAloneWeighModesUnderAFlatPrior) {
  const Summary summary = run(
      {"a ~ dflat()  b ~ dnorm(0, 1)  y ~ dnorm(a^2, 100)  w ~ dnorm(b - a, 0.25)  v ~ dnorm(a * b, 1)  up <- step(a)",
       "y <- 9; w <- 0; v <- 9",
       {"up"}});
  EXPECT_FALSE(summary.tempering);
  EXPECT_TRUE(summary.converged);
  EXPECT_NEAR(summary["up"].mean, 0.5, largest_z(1) * summary["up"].mcse);
}

TEST_P(TemperingTest, TheEvidenceHasAnHonestErrorBar) {
  constexpr int kSeeds = 40;
  options_.evidence = true;
  options_.ess = 400;
  for (const Known& known : {regression(), observed_sum()}) {
    double squares = 0;
    for (options_.seed = 1; options_.seed <= kSeeds; ++options_.seed) {
      const Summary summary = run(known.model);
      squares +=
          std::pow((summary.log_evidence.value() - std::log(known.moment(0))) / summary.log_evidence_mcse.value(), 2);
    }
    EXPECT_NEAR(std::sqrt(squares / kSeeds), 1, largest_z(2) / std::sqrt(2 * kSeeds)) << known.kind;
  }
}

TEST(Tempering, GivesTheSameBitsOnAnyThreadsAndCompiled) {
  const auto run = [](int threads, Execution execution) {
    const RunOptions options{.method = Method::kTempering, .ess = 400, .evidence = true};
    Summary summary =
        two_modes().model.run(options, backend::open_cpu(backend::cpu_targets().front(), threads, nullptr, execution));
    summary.seconds = {};
    return to_json(summary);
  };
  EXPECT_EQ(run(1, Execution::kInterpret), run(3, Execution::kCompile));
}

TEST(Tempering, BothPathsStayInTheRegistersOfAGpu) {
  if (const auto why_not = backend::why_no_nvrtc()) GTEST_SKIP() << *why_not;
  const api::Problem problem = occupancy().model.read();
  const api::Compiled compiled = api::compile(problem, {});
  for (const kernels::Path path : {kernels::Path::kFromPrior, kernels::Path::kFromFitted})
    expect_to_stay_in_registers(api::make_job(problem, compiled).on_path(path).value().program);
}

}  // namespace
}  // namespace manychain::test::tempered
