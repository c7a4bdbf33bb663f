// Which posteriors under flat priors are refused as improper, and which are not.
#include "host/compiler/propriety/propriety.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "tests/reading/refusal.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::flat {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// `split` is 1 where x + w > 0. In the first group `part` is all 1, and `none` is all 0.
const char* const kData = R"(
    x <- c(-1.2, 0.3, 0.8, -0.4, 1.5, -0.9, 0.1, 2.1, -1.7, 0.6, -0.2, 1.1)
    w <- c(0.5, -1.1, 0.2, 0.9, -0.3, -0.8, 1.4, -0.6, 0.7, -1.3, -0.5, 0.4)
    y <- c(4.1, -2.3, 9.2, 0.7, 3.6, -1.8, 8.5, 1.4, 4.4, -2.9, 9.9, 0.2)
    g <- c(1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4); h <- c(1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2)
    o <- c(1, 2, 3, 3, 2, 1, 2, 1, 3, 3, 2, 1); ranks <- c(1, 2, 2, 1, 3, 1, 2, 3, 1, 2, 1, 3)
    k <- c(3, 1, 12, 2, 5, 0, 9, 4, 2, 1, 15, 3); none <- c(0, 1, 12, 2, 0, 3, 9, 4, 0, 1, 15, 3)
    mixed <- c(1, 0, 1, 0, 0, 1, 1, 1, 0, 1, 0, 0); split <- c(0, 0, 1, 1, 1, 0, 1, 1, 0, 0, 0, 1)
    part <- c(1, 0, 1, 0, 1, 1, 0, 1, 1, 1, 0, 0); zero <- 0; one <- 1)";

/// `each` is repeated for all rows, and `flat` names nodes of one letter that are flat.
TextModel model_of(const std::string& each, const std::string& flat, const std::string& rest = "") {
  std::string text = "for (i in 1:12) { " + each + " }\n" + rest;
  for (const char name : flat) text += fmt::format("\n{} ~ dflat()", name);
  return {text, kData};
}

std::string verdict(const TextModel& model, const RunOptions& options = {}) {
  return refusal([&] {
    const api::Problem problem = model.read();
    propriety::require_finite_mass(problem.graph, plan::plan_sweep(problem.graph, problem.monitors, options), {});
  });
}

void expect_proper(const std::string& each, const std::string& flat, const std::string& rest = "") {
  EXPECT_EQ(verdict(model_of(each, flat, rest)), kAccepted) << each << rest;
}

void expect_improper(const std::string& cause, const std::string& each, const std::string& flat,
                     const std::string& rest = "") {
  EXPECT_THAT(verdict(model_of(each, flat, rest)), AllOf(HasSubstr("improper"), HasSubstr(cause))) << each << rest;
}

std::string groups(int count, const std::string& prior) {
  return fmt::format("for (j in 1:{}) {{ u[j] ~ {} }} ", count, prior);
}

TEST(Propriety, NeedsAnObservedDescendant) {
  EXPECT_THAT(verdict(model_of("y[i] ~ dnorm(a, 1)", "ab", "p ~ dnorm(b, 1)")),
              AllOf(HasSubstr("model.bug:4"), HasSubstr("`b` has a flat prior and no observed descendant")));
  expect_improper("`b`", "y[i] ~ dnorm(a, 1)", "a", "b ~ dhalfflat()");
  expect_proper("y[i] ~ dnorm(a, 1)", "a", "b ~ dflat() T(0, 5)");
}

