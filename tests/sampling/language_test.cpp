// Multivariate nodes, observed sums, models that are hard to start and numerics at the edges, with exact posteriors.
#include <algorithm>
#include <cmath>

#include "tests/sampling/closed_forms.hpp"
#include "tests/sampling/expectations.hpp"

namespace manychain::test::language {
namespace {

/// (a, b) Q (a, b)' for the Q of kQ, whose determinant is 1.
double quadratic(double a, double b) { return 2 * a * a - 2 * a * b + b * b; }
const std::string kQ = "Q <- structure(c(2, -1, -1, 1), dim = c(2, 2));";
const std::string kS = "S <- structure(c(2, 1, -1, 1, 3, 0, -1, 0, 2), dim = c(3, 3));";  // its determinant is 7

// clang-format off
std::vector<Case> matrix_cases() {
  return {
    {"", "x ~ dmnorm(c(1, 0), Q)  y ~ dpois(exp(x[2]))  d <- x[1] - x[2]", kQ + "y <- 3", {{"x[1]", -5, 7}, {"x[2]", -6, 4}},
     [](P p) { return exp(-quadratic(p[0] - 1, p[1]) / 2) * dpois(3, exp(p[1])); }, {{"d", [](P p) { return p[0] - p[1]; }}}},
    // The observed element comes after one of the missing ones, and before the other.
    solved("x ~ dmnorm.vcov(1:3, S)  s <- x[1] + x[3]", kS + "x <- c(NA, 5, NA)", {{"x[1]", 2, 5. / 3}, {"x[3]", 3, 2}, {"s", 5, 5. / 3}}),
    {"", "k ~ dunif(0.5, 9)  x ~ dmt(c(1, 0), Q, k)  y ~ dnorm(x[1], 1)", kQ + "x <- c(NA, 4); y <- 0", {{"k", .5, 9}, {"x[1]", -6, 8}},
     [](P p) { return pow(1 + quadratic(p[1] - 1, 4) / p[0], -p[0] / 2 - 1) * bell(p[1]); }},
    // Half of the prior gives no covariance matrix.
    {"", "r ~ dunif(-2, 2)  C[1, 1:2] <- c(1, r)  C[2, 1:2] <- c(r, 1)  y ~ dmnorm.vcov(c(0, 0), C)  l <- logdet(C)  I <- inverse(C)",
     "y <- c(2, -0.5)", {{"r", -1, 1}},
     [](P p) { const double d = 1 - p[0] * p[0]; return exp(-(4.25 + 2 * p[0]) / d / 2) / sqrt(d); },
     {{"l", [](P p) { return std::log(1 - p[0] * p[0]); }}, {"I[1, 2]", [](P p) { return -p[0] / (1 - p[0] * p[0]); }}}},
    // The posterior is a Wishart with 7 degrees of freedom, whose scale (4, 2; 2, 6) has the inverse (6, -2; -2, 4) / 20.
    solved("W ~ dwish(Q, 5)  for (i in 1:2) { y[i, ] ~ dmnorm(c(0, 0), W) }", kQ + "y <- structure(c(1, 1, 1, 2), dim = c(2, 2))",
           {gamma("W[1, 1]", 3.5, 20. / 12), {"W[1, 2]", -.7, 7 * 28. / 400}, gamma("W[2, 2]", 3.5, 20. / 8)}),
    // inverse(S) is (6, -2, 3; -2, 3, -1; 3, -1, 5) / 7. A Wishart's diagonal elements are gammas.
    solved("W ~ dwish(S, 4.5)", kS, {gamma("W[1, 1]", 2.25, 7. / 12), {"W[3, 1]", 4.5 * 3 / 7, 4.5 * 39 / 49}, {"W[2, 3]", -4.5 / 7, 4.5 * 16 / 49}}),
    solved("W ~ dwish(Q, 3)  y ~ dpois(W[1, 1])", kQ + "y <- 4", {gamma("W[1, 1]", 5.5, 1.5)}),
    {"", "k ~ dunif(2, 12)  W ~ dwish(Q, k)", kQ + "W <- structure(c(4, 3, 3, 6), dim = c(2, 2))", {{"k", 2, 12}},
     [](P p) { return pow(15. / 4, p[0] / 2) / tgamma(p[0] / 2) / tgamma((p[0] - 1) / 2); }},
    {"", "x ~ drw1(2, 1:3)  y ~ dnorm(x[3], 1)", "y <- 2", {{"x[1]", -5, 4}, {"x[3]", -4, 5}},
     [](P p) { return exp(-pow(2 * p[0] + p[1], 2) - pow(p[0] + 2 * p[1], 2)) * bell(p[1] - 2); }},
    solved("t ~ dgamma(2, 1)  w ~ drw1(t, 4:6)", "w <- c(1, 2, 4)", {gamma("t", 3, 3.5)}),
  };
}

std::vector<Case> count_cases() {
  return {
    solved("p ~ ddirch(c(1, 0, 0.5, 2))  y ~ dmulti(p, 5)  z ~ dcat(p)", "y <- c(3, 0, 0, 2); z <- 3",
           {beta("p[1]", 4, 5.5), beta("p[3]", 1.5, 8), beta("p[4]", 4, 5.5)}),
    {"", "a ~ dunif(0, 8)  p ~ ddirch(c(a, a, 2))", "p <- c(0.2, 0.3, 0.5)", {{"a", 0, 8}},
     [](P p) { return tgamma(2 * p[0] + 2) / pow(tgamma(p[0]), 2) * pow(.06, p[0]); }},
    {"", "x ~ dmulti(c(1, 2, 3), 4)  y ~ dpois(1 + x[3])", "y <- 0", {{"x[1]", 0, 4, kWhole}, {"x[3]", 0, 4, kWhole}},
     [](P p) { return dbin(p[0], 1. / 6, 4) * dbin(p[1], .6, 4 - p[0]) * exp(-p[1]); }},
    {"", "x ~ dsample(c(1, 2, 5), 2)  y ~ dnorm(x[1], 1)", "y <- 2", {{"x[1]", 0, 1, kWhole}, {"x[2]", 0, 1, kWhole}, {"x[3]", 0, 1, kWhole}},
     [](P p) { return p[0] + p[1] + p[2] == 2 ? pow(2, p[1]) * pow(5, p[2]) * bell(2 - p[0]) : 0; }},
    {"", "w ~ dunif(0, 4)  x ~ dsample(c(w, 1, 2), 2)", "x <- c(1, 0, 1)", {{"w", 0, 4}}, [](P p) { return p[0] / (3 * p[0] + 2); }},
    // Observed sums: of counts, of indicators, where one term is a parent of another, and element by element.
    {"", "m ~ dunif(0, 6)  a ~ dpois(m)  b ~ dbin(0.4, 3)  y ~ dsum(a, b, 1)", "y <- 6", {{"m", 0, 6}, {"b", 0, 3, kWhole}},
     [](P p) { return dpois(5 - p[1], p[0]) * dbin(p[1], .4, 3); }, {{"a", [](P p) { return 5 - p[1]; }}}},
    {"", "for (i in 1:3) { x[i] ~ dbern(i / 4) }  y ~ sum(x)", "y <- 2", {{"x[1]", 0, 1, kWhole}, {"x[2]", 0, 1, kWhole}, {"x[3]", 0, 1, kWhole}},
     [](P p) { return p[0] + p[1] + p[2] == 2 ? pow(3, p[2] - p[0]) : 0; }},
    solved("a ~ dnorm(0, 1)  b ~ dnorm(a, 1)  y ~ dsum(a, b)  w ~ dnorm(b, 1)", "y <- 3; w <- 0", {{"a", 1.5, 1. / 6}, {"b", 1.5, 1. / 6}}),
    {"", "p ~ ddirch(c(1, 1, 1))  a ~ dmulti(c(1, 2, 3), 3)  b ~ dmulti(p, 4)  y ~ dsum(a, b)", "y <- c(1, 4, 2)",
     {{"a[1]", 0, 1, kWhole}, {"a[3]", 0, 2, kWhole}}, [](P p) { return dbin(p[0], 1. / 6, 3) * dbin(p[1], .6, 3 - p[0]); },
     {{"b[2]", [](P p) { return 1 + p[0] + p[1]; }}}},
    // A gamma's share of a sum is a beta, whatever the common rate.
    solved("r ~ dgamma(2, 1)  for (i in 1:2) { a[i] ~ dgamma(i, r)  b[i] ~ dgamma(1.5, r) }  y ~ dsum(a, b)", "y <- c(1, 1)",
           {gamma("r", 8, 3), beta("a[1]", 1, 1.5), beta("b[2]", 1.5, 2)}),
  };
}

std::vector<Case> start_cases() {
  return {
    {"", "n ~ dpois(3)  q ~ dunif(0, 1)  for (i in 1:2) { y[i] ~ dbin(q, n) }", "y <- c(14, 9)", {{"n", 14, 40, kWhole}, {"q", 0, 1}},
     [](P p) { return dpois(p[0], 3) * dbin(14, p[1], p[0]) * dbin(9, p[1], p[0]); }},
    {"", "s ~ dbeta(1, 9)  for (i in 1:2) { z[i] ~ dbern(s)  y[i] ~ dbin(0.3 * z[i], 3) }", "y <- c(2, 0)", {{"s", 0, 1}, {"z[2]", 0, 1, kWhole}},
     [](P p) { return pow(1 - p[0], 8) * p[0] * (p[1] == 1 ? p[0] * pow(.7, 3) : 1 - p[0]); }},
    solved("r ~ dgamma(1, 1)  for (i in 1:2) { t[i] ~ dexp(r)  k[i] ~ dinterval(t[i], 9) }", "t <- c(2, NA); k <- 0:1", {gamma("r", 2, 12)}),
    {"", "for (j in 1:2) { k[j] ~ dunif(-3, 3) }  y ~ dcat(c(ilogit(k[1]), ilogit(k[2]) - ilogit(k[1]), 1 - ilogit(k[2])))", "y <- 2",
     {{"k[1]", -3, 3}, {"k[2]", -3, 3}}, [](P p) { return std::max(ilogit(p[1]) - ilogit(p[0]), 0.0); }},
  };
}

std::vector<Case> edge_cases() {
  return {
    // Logits at which a probability rounds to 0 or 1. Each log likelihood is then linear.
    solved("b ~ dnorm(0, 1)  y ~ dbern(ilogit(b + 900))  logit(q) <- b - 900  w ~ dbin(q, 3)", "y <- 0; w <- 3", {{"b", 2, 1}}),
    solved("a ~ dbeta(2, 2)  for (i in 1:2) { y[i] ~ dbern(k[i])  w[i] ~ dbin(1 - k[i] * a, 2) }", "k <- 0:1; y <- 0:1; w <- c(2, 0)", {beta("a", 4, 2)}),
    solved("m ~ dgamma(2, 1)  y ~ dpois(0 * m)  w ~ dbin(1 / (1 + m), 0)  v ~ dnegbin(1 / (1 + m), 0)  u ~ dpois(m)  x ~ dmulti(c(m, 1), 0)"
           "for (i in 1:0) { e[i] ~ dexp(m) }", "y <- 0; w <- 0; v <- 0; u <- 1; x <- c(0, 0)", {gamma("m", 3, 2)}),
    // Half of these draws underflow, and yet the shape above them is learnt from their logarithms.
    {"", "a ~ dunif(0.0005, 0.002)  g ~ dgamma(a, 1)  y ~ dpois(g)", "y <- 0", {{"a", .0005, .002}}, [](P p) { return pow(.5, p[0]); }},
    // Forty sds out, the normal's tail is exp(-z^2 / 2) / z to a few parts in 10,000, and the ratio of two far closer.
    {"", "m ~ dunif(-1, 1)  y ~ dnorm(m, 1) T(40, )", "y <- 40.5", {{"m", -1, 1}}, [](P p) { return (40 - p[0]) * exp(p[0] / 2); }},
    {"", "x ~ dnorm(0, 1) T(, -50)  d <- x + 50", "", {{"d", -.5, 0}}, [](P p) { return exp(50 * p[0]) * bell(p[0]); }},
    solved("x ~ dmnorm(c(0, 0), R)  y ~ dnorm(x[1], 1)", "R <- structure(c(2, -1.000000001, -1, 1), dim = c(2, 2)); y <- 2", {{"x[1]", 1, .5}, {"x[2]", 1, 1.5}}),
    // The data are 1e9 + (-1, 0, 1, 4) / 1024, so the sum of squares about their mean is 14 / 1024^2.
    solved("m ~ dnorm(0, 1e-24)  t ~ dgamma(6, 1e-6)  for (i in 1:4) { y[i] ~ dnorm(m, t) }  d <- 1024 * (m - 1e9)  s <- t / 1024^2",
           "y <- c(999999999.9990234375, 1e9, 1000000000.0009765625, 1000000000.00390625)",
           {{"d", 1, 8.048576 / 6.5 / 4}, gamma("s", 7.5, 8.048576)}),
    // A test of a value that is not a number rejects it, unless a guard has decided already.
    {"", "x ~ dunif(-4, 4)  y ~ dbern(0.2 + 0.6 * step(sqrt(x) - 1))", "y <- 1", {{"x", 0, 4}}, [](P p) { return p[0] > 1 ? .8 : .2; }},
    {"", "x ~ dunif(-1, 3)  y ~ dbern(ifelse(x > 0 && log(x) < 0, sqrt(x), 0.5))", "y <- 1", {{"x", -1, 3}},
     [](P p) { return p[0] > 0 && p[0] < 1 ? sqrt(p[0]) : .5; }},
  };
}

/// Two nodes share an update, but only one has children that need it to be positive.
std::vector<Case> absent_child_cases() {
  return {
    {"", "for (i in 1:2) { x[i] ~ dnorm(0, 1)  y[i] ~ dpois(sqrt(x[1]) * t[i]) }  z ~ dt(x[2], 1, 4)", "y <- 1:2; t <- 2:3; z <- 0",
     {{"x[1]", 0, 6}, {"x[2]", -6, 6}}, [](P p) { return bell(p[0]) * pow(p[0], 1.5) * exp(-5 * sqrt(p[0])) * bell(p[1]) * pow(4 + p[1] * p[1], -2.5); }},
    {"", "for (i in 1:2) { x[i] ~ dnorm(0, 1)  y[i] ~ dnorm(0, x[1]) T(0, ) }  z ~ dt(x[2], 1, 4)", "y <- 1:2; z <- 0",
     {{"x[1]", 0, 6}, {"x[2]", -6, 6}}, [](P p) { return bell(p[0]) * p[0] * exp(-2.5 * p[0]) * bell(p[1]) * pow(4 + p[1] * p[1], -2.5); }},
    // Nor does a root that a factor of 0 stops.
    solved("x ~ dnorm(0, 1)  for (i in 1:2) { y[i] ~ dnorm(k[i] * sqrt(x), 1) }", "y <- 1:2; k <- c(0, 0)", {{"x", 0, 1}}),
  };
}
// clang-format on

TestModel model_named(const std::string& name) {
  if (name == "matrices") return {name, matrix_cases()};
  if (name == "counts") return {name, count_cases()};
  return {name, name == "starts" ? start_cases() : edge_cases()};
}

using LanguageTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Language, LanguageTest, testing::Values("matrices", "counts", "starts", "edges"),
                         [](const auto& test) { return test.param; });

TEST_P(LanguageTest, FindsTheExactPosterior) {
  expect_exact_posterior(model_named(GetParam()), device_names().front());
}

TEST_P(LanguageTest, FindsTheExactPosteriorOn_cuda) { expect_exact_posterior(model_named(GetParam()), "cuda"); }

TEST(AbsentChildren, DoNotConfineANode) {
  expect_exact_posterior({"absent", absent_child_cases(), Sampler::kSlice}, device_names().front());
}

// Compiling for a GPU takes seconds a case, so this takes the first of each kind of code that scalar models lack.
TEST(LanguageCubinTest, HasNoLargeStackFrame) {
  TestModel model{"kinds", {}};
  for (const auto& [group, word] : {std::pair{"matrices", "logdet"},
                                    {"matrices", "dwish"},
                                    {"counts", "ddirch"},
                                    {"counts", "y ~ sum"},
                                    {"edges", "ifelse"}}) {
    const std::vector<Case> cases = model_named(group).cases;
    const auto found = std::ranges::find_if(
        cases, [word = word](const Case& each) { return each.relations.find(word) != std::string::npos; });
    ASSERT_NE(found, cases.end()) << word;
    model.cases.push_back(*found);
  }
  expect_no_large_stack_frame(model);
}

TextModel series_model() { return {"x ~ dunif(1, 2)  y ~ dnorm(qgamma(0.3, x, 1), 1)", "y <- 1"}; }

TEST(DerivativesOfSeries, GiveValidGpuCode) { expect_valid_gpu_code(series_model()); }

TEST(SlowDerivativesOfSeries, HaveNoLargeStackFrame) {
  expect_to_stay_in_registers(series_model(), {}, /*has_teams=*/false);
}

using TallyTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Devices, TallyTest, testing::Values(device_names().front(), "cuda"), device_suffix);

// The two runs share a kernel.
TEST_P(TallyTest, CountsInvalidProposalsAndLeavesSumsOutOfTheDeviance) {
  const auto run = [&](const std::string& bounds) {
    const TextModel model{"p ~ dunif(from, to)  y ~ dbern(p)  a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  s ~ dsum(a, b)",
                          "y <- 1; s <- 3; " + bounds,
                          {"p", "deviance"}};
    RunOptions settings = options();
    settings.chains = 256;
    return model.run(settings, device());
  };
  // p is a beta(2, 1), and so -2 log(p) is exponential with mean 1.
  const Summary wide = run("from <- -1; to <- 2");
  EXPECT_TRUE(wide.converged);
  EXPECT_NEAR(wide["p"].mean, 2.0 / 3, largest_z(2) * wide["p"].mcse);
  EXPECT_NEAR(wide["deviance"].mean, 1, largest_z(2) * wide["deviance"].mcse);
  EXPECT_GT(wide.invalid_proposals.value_or(0), 0);
  EXPECT_EQ(run("from <- 0; to <- 1").invalid_proposals, 0);
}

}  // namespace
}  // namespace manychain::test::language
