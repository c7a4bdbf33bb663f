// The distributions of JAGS's modules and NIMBLE's inverse ones, against exact posteriors.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tests/sampling/expectations.hpp"
#include "tests/support/densities.hpp"

namespace manychain::test::modules {
namespace {

using oracle::dgamma;
using oracle::dnorm;
using std::exp;
using std::pow;
using P = GridPoint;

double beta_binomial(double x, double a, double b, double size) {
  return oracle::choose(size, x) * std::beta(a + x, b + size - x) / std::beta(a, b);
}

/// Of a chain that leaves state 1 at the rate a, and state 2 at the rate b.
double moved(double a, double b, double time) { return a / (a + b) * (1 - exp(-(a + b) * time)); }

// clang-format off
TestModel scalar_model() {
  return {"modules", {
    {"conjugate inverse gamma", "v ~ dinvgamma(3, 2)  a ~ dnorm(1, 1 / v)  b ~ dpois(2 / (3 * v) + 1 / v)  t <- 1 / v",
     "a <- 2; b <- 3", {{"t", 0, 14}},
     [](P p) { return dgamma(p[0], 3, 2) * dnorm(2, 1, p[0]) * oracle::dpois(3, 5 * p[0] / 3); }},
    {"conjugate inverse gamma",
     "for (j in 1:2) { v[j] ~ dinvgamma(2, j)  t[j] <- 1 / v[j] }  z ~ dcat(c(1, 2))  y ~ dnorm(0, 3 * t[z])"
     "w ~ dnorm(0, 1 / v[z])", "y <- 1; w <- 0.5", {{"t[1]", 0, 20}, {"t[2]", 0, 10}, {"z", 1, 2, true}},
     [](P p) { const double t = p[2] == 1 ? p[0] : p[1];
               return dgamma(p[0], 2, 1) * dgamma(p[1], 2, 2) * p[2] * dnorm(1, 0, 3 * t) * dnorm(.5, 0, t); }},
    {"slice", "v ~ dinvgamma(3, 2)  a ~ dnorm(1, 1 / v + v)  t <- 1 / v", "a <- 2", {{"t", 0, 14}},
     [](P p) { return dgamma(p[0], 3, 2) * dnorm(2, 1, p[0] + 1 / p[0]); }},
    {"conjugate gamma", "s ~ dgamma(2, 1)  y ~ dinvgamma(3, 2 * s)", "y <- 1.5", {{"s", 0, 12}},
     [](P p) { return dgamma(p[0], 2, 1) * dgamma(1 / 1.5, 3, 2 * p[0]); }},
    {"slice", "t ~ dscaled.gamma(2, 3)  for (i in 1:3) { y[i] ~ dnorm(0, t) }", "y <- c(1, -2, 0.5)", {{"t", 0, 8}},
     [](P p) { return pow(1 + 1 / (12 * p[0]), -2) * exp(-2.625 * p[0]); }},
    {"slice", "a ~ dunif(0.5, 4)  y ~ dbetabin(a, 2, 4) T(1, )  k ~ dbetabin(2, a, 3)", "y <- 2",
     {{"a", .5, 4}, {"k", 0, 3, true}},
     [](P p) { return beta_binomial(2, p[0], 2, 4) / (1 - beta_binomial(0, p[0], 2, 4)) * beta_binomial(p[1], 2, p[0], 3); }},
    {"enumerat", "a ~ dunif(0, 3)  Q[1, 1:2] <- c(-a, a)  Q[2, 1:2] <- c(1, -1)  z ~ dmstate(1, 0.7, Q)"
                 "y ~ dmstate(z, 0.4, Q)", "y <- 2", {{"a", 0, 3}, {"z", 1, 2, true}},
     [](P p) { const double first = moved(p[0], 1, .7);
               return p[1] == 1 ? (1 - first) * moved(p[0], 1, .4) : first * (1 - moved(1, p[0], .4)); }},
  }};
}
// clang-format on

TEST(Modules, HaveTheirUpdates) {
  for (const Case& each : scalar_model().cases)
    EXPECT_THAT(each.alone().explain(), testing::HasSubstr(each.update)) << each.relations;
}

TEST(Modules, FindTheExactPosterior) { expect_exact_posterior(scalar_model(), device_names().front()); }

TEST(Modules, FindTheExactPosteriorOn_cuda) { expect_exact_posterior(scalar_model(), "cuda"); }

TEST(Modules, GiveValidGpuCode) { expect_valid_gpu_code(scalar_model()); }

TEST(SlowModules, HaveNoLargeStackFrame) {
  TestModel model = scalar_model();
  model.sampler = Sampler::kSlice;
  expect_no_large_stack_frame(model);
}

void expect_means(const TextModel& model, const std::vector<double>& exact) {
  const Summary summary = model.run({.ess = 10'000, .chains = 256}, open_named(device_names().front()).device);
  EXPECT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
  ASSERT_EQ(summary.parameters.size(), exact.size());
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const Parameter& found = summary.parameters[i];
    EXPECT_NEAR(found.mean, exact[i], largest_z(exact.size()) * found.mcse) << found.name;
  }
}

// The variance that is not picked follows its prior, far beyond the range of a double.
TEST(Modules, AVagueInverseGammaMayOverflow) {
  expect_means({"for (k in 1:2) { v[k] ~ dinvgamma(0.001, 0.001) }  z ~ dcat(c(1, 1))  t <- 1 / v[z]"
                "for (i in 1:3) { y[i] ~ dnorm(0, 1 / v[z]) }",
                "y <- c(1, 2, -1)",
                {"t"}},
               {1.501 / 3.001});
}

// The posterior has 13 degrees of freedom, so its mean is S + y y' over 13 - 3 - 1.
TEST(RandomMatrices, AnInverseWishartIsConjugate) {
  const TextModel model{
      "V ~ dinvwish(S, 12)  y ~ dmnorm.vcov(rep(0, 3), V)  x <- c(V[1, 1], V[1, 2], V[3, 1], V[2, 3], V[3, 3])",
      "S <- structure(c(2, 1, -1, 1, 3, 0, -1, 0, 2), dim = c(3, 3)); y <- c(1, -2, 3)",
      {"x"}};
  EXPECT_THAT(model.explain(), testing::Not(testing::HasSubstr("slice")));
  expect_means(model, {3 / 9.0, -1 / 9.0, 2 / 9.0, -6 / 9.0, 11 / 9.0});
}

// The datum says nothing, but has the prior sampled. A t with 2 degrees of freedom lies within 1 with the chance
// 1 / sqrt(3), and the correlations are then uniform.
TEST(RandomMatrices, AScaledWishartHasHalfTDeviationsAndUniformCorrelations) {
  const double within = 1 / std::sqrt(3.0);
  expect_means({"W ~ dscaled.wishart(s, 2)  V <- inverse(W)  y ~ dnorm(0 * sum(W), 1)"
                "x <- c(diag(V) < s^2, V[1, 2]^2 / V[1, 1] / V[2, 2], V[1, 3]^2 / V[1, 1] / V[3, 3])",
                "s <- c(0.5, 1, 4); y <- 0",
                {"x"}},
               {within, within, within, 1 / 3.0, 1 / 3.0});
}

// Each correlation is a beta on -1 to 1 whose shapes are eta - 1 + rows / 2.
TEST(RandomMatrices, LkjCorrelationsAreAllAlike) {
  expect_means({"U ~ dlkj_corr_cholesky(1.5, 4)  R <- t(U) %*% U  y ~ dnorm(0 * sum(U), 1)"
                "x <- c(R[1, 2], R[2, 4], R[3, 4])^2",
                "y <- 0",
                {"x"}},
               {1 / 6.0, 1 / 6.0, 1 / 6.0});
}

}  // namespace
}  // namespace manychain::test::modules
