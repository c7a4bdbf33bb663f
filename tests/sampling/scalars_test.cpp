// The rarer scalar distributions and the functions of distributions, with unknown arguments.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/sampling/expectations.hpp"

namespace manychain::test::scalars {
namespace {

using std::exp;
using std::pow;
using std::sqrt;
using P = GridPoint;
constexpr bool kWhole = true;

using oracle::choose;
using oracle::pnorm;

// The shapes in the models are such that these closed forms serve.
double standard_normal(double z) { return exp(-z * z / 2) / sqrt(2 * std::numbers::pi); }
double cauchy(double x) { return 0.5 + std::atan(x) / std::numbers::pi; }
double gamma2_above(double x) { return (1 + x) * exp(-x); }
double noncentral_t2(double t, double shift) {
  const double r = t / sqrt(2 + t * t);
  return pnorm(-shift) + r * exp(-shift * shift / (2 + t * t)) * pnorm(shift * r);
}
double noncentral_chi1(double x, double shift) { return pnorm(sqrt(x) - sqrt(shift)) - pnorm(-sqrt(x) - sqrt(shift)); }

/// Of 4 marked and 3 others, with 3 taken.
double urn(double x, double odds) {
  const auto weight = [&](double k) { return choose(4, k) * choose(3, 3 - k) * pow(odds, k); };
  return weight(x) / (weight(0) + weight(1) + weight(2) + weight(3));
}

template <class Cdf>
double density_at(double x, const Cdf& cdf) {
  return (cdf(x + 1e-5) - cdf(x - 1e-5)) / 2e-5;
}

// clang-format off
std::vector<Case> distribution_cases() {
  return {
    {"", "m ~ dunif(-1, 3)  y ~ dnt(m, 4, 2) T(0, )", "y <- 1.2", {{"m", -1, 3}},
     [](P p) { return density_at(2.4, [&](double t) { return noncentral_t2(t, 2 * p[0]); }) / pnorm(2 * p[0]); }},
    {"", "d ~ dunif(0, 9)  y ~ dnchisqr(1, d) T(, 6)", "y <- 3", {{"d", 0, 9}},
     [](P p) { const auto cdf = [&](double x) { return noncentral_chi1(x, p[0]); }; return density_at(3, cdf) / cdf(6); }},
    {"", "m ~ dunif(1, 9)  y ~ df(2, m) T(1, )", "y <- 7", {{"m", 1, 9}},
     [](P p) { return pow(1 + 14 / p[0], -p[0] / 2 - 1) / pow(1 + 2 / p[0], -p[0] / 2); }},
    {"", "b ~ dunif(0.5, 3)  y ~ dgen.gamma(2, 1, b) T(1.5, )", "y <- 2", {{"b", .5, 3}},
     [](P p) { return p[0] * pow(4, p[0]) * exp(-pow(2, p[0])) / gamma2_above(pow(1.5, p[0])); }},
    {"", "o ~ dunif(0, 5)  y ~ dhyper(4, 3, 3, o) T(1, 2)  k ~ dhyper(4, 3, 3, o)", "y <- 2", {{"o", 0, 5}, {"k", 0, 3, kWhole}},
     [](P p) { return urn(2, p[0]) / (urn(1, p[0]) + urn(2, p[0])) * urn(p[1], p[0]); }},
    {"", "x ~ dnorm(0, 1)  y ~ dround(x, 0)  r <- dround(x, 1)", "y <- 1", {{"x", .5, 1.5}},
     [](P p) { return standard_normal(p[0]); }, {{"r", [](P p) { return std::round(10 * p[0]) / 10; }}}},
  };
}

std::vector<Case> truncation_cases() {
  return {
    {"", "m ~ dunif(0, 6)  y ~ dpois(m) T(1, )  w ~ dpois(m) T(1.5, 3)", "y <- 1; w <- 3", {{"m", 0, 6}},
     [](P p) { return p[0] / (exp(p[0]) - 1) * p[0] / (3 + p[0]); }},
    {"", "q ~ dunif(0, 1)  y ~ dbin(q, 4) T(, 1)  k ~ dnegbin(q, 1) T(2, 4)", "y <- 1", {{"q", 0, 1}, {"k", 2, 4, kWhole}},
     [](P p) { const double r = 1 - p[0]; return p[0] / (r + 4 * p[0]) * pow(r, p[1] - 2) / (1 + r + r * r); }},
    {"", "b ~ dunif(0, 4)  y ~ dgamma(2, 1) T(b, )  w ~ dt(b, 1, 1) T(0, 5)", "y <- 4; w <- 1", {{"b", 0, 4}},
     [](P p) { return 1 / gamma2_above(p[0]) / (1 + pow(1 - p[0], 2)) / (cauchy(5 - p[0]) - cauchy(-p[0])); }},
    {"", "a ~ dunif(0.2, 5)  y ~ dbeta(a, 1) T(, 0.5)  k ~ dcat(c(9, a, 1)) T(2, )", "y <- 0.3", {{"a", .2, 5}, {"k", 2, 3, kWhole}},
     [](P p) { return p[0] * pow(.6, p[0]) * (p[1] == 2 ? p[0] : 1) / (p[0] + 1); }},
  };
}

std::vector<Case> function_cases() {
  return {
    {"", "u ~ dunif(0, 0.9)  y ~ dbern(pt(u, 0, 1, 1))  a <- qgamma(u, 1, 2)  b <- qweib(u, 2, 1)  k <- qbin(u, 0.5, 2)"
         "d <- dpois(2, u) + logdensity.norm(1, u, 1) + logdensity.cat(1, c(u + 1, 1))  e <- pexp(u - 0.5, 1)", "y <- 1",
     {{"u", 0, .9}}, [](P p) { return cauchy(p[0]); },
     {{"a", [](P p) { return -std::log(1 - p[0]) / 2; }},
      {"b", [](P p) { return sqrt(-std::log(1 - p[0])); }},
      {"k", [](P p) { return (p[0] > .25 ? 1 : 0) + (p[0] > .75 ? 1 : 0); }},
      {"d", [](P p) { return p[0] * p[0] * exp(-p[0]) / 2 + std::log(standard_normal(1 - p[0]) * (p[0] + 1) / (p[0] + 2)); }},
      {"e", [](P p) { return std::max(0.0, 1 - exp(.5 - p[0])); }}}},
    {"", "x ~ dunif(0, 4)  o <- order(c(3, x, 1))  h <- interp.lin(x, c(1, 3), c(x, 5))", "", {{"x", 0, 4}},
     [](P) { return 1; },
     {{"o[2]", [](P p) { return p[0] < 1 ? 3 : p[0] < 3 ? 2 : 1; }},
      {"h", [](P p) { return p[0] + std::clamp((p[0] - 1) / 2, 0.0, 1.0) * (5 - p[0]); }}}},
    {"", "b ~ dunif(0, 4)  y ~ dinterval(0, c(b, 3))", "y <- 0", {{"b", 0, 3}}, [](P) { return 1; }},
  };
}
// clang-format on

TestModel model_named(const std::string& name) {
  if (name == "distributions") return {name, distribution_cases()};
  return {name, name == "truncation" ? truncation_cases() : function_cases()};
}

const std::vector<std::string> kModelNames{"distributions", "truncation", "functions"};

using ScalarsTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Scalars, ScalarsTest, testing::ValuesIn(kModelNames),
                         [](const auto& test) { return test.param; });

TEST_P(ScalarsTest, FindsTheExactPosterior) { expect_exact_posterior(model_named(GetParam()), device_names().front()); }

TEST_P(ScalarsTest, FindsTheExactPosteriorOn_cuda) { expect_exact_posterior(model_named(GetParam()), "cuda"); }

TEST_P(ScalarsTest, GivesValidGpuCode) { expect_valid_gpu_code(model_named(GetParam())); }

using ScalarsCubinTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(SlowScalars, ScalarsCubinTest, testing::ValuesIn(kModelNames),
                         [](const auto& test) { return test.param; });

// With HMC, which repeats every density, NVRTC takes minutes over the two models of distributions.
TEST_P(ScalarsCubinTest, HasNoLargeStackFrame) {
  TestModel model = model_named(GetParam());
  if (model.name != "functions") model.sampler = Sampler::kSlice;
  expect_no_large_stack_frame(model);
}

}  // namespace
}  // namespace manychain::test::scalars