TEST(Propriety, NeedsFullRank) {
  expect_improper("`a`, `u[1]`, `u[2]`", "y[i] ~ dnorm(a + u[g[i]], 1)", "a", groups(4, "dflat()"));
  expect_improper("`u[1]`, `u[2]`", "y[i] ~ dnorm(u[g[i]] - mean(u), 1)", "", groups(4, "dflat()"));
  expect_improper("because `b`, `c`, `d` have", "y[i] ~ dnorm(a + b * x[i] + c * w[i] + d * (x[i] - 0.3 * w[i]), 1)",
                  "abcd");
  expect_improper("`b` has a flat prior and does not change", "k[i] ~ dpois(exp(a + b * zero))", "ab");
  expect_improper("deficient rank", "y[i] ~ dnorm(a + u[g[i]], 1)", "ab", groups(4, "dt(b, 1, 3)"));
  expect_improper("deficient rank", "y[i] ~ dnorm(a - b, 1)", "", "a ~ dhalfflat()  b ~ dhalfflat()");
  expect_proper("y[i] ~ dnorm(a + b, 1)", "", "a ~ dhalfflat()  b ~ dhalfflat()");
  expect_proper("y[i] ~ dnorm(a + u[g[i]], 1)", "a", groups(3, "dflat()") + "u[4] <- -sum(u[1:3])");
  expect_proper("y[i] ~ dnorm(a + b * (2000 + i) + c * (2000 + i)^2 + d * (2000 + i)^3, 1)", "abcd");
  expect_proper("y[i] ~ dnorm(a + b * x[i] * 1e-30 + c * w[i] * 1e30, 1)", "abc");
  expect_proper("y[i] ~ dnorm(a + u[i], 1)", "a", "u[1:12] ~ drw1(t, 1:12)  t ~ dexp(1)");
  // The curve has rounded to 1 at the start nearest to the origin of c, but not at the prior's centre.
  expect_proper("y[i] ~ dnorm(a + b * ilogit(50 + i - c), 1)", "ab", "c ~ dnorm(56, 0.0025)");
}

TEST(Propriety, RulesOutSeparation) {
  for (const char* link : {"ilogit(e[i])", "phi(e[i])", "icloglog(e[i])", "exp(e[i]) / (1 + exp(e[i]))"}) {
    const auto regression = [&](const char* response, const char* covariate) {
      return fmt::format("{}[i] ~ dbern({})  e[i] <- a + b * x[i] + c * {}", response, link, covariate);
    };
    expect_improper("separation", regression("split", "w[i]"), "abc");
    expect_improper("because `c` has", regression("part", "(g[i] == 1)"), "abc");
    expect_proper(regression("mixed", "w[i]"), "abc");
    expect_proper(regression("split", "w[i]"), "ab", "c ~ dflat() T(, 0)");
    expect_proper(regression("split", "w[i]"), "ab", "c ~ dnorm(0, 1)");
  }
  expect_improper("separation", "split[i] ~ dbern(ilogit(e[i]))  e[i] ~ dnorm(a + b * x[i] + c * w[i], 1)", "abc");
  expect_improper("`a`, `b`", "none[i] ~ dpois(2 * exp(a + b * (g[i] > 1)))", "ab");
  expect_proper("k[i] ~ dpois(2 * exp(a + b * (g[i] > 1)))", "ab");
}

TEST(Propriety, FollowsMultinomialLogits) {
  for (const char* total : {"1", "sum(f[i, ])", "(f[i, 1] + f[i, 2] + f[i, 3])"}) {
    const auto logit = [&](const char* first, const char* response) {
      return fmt::format(
          "f[i, 1] <- {}  f[i, 2] <- exp(a + b * x[i])  f[i, 3] <- exp(c + d * x[i])"
          "p[i, 1:3] <- f[i, ] / {}  {}[i] ~ dcat(p[i, ])",
          first, total, response);
    };
    expect_proper(logit("1", "o"), "abcd");
    expect_improper("separation", logit("1", "ranks"), "abcd");
    expect_improper("deficient rank", logit("exp(e)", "o"), "abcde");
    expect_proper(logit("exp(e)", "o") + "k[i] ~ dpois(sum(f[i, ]))", "abcde");
  }
}

