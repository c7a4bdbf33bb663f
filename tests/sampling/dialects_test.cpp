// Censoring, constraints, tricks and defined distributions, against exact posteriors.
#include <cmath>

#include "tests/sampling/dialect_model.hpp"
#include "tests/sampling/expectations.hpp"
#include "tests/support/densities.hpp"

namespace manychain::test::dialects {
namespace {

using oracle::dgamma;
using oracle::dnorm;
using oracle::dpois;
using oracle::pnorm;
using std::exp;
using std::pow;
using P = GridPoint;

// clang-format off
TestModel bounded_model() {
  return {"dialects", {
    {"", "a ~ dgamma(2, 1)  for (i in 1:3) { t[i] ~ dexp(a) C(l[i], ) }", "t <- c(0.5, NA, NA); l <- c(9, 1, 2)", {{"a", 0, 7}},
     [](P p) { return dgamma(p[0], 2, 1) * p[0] * exp(-3.5 * p[0]); }},
    {"", "a ~ dgamma(2, 1)  n ~ dpois(a) C(2, 3)", "", {{"a", 0, 16}, {"n", 2, 3, true}},
     [](P p) { return dgamma(p[0], 2, 1) * dpois(p[1], p[0]); }},
    {"", "a ~ dnorm(0, 1) C(, b)  b ~ dnorm(0, 1) C(a, )", "", {{"a", -7, 6}},
     [](P p) { return dnorm(p[0], 0, 1) * pnorm(-p[0]); }},
    {"", "a ~ dnorm(0, 1)  v[1:2] ~ dmnorm(c(a, a), diag(2)) C(c(0, 1), )", "v <- c(-1, NA)", {{"a", -5, 5}},
     [](P p) { return dnorm(p[0], 0, 1) * dnorm(-1, p[0], 1) * pnorm(p[0] - 1); }},
    {"", "a ~ dnorm(0, sd = 2)  b ~ dnorm(0, var = 1)  k ~ dconstraint(a + b > 1)", "k <- 1", {{"a", -6, 13}},
     [](P p) { return dnorm(p[0], 0, .25) * pnorm(p[0] - 1); }},
    {"", "a ~ dnorm(0, 1)  k ~ dbern(exp(-2000 - pow(a - 2, 2)) / 10)  z ~ dpois(1e12 + pow(a, 4))", "k <- 1; z <- 0", {{"a", -3, 3}},
     [](P p) { return dnorm(p[0], 0, 1) * exp(-pow(p[0] - 2, 2) - pow(p[0], 4)); }},
    {"", "a ~ dgumbel(1, 2) T(0.5, )  y ~ dnorm(a, 1)", "y <- 0", {{"a", .5, 7}},
     [](P p) { return exp(-2 * p[0] - exp(2 - 2 * p[0])) * dnorm(0, p[0], 1); }},
    {"", "a ~ dunif(0.2, 0.8)  n ~ dgeom(a) T(, 4)  y ~ dpois(n)", "y <- 3", {{"a", .2, .8}, {"n", 1, 4, true}},
     [](P p) { return p[0] * pow(1 - p[0], p[1] - 1) / (1 - pow(1 - p[0], 4)) * dpois(3, p[1]); }},
    {"", "a ~ dgeom(0.5)  b ~ dgeom(0.2) T(2, )  s ~ dsum(a, b)", "s <- 6", {{"a", 1, 4, true}},
     [](P p) { return pow(.5, p[0]) * pow(.8, -p[0]); }},
    {"", "a ~ dunif(0, 1)  y ~ dOcc_s(0.7, a, 3)  w ~ dgev(a, 1, -0.5)", "y <- c(0, NA, 0); w <- 1.5", {{"a", 0, 1}},
     [](P p) { const double base = .25 + p[0] / 2; return (.7 * pow(1 - p[0], 2) + .3) * base * exp(-base * base); }},
  }};
}
// clang-format on

TEST(Dialects, FindTheExactPosterior) { expect_exact_posterior(bounded_model(), device_names().front()); }

TEST(Dialects, FindTheExactPosteriorOn_cuda) { expect_exact_posterior(bounded_model(), "cuda"); }

TEST(Dialects, GiveValidGpuCode) { expect_valid_gpu_code(dialect_model()); }

TEST(SlowDialects, CompileForTheGpuWithNoLargeStackFrame) { expect_to_stay_in_registers(dialect_model(), {}, false); }

TEST(Dialects, DrawForwardWhatNoDataDependOn) {
  const TextModel model{R"(
      g ~ dinv.gauss(2, 3)  k ~ dgeom(0.25) T(3, )  m ~ dnormmix(c(0, 4), c(1, 2), c(3, 1))  e ~ dgpar(0, 1, 0) T(1, 2)
      o[1:2] ~ dOcc_v(0.5, c(0.2, 0.6), 2)  s[1:3] ~ dCJS_ss(0.8, 0.5, 3)
      h[1:2] ~ dHMM(c(1, 0), diag(2), matrix(c(0.7, 0, 0.3, 1), 2, 2), 2, 1)
      d[1:2, 1:2] ~ dDynOcc_sss(0.5, 0.8, 0.1, 0.5, c(1, 1), c(2, 2))
      n[1:2] ~ dNmixture_BNB_s(4, 0.5, 0.25, -1, -1, 2)  b[1:2] ~ dNmixture_BBP_s(4, 0.25, 2, 0, 50, 2)
      a ~ dnorm(0, 1)  centre <- 2 * a  y ~ dnorm(centre, 1)  v[1:2] ~ dmnorm(c(a, 0), diag(2))
      x <- c(g, g^2, k, m, e, prod(o), s[3], h[2], d[2, 1], prod(n), b[1],
             replicate.post(y), replicate.prior(y), post.p.value(y), replicate.postM(v)[1]))",
                        "y <- 5",
                        {"x"}};
  const std::vector<double> exact{2,    4 + 8 / 3.0, 6, 1, 2 - 1 / std::expm1(1),     0.06, 0.32, 1.3, 0.225,
                                  1.75, 1,           4, 0, pnorm(1 / std::sqrt(1.8)), 2};
  EXPECT_THAT(model.explain(), testing::Not(testing::HasSubstr("slice")));
  const Summary summary = model.run({.ess = 40'000, .chains = 256}, open_named(device_names().front()).device);
  ASSERT_EQ(summary.parameters.size(), exact.size());
  for (std::size_t i = 0; i < exact.size(); ++i)
    EXPECT_NEAR(summary.parameters[i].mean, exact[i], largest_z(exact.size()) * summary.parameters[i].mcse) << i;
}

}  // namespace
}  // namespace manychain::test::dialects
