// The table of test models. The densities here share no code with the sampler.
#include <algorithm>
#include <cmath>

#include "tests/support/densities.hpp"
#include "tests/support/models.hpp"

namespace manychain::test {
namespace {

using namespace oracle;
using std::abs;
using std::exp;
using std::log;
using std::pow;
using std::sqrt;
using P = GridPoint;
constexpr bool kWhole = true;

// clang-format off
std::vector<Case> normal_cases() {
  const std::string update = "conjugate normal";
  return {
    {update, "x ~ dnorm(1, 0.5)  for (i in 1:2) { y[i] ~ dnorm(x, 2) }  w ~ dlnorm(x, 3)", "y <- c(0.2, 1.1); w <- 4",
     {{"x", -5, 6}},
     [](P p) { return dnorm(p[0], 1, .5) * dnorm(.2, p[0], 2) * dnorm(1.1, p[0], 2) * dnorm(log(4), p[0], 3); }},
    {update, "a ~ dnorm(0, 1)  b ~ dnorm(0, 2)  for (i in 1:2) { y[i] ~ dnorm(3 - (a + b * u[i]) / 2 + a, 4) }",
     "y <- c(2, 4); u <- c(-1, 3)", {{"a", -7, 7}, {"b", -5, 5}},
     [](P p) { return dnorm(p[0], 0, 1) * dnorm(p[1], 0, 2) * dnorm(2, 3 + (p[0] + p[1]) / 2, 4) *
                      dnorm(4, 3 + (p[0] - 3 * p[1]) / 2, 4); }},
    {update, "for (j in 1:2) { b[j] ~ dnorm(0, 1) }  for (i in 1:2) { y[i] ~ dnorm(inprod(u[i, ], b), 1) }"
             "w ~ dnorm(sum(b) + mean(b), 1)",
     "y <- c(1, -2); w <- 1; u <- structure(c(1, 0.5, -1, 2), .Dim = c(2, 2))", {{"b[1]", -6, 6}, {"b[2]", -6, 6}},
     [](P p) { return dnorm(p[0], 0, 1) * dnorm(p[1], 0, 1) * dnorm(1, p[0] - p[1], 1) *
                      dnorm(-2, .5 * p[0] + 2 * p[1], 1) * dnorm(1, 1.5 * (p[0] + p[1]), 1); }},
    {update, "for (t in 1:3) { e[t] ~ dnorm(0, 1)  y[t] ~ dnorm(m[t + 1], 1)  m[t + 1] <- 0.5 * m[t] + e[t] }"
             "m[1] <- 2", "y <- c(2, NA, -1)", {{"e[1]", -6, 6}, {"e[2]", -6, 6}, {"e[3]", -6, 6}},
     [](P p) { return dnorm(p[0], 0, 1) * dnorm(p[1], 0, 1) * dnorm(p[2], 0, 1) * dnorm(2, 1 + p[0], 1) *
                      dnorm(-1, .25 + p[0] / 4 + p[1] / 2 + p[2], 1); },
     {{"m[3]", [](P p) { return .5 + p[0] / 2 + p[1]; }}}},
  };
}

std::vector<Case> gamma_and_beta_cases() {
  return {
    {"conjugate gamma",
     "x ~ dgamma(2, 1)  a ~ dnorm(1, 2 * x)  b ~ dlnorm(0, x / 3)  d ~ dpois(x + x)  e ~ dexp(x)  f ~ dgamma(3, 2 * x)"
     "g ~ dweib(2, x)  h ~ ddexp(1, x)", "a <- 2; b <- 3; d <- 4; e <- 0.5; f <- 0.7; g <- 1.5; h <- -0.5",
     {{"x", 0, 8}},
     [](P p) { const double x = p[0];
               return dgamma(x, 2, 1) * dnorm(2, 1, 2 * x) * dnorm(log(3), 0, x / 3) * dpois(4, 2 * x) *
                      dgamma(.5, 1, x) * dgamma(.7, 3, 2 * x) * x * exp(-2.25 * x) * x * exp(-1.5 * x); }},
    {"conjugate gamma", "x ~ dexp(2)  w ~ dchisqr(3)  y ~ dpois(x * w)", "y <- 3", {{"x", 0, 12}, {"w", 0, 36}},
     [](P p) { return dgamma(p[0], 1, 2) * dgamma(p[1], 1.5, .5) * dpois(3, p[0] * p[1]); }},
    {"conjugate gamma", "m[1] ~ dgamma(2, 1)  for (t in 2:3) { m[t] <- 1.5 * m[t - 1]  y[t] ~ dpois(m[t]) }",
     "y <- c(NA, 1, 5)", {{"m[1]", 0, 12}},
     [](P p) { return dgamma(p[0], 2, 1) * dpois(1, 1.5 * p[0]) * dpois(5, 2.25 * p[0]); }},
    {"conjugate beta", "x ~ dbeta(0.5, 2)  a ~ dbern(x)  b ~ dbin(x, 6)  d ~ dnegbin(x, 2.5)", "a <- 0; b <- 2; d <- 3",
     {{"x", 0, 1}}, [](P p) { return odds(p[0], -.5 + 2 + 2.5, 1 + 1 + 4 + 3); }},
  };
}

std::vector<Case> cut_cases() {
  const std::string normal = "conjugate normal conditional, or a slice";
  return {
    {normal, "x ~ dnorm(0, 1) T(0.5, 2)  y ~ dnorm(2 * x, 1)", "y <- 1", {{"x", .5, 2}},
     [](P p) { return dnorm(p[0], 0, 1) * dnorm(1, 2 * p[0], 1); }},
    {normal, "x ~ dexp(2)  y ~ dnorm(1 - x, 4)", "y <- 0.2", {{"x", 0, 5}},
     [](P p) { return dgamma(p[0], 1, 2) * dnorm(.2, 1 - p[0], 4); }},
    {normal, "x ~ dunif(-1, 3)  z ~ dbern(0.5)  y ~ dnorm(z * x, 1)", "y <- 1", {{"x", -1, 3}, {"z", 0, 1, kWhole}},
     [](P p) { return dnorm(1, p[0] * p[1], 1); }},
    {"conjugate gamma conditional, or", "x ~ dunif(1, 5)  y ~ dpois(2 * x)", "y <- 4", {{"x", 1, 5}},
     [](P p) { return dpois(4, 2 * p[0]); }},
    {"conjugate beta conditional, or", "x ~ dbeta(2, 2) T(0.5, )  y ~ dbin(x, 5)", "y <- 3", {{"x", .5, 1}},
     [](P p) { return odds(p[0], 4, 3); }},
    // Where no child picks it, it is free to leave (0, 1).
    {"conjugate beta conditional, or", "x ~ dunif(0, 2)  z ~ dbern(0.5)  y ~ dbern(ifelse(z, x, 0.5))", "y <- 1",
     {{"", 0, 1}, {"", 0, 1, kWhole}, {"z", 0, 1, kWhole}}, [](P p) { return p[2] == 0 ? .5 : (1 - p[1]) * p[0]; },
     {{"x", [](P p) { return p[0] + p[1]; }}}},
    {"did not count", "n ~ dnegbin(0.3, 4)  y ~ dbin(0.4, n)", "y <- 3", {{"n", 3, 90, kWhole}},
     [](P p) { return (p[0] + 1) * (p[0] + 2) * (p[0] + 3) * pow(.7, p[0]) * dbin(3, .4, p[0]); }},
    {"did not count", "q ~ dbeta(2, 2)  n ~ dpois(7)  y ~ dbin(q, n)", "y <- 3", {{"q", 0, 1}, {"n", 3, 40, kWhole}},
     [](P p) { return odds(p[0], 1, 1) * dpois(p[1], 7) * dbin(3, p[0], p[1]); }},
    {"observed interval", "t ~ dnorm(0, 1) T(-1, )  y ~ dinterval(t, c(0.5, 2))", "y <- 0", {{"t", -1, .5}},
     [](P p) { return dnorm(p[0], 0, 1); }},
  };
}

std::vector<Case> selection_cases() {
  const auto pick = [](P p, int index) { return p[static_cast<int>(p[index]) - 1]; };
  return {
    {"conjugate normal", "for (k in 1:2) { m[k] ~ dnorm(k, 1)  z[k] ~ dcat(c(1, 2))  y[k] ~ dnorm(2 * m[z[k]], 0.5) }",
     "y <- c(0, 5)", {{"m[1]", -6, 8}, {"m[2]", -5, 9}, {"z[1]", 1, 2, kWhole}, {"z[2]", 1, 2, kWhole}},
     [=](P p) { return dnorm(p[0], 1, 1) * dnorm(p[1], 2, 1) * p[2] * p[3] * dnorm(0, 2 * pick(p, 2), .5) *
                       dnorm(5, 2 * pick(p, 3), .5); }},
    {"conjugate gamma", "for (k in 1:2) { r[k] ~ dgamma(3, k) }  z ~ dcat(c(1, 1))  y ~ dpois(2 * r[z])", "y <- 3",
     {{"r[1]", 0, 25}, {"r[2]", 0, 14}, {"z", 1, 2, kWhole}},
     [=](P p) { return dgamma(p[0], 3, 1) * dgamma(p[1], 3, 2) * dpois(3, 2 * pick(p, 2)); }},
    {"conjugate beta", "x ~ dbeta(2, 2)  z ~ dbern(0.4)  y ~ dbin(ifelse(z, x, 0.5), 5)", "y <- 4",
     {{"x", 0, 1}, {"z", 0, 1, kWhole}},
     [](P p) { return odds(p[0], 1, 1) * (p[1] == 1 ? .4 * dbin(4, p[0], 5) : .6 * dbin(4, .5, 5)); }},
    {"conjugate beta", "for (k in 1:2) { P[k, 1:2] ~ ddirch(c(k + 1, 2)) }  z ~ dcat(c(1, 2))  y ~ dcat(P[z, ])  w ~ dcat(P[z, ])",
     "y <- 1", {{"P[1,1]", 0, 1}, {"P[2,1]", 0, 1}, {"z", 1, 2, kWhole}, {"w", 1, 2, kWhole}},
     [=](P p) { return odds(p[0], 1, 1) * odds(p[1], 2, 1) * p[2] * odds(pick(p, 2), 3 - p[3], p[3] - 1); }},
    // The same gamma node is picked once, twice or not at all.
    {"slice", "r[1] ~ dgamma(3, 1)  r[2] <- 2  z ~ dbern(0.5)  w ~ dbern(0.3)  y ~ dpois(r[z + 1] + r[w + 1])",
     "y <- 7", {{"r[1]", 0, 25}, {"z", 0, 1, kWhole}, {"w", 0, 1, kWhole}},
     [](P p) { return dgamma(p[0], 3, 1) * dbin(p[2], .3, 1) * dpois(7, p[0] * (2 - p[1] - p[2]) + 2 * (p[1] + p[2])); }},
  };
}

std::vector<Case> discrete_cases() {
  return {
    {"enumeration", "z ~ dcat(c(1, 0, 2))  w ~ dbern(0.3)  y ~ dnorm(m[z, w + 1], 1)",
     "y <- 3; m <- structure(1:6, .Dim = c(3, 2))", {{"z", 1, 3, kWhole}, {"w", 0, 1, kWhole}},
     [](P p) { return (p[0] == 2 ? 0 : (p[0] + 1) / 2) * dbin(p[1], .3, 1) * dnorm(3, p[0] + 3 * p[1], 1); }},
    {"enumeration", "n ~ dpois(4) T(2, 9)  y ~ dbin(0.5, n)", "y <- 3", {{"n", 2, 9, kWhole}},
     [](P p) { return dpois(p[0], 4) * dbin(3, .5, p[0]); }},
    {"did not count", "n ~ dpois(6)  k ~ dbin(0.6, n)  y ~ dbin(0.5, k)", "y <- 3",
     {{"n", 0, 40, kWhole}, {"k", 0, 40, kWhole}},
     [](P p) { return dpois(p[0], 6) * dbin(p[1], .6, p[0]) * dbin(3, .5, p[1]); }},
    // An index past the end has no density.
    {"on whole numbers", "n ~ dnegbin(0.5, 2)  y ~ dnorm(m[n], 1)", "y <- 2; m <- c(1, 2, 4)", {{"n", 1, 3, kWhole}},
     [](P p) { return (p[0] + 1) * pow(.5, p[0]) * dnorm(2, pow(2, p[0] - 1), 1); }},
  };
}

std::vector<Case> support_cases(const std::string& update) {
  return {
    {update, "x ~ dt(0, 1, 4)  y ~ dlogis(x, 2)", "y <- 1.5", {{"x", -15, 15}},
     [](P p) { return pow(1 + p[0] * p[0] / 4, -2.5) * odds(ilogit(2 * (1.5 - p[0])), 1, 1); }},
    {update, "x ~ dlnorm(0, 2)  y ~ dgamma(x, 1)", "y <- 2", {{"x", 0, 20}},
     [](P p) { return dnorm(log(p[0]), 0, 2) / p[0] * dgamma(2, p[0], 1); }},
    {update, "x ~ dbeta(2, 3)  y ~ dnorm(logit(x), 1)", "y <- 1", {{"x", 0, 1}},
     [](P p) { return odds(p[0], 1, 2) * dnorm(1, log(p[0] / (1 - p[0])), 1); }},
    {update, "x ~ dunif(-1, 3)  y ~ dpois(exp(x))", "y <- 1", {{"x", -1, 3}}, [](P p) { return dpois(1, exp(p[0])); }},
    {update, "x ~ dpar(3, 2)  y ~ dexp(x)", "y <- 0.5", {{"x", 2, 60}},
     [](P p) { return pow(p[0], -4) * dgamma(.5, 1, p[0]); }},
    {update, "x ~ dnorm(0, 1) T(, 0.5)  y ~ dbern(phi(x))", "y <- 1", {{"x", -7, .5}},
     [](P p) { return dnorm(p[0], 0, 1) * pnorm(p[0]); }},
    {update, "x ~ dgamma(2, 1) T(1, 3)  y ~ dpois(x + 1)", "y <- 0", {{"x", 1, 3}},
     [](P p) { return dgamma(p[0], 2, 2); }},
    {update, "n ~ dpois(3)  y ~ dnorm(n, 0.5)", "y <- 1", {{"n", 0, 30, kWhole}},
     [](P p) { return dpois(p[0], 3) * dnorm(1, p[0], .5); }},
  };
}

std::vector<Case> bound_cases() {
  return {
    {"not conjugate", "x ~ dnorm(0, 1)  y ~ dnorm(x, 2) T(0, 3)", "y <- 0.4", {{"x", -6, 6}},
     [](P p) { return dnorm(p[0], 0, 1) * dnorm(.4, p[0], 2) / (pnorm(p[0] * sqrt(2)) - pnorm((p[0] - 3) * sqrt(2))); }},
    {"slice", "b ~ dgamma(4, 2)  x ~ dunif(0, b)  y ~ dnorm(x, 1)", "y <- 2", {{"b", 0, 14}, {"", 0, 1}},
     [](P p) { return dgamma(p[0], 4, 2) * dnorm(2, p[0] * p[1], 1); }, {{"x", [](P p) { return p[0] * p[1]; }}}},
    {"misses its bounds", "b ~ dnorm(0, 1)  x ~ dnorm(0, 1) T(b, )  y ~ dnorm(x, 1)", "y <- 1", {{"b", -6, 5}, {"", 0, 10}},
     [](P p) { const double x = p[0] + p[1]; return dnorm(p[0], 0, 1) * dnorm(x, 0, 1) / pnorm(-p[0]) * dnorm(1, x, 1); },
     {{"x", [](P p) { return p[0] + p[1]; }}}},
    {"slice", "x ~ dgamma(2, 1)  y ~ dunif(0, x)", "y <- 1.5", {{"x", 1.5, 30}}, [](P p) { return exp(-p[0]); }},
    // A parameter outside its range gives zero density.
    {"slice", "x ~ dnorm(0.5, 1)  y ~ dbern(x)", "y <- 1", {{"x", 0, 1}}, [](P p) { return dnorm(p[0], .5, 1) * p[0]; }},
  };
}

std::vector<Case> block_cases() {
  return {
    {"block Metropolis, 2 nodes", "a ~ dnorm(0, 1)  b ~ dnorm(0, 1)"
     "for (i in 1:2) { logit(q[i]) <- a + b * u[i]  y[i] ~ dbin(q[i], 10) }", "y <- c(3, 8); u <- c(1, 2)",
     {{"a", -6, 6}, {"b", -6, 6}},
     [](P p) { return dnorm(p[0], 0, 1) * dnorm(p[1], 0, 1) * odds(ilogit(p[0] + p[1]), 3, 7) *
                      odds(ilogit(p[0] + 2 * p[1]), 8, 2); }},
    {"block Metropolis, 2 nodes", "a ~ dlnorm(0, 4)  b ~ dunif(1, 3)  y ~ dgamma(a, b + 1)", "y <- 1.2",
     {{"a", 0, 12}, {"b", 1, 3}}, [](P p) { return dnorm(log(p[0]), 0, 4) / p[0] * dgamma(1.2, p[0], p[1] + 1); }},
    {"block Metropolis, 2 nodes", "r ~ dunif(0, 1)  m[1] ~ ddexp(0, 1)  for (t in 2:4) { m[t] <- r * m[t - 1] + 1 }"
     "y ~ dnorm(m[4], 2)", "y <- 2.5", {{"r", 0, 1}, {"m[1]", -14, 14}},
     [](P p) { return exp(-abs(p[1])) * dnorm(2.5, ((p[1] * p[0] + 1) * p[0] + 1) * p[0] + 1, 2); }},
  };
}

std::vector<Case> hmc_cases() {
  return {
    // A funnel. The grid is over the standardised effects.
    {"recentres:", "s ~ dunif(0, 2)  for (i in 1:2) { u[i] ~ dnorm(1, 1 / s^2)  y[i] ~ dlogis(u[i], i) }", "y <- c(2, 0.5)",
     {{"s", 0, 2}, {"", -6, 6}, {"", -6, 6}},
     [](P p) { return dnorm(p[1], 0, 1) * dnorm(p[2], 0, 1) * odds(ilogit(1 - p[0] * p[1]), 1, 1) * odds(ilogit(1 + 2 * p[0] * p[2]), 1, 1); },
     {{"u[1]", [](P p) { return 1 + p[0] * p[1]; }}}},
    {"integrated out, as a Gaussian field", "s ~ dunif(0, 2)  for (i in 1:2) { u[i] ~ dnorm(1, 1 / s^2)  y[i] ~ dnorm(u[i], i) }", "y <- c(2, 0.5)",
     {{"s", 0, 2}, {"", -6, 6}, {"", -6, 6}},
     [](P p) { return dnorm(p[1], 0, 1) * dnorm(p[2], 0, 1) * dnorm(2, 1 + p[0] * p[1], 1) * dnorm(.5, 1 + p[0] * p[2], 2); },
     {{"u[1]", [](P p) { return 1 + p[0] * p[1]; }}}},
    {"sums out:", "m ~ dnorm(2, 1)  q ~ dbeta(3, 3)  for (i in 1:2) { z[i] ~ dbern(q)  y[i] ~ dnorm(m * z[i], 1) }",
     "y <- c(0.3, 2.5)", {{"m", -4, 8}, {"q", 0, 1}, {"z[1]", 0, 1, kWhole}, {"z[2]", 0, 1, kWhole}},
     [](P p) { return dnorm(p[0], 2, 1) * odds(p[1], 2 + p[2] + p[3], 4 - p[2] - p[3]) * dnorm(.3, p[0] * p[2], 1) *
                      dnorm(2.5, p[0] * p[3], 1); }},
    {"sums out:", "m ~ dnorm(0, 1)  t ~ dnorm(m, 1) T(-2, )  y ~ dinterval(t, c(0.5, 2))", "y <- 1",
     {{"m", -5, 6}, {"t", .5, 2}}, [](P p) { return dnorm(p[0], 0, 1) * dnorm(p[1], p[0], 1) / pnorm(p[0] + 2); }},
    {"sums out:", "r ~ dgamma(9, 3)  t ~ dexp(r)  y ~ dinterval(t, 0.5)", "y <- 1", {{"r", 0, 12}, {"t", .5, 16}},
     [](P p) { return dgamma(p[0], 9, 3) * dgamma(p[1], 1, p[0]); }},
    {"through their sparse Cholesky factor",
     "s ~ dunif(0.3, 2)  u[1] ~ dnorm(0, 1 / s^2)  u[2] ~ dnorm(u[1], 4 / s^2)  y ~ dpois(exp(u[2]))"
     "  k ~ dbin(ilogit(u[1] - s), 5)",
     "y <- 3; k <- 1", {{"s", .3, 2}, {"u[1]", -3.5, 4}, {"u[2]", -3.5, 3.5}},
     [](P p) { return dnorm(p[1], 0, 1 / (p[0] * p[0])) * dnorm(p[2], p[1], 4 / (p[0] * p[0])) *
                      std::exp(3 * p[2] - std::exp(p[2])) * odds(ilogit(p[1] - p[0]), 1, 4); }},
    {"over the number that were ever seen", "q ~ dbeta(3, 3)  n ~ dpois(4)  for (j in 1:2) { y[j] ~ dbin(q, n) }",
     "y <- c(2, 1)", {{"q", 0, 1}, {"n", 2, 30, kWhole}},
     [](P p) { return odds(p[0], 5, 2 * p[1] - 1) * std::pow(4, p[1]) * p[1] * p[1] * (p[1] - 1) / std::tgamma(p[1] + 1); }},
    // The bounds of x depend on z, which therefore keeps its own update.
    {"moves:", "z ~ dbern(0.5)  x ~ dunif(0, 1 + z)  y ~ dlogis(x, 1)", "y <- 1", {{"z", 0, 1, kWhole}, {"", 0, 1}},
     [](P p) { return odds(ilogit(1 - p[1] * (1 + p[0])), 1, 1); }, {{"x", [](P p) { return p[1] * (1 + p[0]); }}}},
    {"moves:", "b ~ dgamma(16, 8)  x ~ dunif(0, b)  y ~ dnorm(x, 1)", "y <- 2", {{"b", 0, 7}, {"", 0, 1}},
     [](P p) { return dgamma(p[0], 16, 8) * dnorm(2, p[0] * p[1], 1); }, {{"x", [](P p) { return p[0] * p[1]; }}}},
  };
}

std::vector<Case> unobserved_cases() {
  return {
    {"forward draw", "x ~ dnorm(0, 1)  for (i in 1:2) { y[i] ~ dnorm(x, 1) }", "y <- c(2, NA)",
     {{"x", -5, 7}, {"y[2]", -8, 10}}, [](P p) { return dnorm(p[0], 0, 1) * dnorm(2, p[0], 1) * dnorm(p[1], p[0], 1); }},
    {"forward draw", "x ~ dbeta(2, 3)  k ~ dbin(x, 4)  n ~ dpois(k + 1)", "",
     {{"x", 0, 1}, {"k", 0, 4, kWhole}, {"n", 0, 24, kWhole}},
     [](P p) { return odds(p[0], 1, 2) * dbin(p[1], p[0], 4) * dpois(p[2], p[1] + 1); }},
    {"forward draw", "x ~ dnorm(1, 1) T(2, )  k ~ dinterval(x, c(2.5, 3))", "", {{"x", 2, 8}}, [](P p) { return dnorm(p[0], 1, 1); },
     {{"k", [](P p) { return (p[0] > 2.5 ? 1. : 0.) + (p[0] > 3 ? 1. : 0.); }}}},
    {"conjugate normal", "for (i in 1:2) { u[i] ~ dnorm(0, 1)  y[i] ~ dnorm(2 * u[i], 1) }", "u <- c(1, NA); y <- c(2, 3)",
     {{"u[2]", -4, 6}}, [](P p) { return dnorm(p[0], 0, 1) * dnorm(3, 2 * p[0], 1); }},
    {"dinterval", "r ~ dgamma(4, 2)  for (i in 1:2) { t[i] ~ dexp(r)  y[i] ~ dinterval(t[i], c(1, 2)) }",
     "t <- c(0.5, NA); y <- c(0, 1)", {{"r", 0, 10}, {"t[2]", 1, 2}},
     [](P p) { return dgamma(p[0], 4, 2) * dgamma(.5, 1, p[0]) * dgamma(p[1], 1, p[0]); }},
    {"dinterval", "t ~ dweib(2, 0.5)  y ~ dinterval(t, 3)", "y <- 1", {{"t", 3, 9}},
     [](P p) { return p[0] * exp(-p[0] * p[0] / 2); }},
  };
}

/// Array functions of unknowns, and relations whose operands are known in too many patterns for a form each.
std::vector<Case> formula_cases() {
  return {
    {"forward draw", "for (i in 1:2) { x[i] ~ dunif(0, i) }  v <- c(x, 0.5)  s <- sort(v)  r <- rank(v)"
     "f <- sd(x) + prod(v) - min(v) + 2 * max(x, 1)", "", {{"x[1]", 0, 1}, {"x[2]", 0, 2}}, [](P) { return 1.; },
     {{"s[2]", [](P p) { return std::clamp(.5, std::min(p[0], p[1]), std::max(p[0], p[1])); }},
      {"r[3]", [](P p) { return 1. + (p[0] < .5) + (p[1] < .5); }},
      {"f", [](P p) { return abs(p[0] - p[1]) / sqrt(2) + p[0] * p[1] / 2 - std::min({p[0], p[1], .5}) +
                             2 * std::max(p[1], 1.); }}}},
    {"conjugate normal", "x ~ dnorm(0, 1)  for (i in 1:16) {"
     "for (j in 1:4) { b[i, j] <- ifelse(trunc(i / 2^(j - 1)) == 2 * trunc(i / 2^j), 1, x) }"
     "y[i] ~ dnorm(b[i, 1] + 2 * b[i, 2] - b[i, 3] + b[i, 4] / 2, 0.05) }", "y <- 1:16", {{"x", -5, 8}},
     [](P p) { double density = dnorm(p[0], 0, 1);
               for (int i = 1; i <= 16; ++i) {
                 const auto b = [&](int bit) { return (i & bit) == 0 ? 1 : p[0]; };
                 density *= dnorm(i, b(1) + 2 * b(2) - b(4) + b(8) / 2, .05);
               }
               return density; }},
    {"enumeration", "x ~ dbeta(2, 1)  q[1, 1:2] <- c(x, 1)  q[2, 1:2] <- c(3, x)  z ~ dcat(q[1, ])  y ~ dcat(q[z, ])",
     "y <- 2", {{"x", 0, 1}, {"z", 1, 2, kWhole}},
     [](P p) { const double x = p[0]; return x / (x + 1) * (p[1] == 1 ? x / (x + 1) : x / (3 + x)); }},
    {"slice", "x ~ dnorm(0, 1)  for (i in 1:2) { for (j in 1:2) { probit(q[i, j]) <- j - i * x }"
     "y[i] ~ dcat(c(q[i, 1], q[i, 2] - q[i, 1], 1 - q[i, 2])) }", "y <- c(2, 3)", {{"x", -3, 6}},
     [](P p) { return dnorm(p[0], 0, 1) * (pnorm(2 - p[0]) - pnorm(1 - p[0])) * pnorm(2 * p[0] - 2); }},
    {"slice", "x ~ dnorm(0, 1)  cloglog(q) <- x  y ~ dbin(q, 5)  w ~ dnegbin(ilogit(-x), 2)  v ~ dbeta(exp(x), 2)",
     "y <- 2; w <- 1; v <- 0.3", {{"x", -7, 3}},
     [](P p) { const double a = exp(p[0]);
               return dnorm(p[0], 0, 1) * odds(1 - exp(-a), 2, 3) * odds(ilogit(-p[0]), 2, 1) * a * (a + 1) * pow(.3, a); }},
  };
}

std::vector<Case> stuck_cases() {
  return {
    {"flips and swaps", "a ~ dnorm(0, 1)  for (k in 1:2) { z[k] ~ dbern(0.5)  b[k] ~ dnorm(0, 1e-6) }"
     "y ~ dnorm(a + z[1] * b[1] + 2 * z[2] * b[2], 1)", "y <- 5", {{"z[1]", 0, 1, kWhole}, {"z[2]", 0, 1, kWhole}},
     [](P p) { const double precision = 1 / (2 + 1e6 * (p[0] + 4 * p[1]));
               return sqrt(precision) * exp(-12.5 * precision); }},
    {"along a ridge", "q ~ dunif(0.3, 0.7)  r ~ dbeta(1, 2)  n ~ dbin(r, 1000)  y ~ dbin(q, n)", "y <- 60",
     {{"q", .3, .7}, {"r", 0, .5}}, [](P p) { return (1 - p[1]) * odds(p[0] * p[1], 60, 940); }},
    {"tied nodes", "a ~ dbern(0.2)  b ~ dbern(0.3)  g ~ dbern(max(a, b))  y ~ dbern(0.2 + 0.6 * g)", "y <- 1",
     {{"a", 0, 1, kWhole}, {"b", 0, 1, kWhole}},
     [](P p) { return dbin(p[0], .2, 1) * dbin(p[1], .3, 1) * (p[0] + p[1] > 0 ? .8 : .2); }},
  };
}

std::vector<Case> flat_cases() {
  return {
    {"conjugate normal", "a ~ dflat()  b ~ dflat()  for (i in 1:3) { y[i] ~ dnorm(a + b * u[i], 2) }",
     "y <- c(1, 0, 3); u <- c(-1, 0, 2)", {{"a", -3, 5}, {"b", -2, 3.5}},
     [](P p) { return dnorm(1, p[0] - p[1], 2) * dnorm(0, p[0], 2) * dnorm(3, p[0] + 2 * p[1], 2); }},
    {"conjugate gamma", "x ~ dhalfflat()  y ~ dpois(2 * x)", "y <- 3", {{"x", 0, 16}},
     [](P p) { return dpois(3, 2 * p[0]); }},
    {"misses its bounds", "x ~ dhalfflat()  y ~ dnorm(x, 1)", "y <- 0.5", {{"x", 0, 8}},
     [](P p) { return dnorm(.5, p[0], 1); }},
    {"slice sampling", "x ~ dflat() T(, 1)  y ~ dbin(ilogit(x), 5)", "y <- 4", {{"x", -9, 1}},
     [](P p) { return dbin(4, ilogit(p[0]), 5); }},
    // One unknown bound has no divisor, and two have that of a uniform.
    {"misses its bounds", "a ~ dnorm(0, 1)  x ~ dflat() T(a, )  y ~ dnorm(x, 1)", "y <- 1", {{"a", -7, 5}},
     [](P p) { return dnorm(p[0], 0, 1) * std::erfc((p[0] - 1) / sqrt(2)); }},
    {"slice sampling", "a ~ dunif(1, 4)  x ~ dhalfflat() T(-1, a)  y ~ dpois(x)", "y <- 0", {{"a", 1, 4}},
     [](P p) { return (1 - exp(-p[0])) / p[0]; }},
  };
}
// clang-format on

}  // namespace

const std::vector<TestModel>& test_models() {
  static const std::vector<TestModel> models{
      {"normal", normal_cases()},
      {"gamma_and_beta", gamma_and_beta_cases()},
      {"cuts", cut_cases()},
      {"selection", selection_cases()},
      {"discrete", discrete_cases()},
      {"slice", support_cases("slice sampling")},
      {"metropolis", support_cases("random-walk Metropolis"), Sampler::kMetropolis},
      {"bounds", bound_cases()},
      {"blocks", block_cases()},
      {"unobserved", unobserved_cases()},
      {"formulas", formula_cases()},
      {"stuck", stuck_cases()},
      {"flat", flat_cases()},
      {"hamiltonian", hmc_cases(), Sampler::kHamiltonian},
      {"random_scan", {normal_cases()[3], selection_cases()[1], block_cases()[0]}, Sampler::kAuto, Scan::kRandom},
      {"forced_slice",
       {[] {
         Case recursion = normal_cases()[3];
         recursion.update = "--sampler asks for it";
         return recursion;
       }()},
       Sampler::kSlice},
  };
  return models;
}

}  // namespace manychain::test