TEST(Propriety, RulesOutNodesThatNoDatumNeedSelect) {
  expect_improper("`z[1]`", "z[i] ~ dbern(0.5)  y[i] ~ dnorm(u[z[i] + 1], 1)", "", groups(2, "dflat()"));
  expect_proper("z[i] ~ dbern(0.5)  y[i] ~ dnorm(a + b * z[i], 1)", "a", "b ~ dnorm(5, 1)");
  expect_improper("`b`", "y[i] ~ dnorm(a + b * step(i - c), 1)", "ab", "c ~ dunif(2, 12.5)");
  expect_proper("y[i] ~ dnorm(a + b * step(i - c), 1)", "ab", "c ~ dunif(2, 11)");
}

TEST(Propriety, RulesOutALikelihoodThatLevelsOff) {
  const std::string normal = "y[i] ~ dnorm(a + u[g[i]], 4)";
  for (const char* prior : {"dnorm(0, exp(-2 * l))", "dt(0, pow(10, l), 4)", "dlogis(0, exp(l))"})
    expect_improper("`l`", normal, "al", groups(4, prior));
  expect_improper("minus infinity", normal, "al", groups(4, "dnorm(0, pow(s, -2))") + "log(s) <- l");
  expect_improper("`t`", normal, "a", groups(4, "dnorm(0, t)") + "t ~ dhalfflat()");
  expect_improper("`l`", "y[i] ~ dnorm(a + exp(l) * u[g[i]], 4)", "al", groups(4, "dnorm(0, 1)"));
  for (const char* prior : {"dgamma(exp(l), exp(l))", "dlnorm(1, exp(l))", "dnorm(3, exp(l)) T(0, )"})
    expect_improper("`l`", "k[i] ~ dpois(u[g[i]])", "l", groups(4, prior));
  expect_improper("`l`", "k[i] ~ dnegbin(exp(l) / (exp(l) + 5), exp(l))", "l");
  expect_improper("`f`", "y[i] ~ dt(a, 1, f)", "a", "f ~ dhalfflat()");
  expect_proper(normal, "a", groups(4, "dnorm(0, exp(-2 * l))") + "l ~ dflat() T(-3, )");
  expect_proper("y[i] ~ dnorm(a + u[g[i]], exp(l))", "al", groups(4, "dnorm(0, exp(l))"));
  expect_proper("k[i] ~ dnegbin(2 / (2 + exp(l)), 2)", "l");
}

TEST(Propriety, RulesOutTwoParametersThatGrowTogether) {
  for (const auto& [flat, rest] : {std::pair{"lm", "log(a) <- l  log(b) <- m"},
                                   {"lm", "log(a) <- l  log(b) <- -m"},
                                   {"l", "log(a) <- l  b ~ dhalfflat()"},
                                   {"", "a ~ dhalfflat()  b ~ dhalfflat()"}}) {
    expect_improper("together", "k[i] ~ dpois(u[i])  u[i] ~ dgamma(a, b)", flat, rest);
    expect_improper("together", "k[i] ~ dbin(u[i], 15)  u[i] ~ dbeta(a, b)", flat, rest);
    expect_improper("together", "k[i] ~ dbetabin(a, b, 15)", flat, rest);
    expect_proper("z[i] <- k[i] + 1  z[i] ~ dgamma(a, b)", flat, rest);
  }
  expect_improper("together", "k[i] ~ dnegbin(ilogit(a), exp(l))", "al");
}

TEST(Propriety, RulesOutAScaleOfDataThatCanBeMatched) {
  expect_improper("exactly", "u[i] ~ dnorm(0, 1)  y[i] ~ dnorm(u[i], exp(l))", "l");
  expect_improper("exactly", "y[i] ~ dnorm(a + b * (0.3 * y[i] + 0.1), exp(l))", "abl");
  expect_proper("y[i] ~ dnorm(a + b * x[i], exp(l))", "abl");
  expect_proper("y[i] ~ dnorm(u[g[i]], exp(l))", "l", groups(4, "dnorm(0, 1)"));
  expect_proper("u[i] ~ dnorm(a, exp(l))  k[i] ~ dround(u[i], 0)", "al");
}

