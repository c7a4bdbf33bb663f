// Models on which a sampler easily goes wrong without a sign, with exact posteriors.
#include <algorithm>
#include <array>
#include <numbers>

#include "tests/backend/devices.hpp"
#include "tests/reading/refusal.hpp"
#include "tests/sampling/closed_forms.hpp"
#include "tests/sampling/expectations.hpp"

namespace manychain::test::language {
namespace {

/// Of the logarithm of a beta(a, n), for a whole n.
Moments log_of_beta(const std::string& node, double a, int n) {
  Moments result{node, 0, 0};
  for (int k = 0; k < n; ++k) {
    result.mean -= 1 / (a + k);
    result.variance += 1 / pow(a + k, 2);
  }
  return result;
}

double student(double x, double freedom) {
  return exp(std::lgamma((freedom + 1) / 2) - std::lgamma(freedom / 2)) / sqrt(freedom) *
         pow(1 + x * x / freedom, -(freedom + 1) / 2);
}

// clang-format off
std::vector<Case> precision_cases() {
  return {
    solved("m ~ dunif(-1e15, 1e15)  y ~ dlogis(m, 100)  d <- 100 * (m - 5)", "y <- 5", {{"d", 0, pow(std::numbers::pi, 2) / 3}}),
    // Most draws of g and of 1 - s underflow.
    {"", "l ~ dnorm(-5, 1)  g ~ dgamma(exp(l), 1) T(, 50)  y ~ dpois(g)", "y <- 0", {{"l", -12, 2}},
     [](P p) { return bell(p[0] + 5) * pow(.5, exp(p[0])); }},
    {"", "b ~ dunif(0.005, 0.05)  s ~ dbeta(1, b) T(0.5, )  y ~ dbern(s)", "y <- 1", {{"b", .005, .05}},
     [](P p) { return 1 - p[0] / (p[0] + 1) / 2; }},
    solved("p ~ ddirch(c(0.5, 0.5, 0.1))  y ~ dmulti(p, 9)  l <- log(p[3])", "y <- c(5, 4, 0)", {log_of_beta("l", .1, 10)}),
    // The negative binomial's probability rounds to 1, and the binomial's complement does.
    {"", "l ~ dunif(-3, 60)  r <- exp(l)  y ~ dnegbin(r / (r + 2), r)", "y <- 3", {{"l", -3, 60}},
     [](P p) { const double r = exp(p[0]); return r * (r + 1) / pow(r + 2, 2) * exp(-r * std::log1p(2 / r)); }},
    {"", "m ~ dunif(0, 20)  y ~ dbin(m / 1e17, 1e17)", "y <- 3", {{"m", 0, 20}}, [](P p) { return dpois(3, p[0]); }},
    {"", "k ~ dexp(0.1)  l <- log(k)  for (i in 1:2) { y[i] ~ dt(0, 1, k) }", "y <- c(0.5, 4)", {{"l", -12, 6}},
     [](P p) { const double k = exp(p[0]); return k * exp(-k / 10) * student(.5, k) * student(4, k); }},
    // Both tails are a half throughout the bounds, where the density is 1 / x.
    solved("x ~ dt(0, 1, 1e-6) T(1, 100)  w ~ dt(0, 1, 1e-18) T(1, 100)  l <- log(x)  m <- log(w)", "",
           {{"l", std::log(10), pow(std::log(100), 2) / 12}, {"m", std::log(10), pow(std::log(100), 2) / 12}}),
    // The last probability is 0 but for round-off, of either sign.
    solved("a ~ dbeta(1, 1)  b ~ dbeta(1, 1)  p[1] <- a  p[2] <- (1 - a) * b  p[3] <- (1 - a) * (1 - b)"
           "p[4] <- 1 - p[1] - p[2] - p[3]  y ~ dmulti(p, 12)", "y <- c(5, 4, 3, 0)", {beta("a", 6, 8), beta("b", 5, 4)}),
  };
}

std::vector<Case> huge_count_cases() {
  return {
    // So large an urn is a binomial.
    {"", "o ~ dexp(1)  y ~ dhyper(1e15, 1e15, 6, o)", "y <- 2", {{"o", 0, 30}}, [](P p) { return exp(-p[0]) * p[0] * p[0] / pow(1 + p[0], 6); }},
    // The terms of these log densities are 1e15 times their changes. Each moves its mean by m / 2 deviations.
    solved("m ~ dnorm(0, 1)  y ~ dpois(2.5e15 + 2.5e7 * m)  p <- c(0.5 + 5e-9 * m, 0.5 - 5e-9 * m)  n ~ dmulti(p, 2.5e15)",
           "y <- 2.5e15; n <- c(1.25e15, 1.25e15)", {{"m", 0, 1 / 1.5}}),
  };
}

std::vector<Case> vanishing_shape_cases() {
  return {
    // The truncated density has a limit as the shape vanishes, so the data say nothing.
    solved("for (i in 1:2) { l[i] ~ dunif(-3000, -100) }  y[1] ~ dgamma(exp(l[1]), 1) T(1, )  y[2] ~ dbeta(exp(l[2]), 2) T(0.5, )",
           "y <- c(2, 0.7)", {{"l[1]", -1550, 2900. * 2900 / 12}, {"l[2]", -1550, 2900. * 2900 / 12}}),
    // Where the truncation leaves the mass near 0, or there is none, the density falls with the shape.
    solved("for (i in 1:2) { l[i] ~ dunif(-3000, -1000) }  y[1] ~ dbeta(exp(l[1]), 2) T(, 0.9)  y[2] ~ dgamma(exp(l[2]), 1) T(0, )",
           "y <- c(0.5, 2)", {{"l[1]", -1001, 1}, {"l[2]", -1001, 1}}),
    {"", "k ~ dcat(c(1, 1, 1))  y ~ dgamma(exp(l[k]), 1)", "y <- 2; l <- c(-707, -708, -2000)", {{"k", 1, 3, kWhole}},
     [](P p) { return p[0] < 3 ? exp(-p[0]) : 0; }},
  };
}

std::vector<Case> rewrite_cases() {
  return {
    // Each inverse has operands of its own.
    {"", "for (i in 1:2) { z[i] ~ dbern(0.5)  W[1:2, 1:2, i] <- inverse(S[, , z[i] + 1])  y[i, ] ~ dmnorm(c(0, 0), W[, , i]) }",
     "S <- structure(c(1, 0, 0, 1, 4, 0, 0, 4), dim = c(2, 2, 2)); y <- structure(c(0, 2, 0, 2), dim = c(2, 2))",
     {{"z[1]", 0, 1, kWhole}, {"z[2]", 0, 1, kWhole}}, [](P p) { return pow(.25, p[0] + p[1]) * exp(3 * p[1]); }},
    solved("n ~ dpois(5) T(, 20)  for (i in 1:2) { y[i] ~ dbin(p[i], n) }  x ~ dnorm(n, 1)", "y <- c(3, 6); p <- c(0.5, 1)", {{"x", 6, 1}}),
    solved("x ~ dnorm(0, 1)  y ~ dnorm(k * ilogit(log(x)), 1)", "k <- 0; y <- 0.3", {{"x", 0, 1}}),
    // The index cannot be 3, so there is no cycle.
    {"", "k ~ dcat(c(1, 1))  for (i in 1:2) { x[i] ~ dnorm(0, 1) }  x[3] ~ dnorm(x[3 - k], 1)", "x <- c(NA, 1, 2)",
     {{"k", 1, 2, kWhole}, {"x[1]", -7, 7}}, [](P p) { return bell(p[1]) * bell(2 - (p[0] == 1 ? 1 : p[1])); }},
    // Equal aggregates are one node, and unequal ones are not.
    solved("for (i in 1:3) { u[i] ~ dnorm(i, 1)  d[i] <- u[i] - mean(u[])  e[i] <- u[i] - mean(u[1:2]) }", "",
           {{"d[1]", -1, 2. / 3}, {"d[3]", 1, 2. / 3}, {"e[3]", 1.5, 1.5}}),
    // So many nodes share what their mean reaches. The data halve the variance of every contrast.
    solved("s ~ dnorm(1, 1e12)  for (i in 1:70) { z[i] ~ dnorm(0, 1)  u[i] <- s * z[i]  y[i] ~ dnorm(u[i] - mean(u[]), 1) }", "y <- 1:70",
           {{"z[1]", -17.25, .5 + .5 / 70}, {"z[40]", 2.25, .5 + .5 / 70}}),
  };
}

/// In each, the last term cannot take up a change of another.
std::vector<Case> sum_cases() {
  return {
    solved("for (i in 1:4) { x[i] ~ dbern(p[i]) }  s ~ dsum(x[1], x[2], x[3], x[4])", "s <- 1; p <- c(0, 0.3, 0.5, 0)", {{"x[2]", .3, .21}}),
    solved("a ~ dpois(2)  b ~ dpois(6)  h ~ dpois(1e-12)  s ~ dsum(a, b, h)", "s <- 16", {{"a", 4, 3}}),
    solved("n ~ dmulti(c(0.2, 0.3, 0.5), 10)  y ~ dbin(1, n[3])", "y <- 4", {{"n[1]", 2.4, 1.44}}),
    // The remainder has a pole, and is not monitored.
    solved("a ~ dgamma(0.9, 1)  b ~ dgamma(0.9, 1)  s ~ dsum(a, b)", "s <- 1", {beta("a", .9, .9)}),
  };
}

/// Neither the priors' centres nor their draws fit the data.
std::vector<Case> narrow_start_cases() {
  return {
    solved("t ~ dpois(8)  n ~ dmulti(c(0.2, 0.3, 0.5), t)  for (i in 1:3) { y[i] ~ dbin(0.6, n[i]) }", "y <- c(9, 1, 4)",
           {{"t", 17.2, 3.2}, {"n[1]", 9.64, .64}}),
    // A bird that is found in the last year has lived through all the others.
    solved("s ~ dbeta(1, 1)  r ~ dbeta(1, 1)  for (i in 1:3) { a[i, 1] <- 1  for (t in 2:8) { a[i, t] ~ dbern(s * a[i, t - 1])"
           "y[i, t] ~ dbern(r * (a[i, t - 1] - a[i, t])) } }", "y <- structure(c(" + repeat("0, ", 21) + "1, 1, 1), dim = c(3, 8))",
           {beta("s", 19, 4), beta("r", 4, 1)}),
    solved("m ~ dnorm(0, 1e-18)  for (i in 1:2) { x[i] ~ dnorm(m, 1e-8)  y[i] ~ dround(x[i], 0) }  d <- (m - 1.2e6) / 1e4",
           "y <- c(1190000, 1210000)", {{"d", 0, .5}}),
    {"", "k[1] <- 1.5  k[4] <- 4.5  for (j in 2:3) { k[j] ~ dunif(-20, 20) }  p[1] <- phi(k[1] - 3)  p[5] <- 1 - phi(k[4] - 3)"
         "for (j in 2:4) { p[j] <- max(0, phi(k[j] - 3) - phi(k[j - 1] - 3)) }  for (i in 1:3) { y[i] ~ dcat(p) }", "y <- 2:4",
     {{"k[2]", 1.5, 4.5}, {"k[3]", 1.5, 4.5}},
     [](P p) { const double a = pnorm(p[0] - 3); const double b = pnorm(p[1] - 3);
               return (a - pnorm(-1.5)) * std::max(b - a, 0.0) * (pnorm(1.5) - b); }},
  };
}
// clang-format on

TestModel pitfalls_named(const std::string& name) {
  if (name == "precision") return {name, precision_cases()};
  if (name == "counts") return {name, huge_count_cases()};
  if (name == "shapes") return {name, vanishing_shape_cases()};
  if (name == "rewrites") return {name, rewrite_cases()};
  return {name, name == "sums" ? sum_cases() : narrow_start_cases()};
}

using PitfallTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Pitfalls, PitfallTest,
                         testing::Values("precision", "counts", "shapes", "rewrites", "sums", "starts"),
                         [](const auto& test) { return test.param; });

TEST_P(PitfallTest, FindsTheExactPosterior) {
  expect_exact_posterior(pitfalls_named(GetParam()), device_names().front());
}

TEST_P(PitfallTest, FindsTheExactPosteriorOn_cuda) { expect_exact_posterior(pitfalls_named(GetParam()), "cuda"); }

// Each count is at its mean, where the density is that of a normal to many digits.
TEST(HugeCounts, HaveAnExactDeviance) {
  const TextModel model{
      "z ~ dbern(0.5)  u <- 0.5 + z * 1e-30  a ~ dpois(2e15 * u)  b ~ dbin(u, 2e15)  d ~ dnegbin(u, 1e15)",
      "a <- 1e15; b <- 1e15; d <- 1e15",
      {"deviance"}};
  double expected = 0;
  for (const double variance : {1e15, 0.5e15, 2e15}) expected += std::log(2 * std::numbers::pi * variance);
  EXPECT_NEAR(model.run({}, open_named(device_names().front()).device)["deviance"].mean, expected, 1e-6);
}

TEST(HugeCounts, HaveAnExactDevianceInAMultinomial) {
  const TextModel model{"z ~ dbern(0.5)  p <- c(2 + z * 1e-30, 1, 0, 1)  y ~ dmulti(p, 4e15)",
                        "y <- c(2e15, 1e15, 0, 1e15)",
                        {"deviance"}};
  const double expected = 2 * std::log(2 * std::numbers::pi * 4e15) + std::log(0.5 * 0.25 * 0.25);
  EXPECT_NEAR(model.run({}, open_named(device_names().front()).device)["deviance"].mean, expected, 1e-6);
}

TEST(HugeCounts, HaveExactDensityFunctions) {
  const TextModel model{
      "z ~ dbern(0.5)  known <- logdensity.pois(1e15, 1e15) + z * 1e-30  b <- logdensity.bin(1e15, 0.5 + z * 1e-30, "
      "2e15)",
      "",
      {"known", "b"}};
  const Summary summary = model.run({}, open_named(device_names().front()).device);
  EXPECT_NEAR(summary["known"].mean, -std::log(2 * std::numbers::pi * 1e15) / 2, 1e-6);
  EXPECT_NEAR(summary["b"].mean, -std::log(std::numbers::pi * 1e15) / 2, 1e-6);
}

// Each exp is 0 or infinite as a double.
TEST(Shapes, BeyondTheRangeOfADoubleGiveTheLimitsOfTheTails) {
  const TextModel model{R"(
      z ~ dbern(0.5)
      for (i in 1:2) {
        e[i] <- exp(l[i] + z)
        p[i, 1:4] <- c(pgamma(0.5, exp(l[i] + z), 1), pbeta(0.5, exp(l[i] + z), 1), pgamma(1, e[i], e[i]), pbeta(0.5, e[i], e[i]))
      })",
                        "l <- c(-3000, 3000)",
                        {"p"}};
  const Summary summary = model.run({}, open_named(device_names().front()).device);
  const std::array expected{1.0, 0.0, 1.0, 0.0, 1.0, 0.5, 0.5, 0.5};
  ASSERT_EQ(summary.parameters.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_NEAR(summary.parameters[i].mean, expected.at(i), 1e-9) << summary.parameters[i].name;
}

/// Huge counts, and each kind of code for sums and precisions. They are only compiled, so their moments play no part.
std::vector<TestModel> models_for_gpu() {
  return {{"huge",
           {solved("u ~ dbeta(1, 1)  p <- c(u, 1 - u)  y ~ dmulti(p, 2e15)  k ~ dbin(u, 2e15)",
                   "y <- c(1e15, 1e15); k <- 1e15", {{"u", .5, 0}})}},
          {"kinds", {sum_cases()[1], sum_cases()[2], precision_cases()[1], precision_cases()[4]}}};
}

TEST(Pitfalls, GiveValidGpuCode) {
  for (const TestModel& model : models_for_gpu()) expect_valid_gpu_code(model);
}

TEST(SlowPitfalls, HaveNoLargeStackFrame) {
  for (const TestModel& model : models_for_gpu()) expect_no_large_stack_frame(model);
}

}  // namespace
}  // namespace manychain::test::language