// The tail of the standard deviation is s^-(groups - flat means).
TEST(Propriety, CountsTheGroupsOfAScale) {
  const std::string scale = "s ~ dhalfflat()";
  expect_improper("too few", "y[i] ~ dnorm(a + u[h[i]], 1)", "a", groups(2, "dnorm(0, 1 / s^2)") + scale);
  expect_improper("too few", "k[i] ~ dpois(exp(u[h[i]]))", "a", groups(2, "dnorm(a, 1 / s^2)") + scale);
  expect_improper("too few", "y[i] ~ dnorm(a + s * u[h[i]], 1)", "a", groups(2, "dnorm(0, 1)") + scale);
  expect_improper("too few", "y[i] ~ dnorm(a + u[o[i]], 1)", "a", groups(3, "dnorm(0, 1 / s)") + scale);
  expect_improper("too few", "y[i] ~ dnorm(a * b, 1)", "ab");
  expect_proper("y[i] ~ dnorm(u[h[i]], 1)", "", groups(2, "dnorm(0, 1 / s^2)") + scale);
  expect_proper("y[i] ~ dnorm(a + u[o[i]], 1)", "a", groups(3, "dnorm(0, 1 / s^2)") + scale);
  expect_proper("y[i] ~ dnorm(a + s * u[o[i]], 1)", "a", groups(3, "dnorm(0, 1)") + scale);
  expect_proper("y[i] ~ dnorm(a + u[g[i]], 1)", "a", groups(4, "dnorm(0, 1 / s)") + scale);
}

TEST(Propriety, JudgesDensitiesThatAreWrittenOut) {
  const auto of = [](const std::string& factor) { return verdict({factor + " a ~ dflat()", "zero <- 0; one <- 1"}); };
  EXPECT_EQ(of("one ~ dbern(1 / (1 + a^2))"), kAccepted);
  EXPECT_EQ(of("one ~ dbern(exp(a) / (1 + exp(a))^2)"), kAccepted);
  EXPECT_EQ(of("zero ~ dpois(1000 - 0.001 * a + 0.001 * exp(a))"), kAccepted);
  EXPECT_EQ(of("one ~ dbern(step(1000 - abs(a)))"), kAccepted);
  EXPECT_THAT(of("one ~ dbern(1 / (1 + abs(a)))"), HasSubstr("improper"));
}

// The search starts from a subset of the rows, and one row outside it may decide.
TEST(Propriety, HeedsEveryRowOfALargeRegression) {
  constexpr int kRows = 6000;
  std::mt19937 engine(1);
  std::vector<double> x(kRows);
  std::vector<int> y(kRows);
  for (int i = 0; i < kRows; ++i) {
    x[i] = static_cast<double>(engine() % 2001) - 1000.5;
    y[i] = x[i] > 0 ? 1 : 0;
  }
  const auto found = [&] {
    return verdict({"for (i in 1:length(y)) { y[i] ~ dbern(ilogit(a + b * x[i])) }  a ~ dflat()  b ~ dflat()",
                    fmt::format("x <- c({}); y <- c({})", fmt::join(x, ","), fmt::join(y, ","))});
  };
  EXPECT_THAT(found(), HasSubstr("separation"));
  x[4321] = 20;
  y[4321] = 0;
  EXPECT_EQ(found(), kAccepted);
}

TEST(FlatPriors, AreRefusedWhereTheyWouldBeDrawnFrom) {
  const TextModel model = model_of("k[i] ~ dpois(exp(a))", "a");
  for (const Method method : {Method::kImportance, Method::kRejection}) {
    RunOptions options;
    options.method = method;
    EXPECT_THAT(verdict(model, options), HasSubstr("`a` cannot be drawn from its prior `dflat`"));
  }
  api::Sources sources{text::make_source("model.bug", model.file()), {text::make_source("data.R", kData)}};
  sources.predict = Predict::kPrior;
  EXPECT_THAT(refusal([&] { return api::read_problem(sources); }), HasSubstr("`a` has a flat prior"));
  sources.predict = Predict::kPosterior;
  EXPECT_EQ(refusal([&] { return api::read_problem(sources); }), kAccepted);
}

}  // namespace
}  // namespace manychain::test::flat
