// The corners of the language that need no sampling: values, data blocks, starts and refusals.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/compiler/plain_values.hpp"
#include "tests/support/statistics.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::language {
namespace {

using std::log;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using Numbers = std::vector<double>;

constexpr double kNaN = kernels::kNaN;
constexpr double kPi = std::numbers::pi;

// The determinant of S is 7, and that of Q is 1.
constexpr const char* kMatrices = R"(S <- structure(c(2, 1, -1, 1, 3, 0, -1, 0, 2), dim = c(3, 3))
                                     Q <- structure(c(2, -1, -1, 1), dim = c(2, 2))
                                     N <- structure(c(2, -1.000000001, -1, 1), dim = c(2, 2)))";

Numbers values_of_x(const std::string& text, const std::string& data) { return values_of({text, data}); }

TEST(MatrixTest, FunctionsAgreeWithClosedFormsOnDataAndOnUnknowns) {
  const std::vector<std::pair<std::string, Numbers>> table{
      {"7 * inverse(u * S)", {6, -2, 3, -2, 3, -1, 3, -1, 5}},
      {"inverse(u * N)", {1, 1, 1, 2}},
      {"inverse(4 * u)", {0.25}},
      {"S %*% inverse(u * S) %*% (1:3)", {1, 2, 3}},
      {"logdet(2 * u * S)", {log(56)}},
      {"logdensity.mnorm(c(u, 0, 1), c(0, 0, 0), u * S)", {(log(7) - 3 * log(2 * kPi) - 2) / 2}},
      {"logdensity.mnorm.vcov(c(u, 0, 1), c(0, 0, 0), u * S)", {(-log(7) - 3 * log(2 * kPi) - 17. / 7) / 2}},
      {"logdensity.mt(c(u, 3), c(0, 0), u * Q, 4)", {-log(2 * kPi) - 3 * log(2.25)}},
      {"logdensity.wish(2 * u * Q, Q, 4)", {log(2) - 7 - log(16 * kPi / 2)}},
      {"logdensity.dirch(c(0.2, 0.3, 0.5) * u, c(2, u, 3))", {log(60 * 0.2 * 0.25)}},
      {"logdensity.multi(c(2, 0, u), c(u, 2, 1), 3)", {log(3. / 64)}},
      {"logdensity.sample(c(1, 0, u), c(3, u, 2), 2)", {log(6. / 11)}},
      {"logdensity.rw1(c(u, 2, 4), 2 * u, 1:3)", {-log(kPi) - 5}},
  };
  for (const auto& [expression, expected] : table) {
    for (const std::string u : {"u <- 1  x <- ", "u ~ dexp(1)  x <- "})
      EXPECT_THAT(values_of_x(u + expression, kMatrices), are_near(expected)) << u << expression;
  }
}

TEST(NotANumberTest, PassesThroughTestsUnlessAGuardDecides) {
  const auto of = [](const std::string& list) { return values_of_x("u ~ dexp(1)  n <- log(-u)  x <- " + list, ""); };
  EXPECT_THAT(
      of("c(n < 1, n <= 1, 1 > n, n >= 1, n == 1, n != 1, step(n), equals(n, 1), !n, ifelse(n, 1, 2), n && 1, 0 || n)"),
      are_near(Numbers(12, kNaN)));
  EXPECT_THAT(of("u + c(ifelse(0 / 0, u, 2), step(0 / 0))"), are_near({kNaN, kNaN}));
  EXPECT_THAT(of("c(0 && n, n && 0, -2 || n, n || 1, ifelse(u, 3, n), ifelse(u - 1, n, 4), 0 * n)"),
              are_near({0, 0, 1, 1, 3, 4, 0}));
  EXPECT_THAT(of("c(u / 0 > 1, step(-u / 0), u / 0 == u / 0, u && -2, u - 1 || 0, !u)"), are_near({1, 0, 1, 1, 0, 0}));
}

TEST(DataBlockTest, DrawsFromTheDistributionAndAlwaysTheSame) {
  constexpr int kDraws = 4000;
  const std::string text = R"(data { for (i in 1:n) {
      a[i] ~ dexp(2) T(1, )  k[i] ~ dpois(a[i])  v[i, 1:2] ~ dmnorm(c(0, 3), Q)  p[i, 1:3] ~ ddirch(c(1, 1, 2)) } }
    model { x <- c(mean(a), mean(k), mean(v[, 2]), mean(v[, 1] * (v[, 2] - 3)), mean(p[, 3])) })";
  const std::string data = std::string(kMatrices) + "; n <- " + std::to_string(kDraws);
  const Numbers found = values_of_x(text, data);
  const Numbers means{1.5, 1.5, 3, 1, 0.5};
  const Numbers variances{0.25, 1.75, 2, 3, 0.05};
  ASSERT_EQ(found.size(), means.size());
  for (std::size_t i = 0; i < means.size(); ++i)
    EXPECT_NEAR(found[i], means[i], largest_z(means.size()) * std::sqrt(variances[i] / kDraws)) << i;
  EXPECT_EQ(values_of_x(text, data), found);
}

/// Each start must have a finite density, and they must not all be one.
void expect_starts(const TextModel& model) {
  SCOPED_TRACE(model.text);
  const api::Problem problem = model.read();
  const api::Compiled compiled = api::compile(problem, {});
  const std::vector<Numbers> starts = api::make_job(problem, compiled).starts(4, 1);
  for (const Numbers& rows : starts) {
    start::State state = evaluate(problem.graph, [&](graph::Vertex v) { return rows.at(compiled.layout.row_of[v]); });
    for (graph::Vertex vertex = 0; vertex < problem.graph.size(); ++vertex) {
      if (!problem.graph.is_stochastic(vertex)) continue;
      const auto [law, x] = state.factor(vertex);
      ASSERT_TRUE(std::isfinite(law.log_density(x))) << problem.graph.name(vertex) << " = " << x;
    }
  }
  EXPECT_NE(starts.front(), starts.back());
}

TEST(AutomaticStartsTest, SuitLatentCounts) {
  expect_starts({R"(m ~ dgamma(0.001, 0.001)  p ~ dunif(0, 1)
                    for (i in 1:4) { N[i] ~ dpois(m)  for (j in 1:2) { y[i, j] ~ dbin(p, N[i]) } })",
                 "y <- structure(c(0, 12, 950, 40000, 0, 17, 1100, 38000), dim = c(4, 2))"});
  expect_starts({R"(N[1] ~ dpois(2)  s ~ dunif(0, 1)
                    for (t in 2:6) { S[t] ~ dbin(s, N[t - 1])  G[t] ~ dpois(1)  N[t] <- S[t] + G[t] }
                    for (t in 1:6) { y[t] ~ dbin(0.5, N[t]) })",
                 "y <- c(9, 0, 25, 3, 40, 41)"});
}

TEST(AutomaticStartsTest, SuitOccupancyAndCaptureHistories) {
  expect_starts({R"(data { for (i in 1:60) { y[i] ~ dbin(0.2, 4) } }
                    model { psi ~ dbeta(1, 50)  p ~ dunif(0, 1)
                            for (i in 1:60) { z[i] ~ dbern(psi)  y[i] ~ dbin(p * z[i], 4) } })"});
  expect_starts({R"(data { for (i in 1:30) { for (t in 2:9) { y[i, t] ~ dbern(0.15) } } }
                    model { s ~ dbeta(1, 4)  p ~ dunif(0, 1)
                            for (i in 1:30) { z[i, 1] <- 1
                              for (t in 2:9) { z[i, t] ~ dbern(s * z[i, t - 1])  y[i, t] ~ dbern(p * z[i, t]) } } })"});
}

TEST(AutomaticStartsTest, SuitCensoredAndRoundedTimes) {
  expect_starts({R"(v ~ dexp(1)  r ~ dgamma(0.01, 0.01)
                    for (i in 1:4) { t[i] ~ dweib(v, r)  k[i] ~ dinterval(t[i], c(0.001, 500, 501)) }
                    u ~ dweib(v, r)  w ~ dround(u, 0))",
                 "t <- c(NA, 20, NA, NA); k <- 0:3; w <- 37"});
}

TEST(AutomaticStartsTest, SuitOrderedCutPoints) {
  expect_starts({R"(for (j in 1:5) { k[j] ~ dnorm(0, 0.01)  q[j + 1] <- ilogit(k[j]) }  q[1] <- 0  q[7] <- 1
                    for (i in 1:6) { y[i] ~ dcat(q[2:7] - q[1:6]) })",
                 "y <- 1:6"});
  expect_starts({R"(for (j in 1:3) { u[j] ~ dnorm(0, 0.01) }  k <- sort(u)
                    for (i in 1:4) { z[i] ~ dnorm(0, 1)  y[i] ~ dinterval(z[i], k) })",
                 "y <- 0:3"});
}

TEST(AutomaticStartsTest, SuitVaguePriorsAndSums) {
  expect_starts({R"(a ~ dnorm(0, 1e-6)  b ~ dnorm(0, 1e-6)  t ~ dgamma(1e-3, 1e-3)  top ~ dunif(0, 1e6)
                    for (i in 1:3) { e[i] ~ dnorm(0, t)  y[i] ~ dpois(exp(a + b * year[i] + e[i]))  year[i] ~ dunif(0, top) })",
                 "y <- c(0, 40, 9000); year <- c(1990, 2000, 2010)"});
  expect_starts({"for (i in 1:20) { x[i] ~ dbin(0.05, 3) }  y ~ sum(x)", "y <- 55"});
}

// The moves of a large model are judged by some of the rows, and these are not among them.
TEST(AutomaticStartsTest, SuitRareRowsOfALargeModel) {
  const std::string rows = "b ~ dnorm(0, 1)  for (i in 1:51000) { y[i] ~ dpois(exp(b * x[i])) }";
  const auto data = [](const std::string& first) {
    return "y <- c(" + repeat("1, ", 50999) + "1); x <- c(" + first + repeat(", 0.1", 50999) + ")";
  };
  expect_starts({"edge ~ dunif(b - 0.001, b + 0.001)  " + rows, data("0.1") + "; edge <- 0"});

  const api::Problem problem = TextModel{rows, data("300")}.read();
  const api::Compiled compiled = api::compile(problem, {});
  const std::vector<Numbers> starts = api::make_job(problem, compiled).starts(8, 1);
  const int row = compiled.layout.row_of[vertex_named(problem.graph, "b")];
  for (const int unfitted : {0, 1, 4, 5})
    EXPECT_LT(std::exp(300 * starts[unfitted][row]), 9 * 51000) << "a move may cost each row 8";
}

// The moves are judged by the first steps, where the series has not yet overflowed.
TEST(AutomaticStartsTest, SuitTheEndOfALongRecursion) {
  expect_starts({R"(r ~ dunif(0, 1.2)  m[1] <- r  for (t in 2:26000) { m[t] <- r * m[t - 1] + 1 }
                    for (t in 1:26000) { y[t] ~ dt(m[t], 1, 1) })",
                 "y <- c(" + repeat("1e6, ", 25999) + "1e6)"});
}

TEST(AutomaticStartsTest, FitANodeThatFewOfItsChildrenSelect) {
  const api::Problem problem =
      TextModel{"k ~ dcat(c(0, 1))  b ~ dnorm(0, 0.01)  for (i in 1:64) { y[i] ~ dnorm(ifelse(i > 61 + k, b, 0), 1) }",
                "y <- c(" + repeat("0, ", 63) + "50)"}
          .read();
  const api::Compiled compiled = api::compile(problem, {});
  const Numbers fitted = api::make_job(problem, compiled).starts(4, 1).back();
  EXPECT_NEAR(fitted[compiled.layout.row_of[vertex_named(problem.graph, "b")]], 50, 40);
}

TEST(AutomaticStartsTest, DoNotDependOnThreads) {
  for (const std::string law : {"dnorm(m, 1)", "dpois(exp(m))"}) {
    const api::Problem problem =
        TextModel{"m ~ dnorm(0, 1)  for (i in 1:60) { u[i] ~ " + law + "  y[i] ~ dnorm(u[i], 1) }",
                  "y <- c(" + repeat("1, ", 59) + "4)"}
            .read();
    const auto starts_on = [&](int threads) {
      const api::Compiled compiled = api::compile(problem, {.threads = threads});
      return api::make_job(problem, compiled).starts(16, 1);
    };
    EXPECT_EQ(starts_on(1), starts_on(3)) << law;
  }
}

TEST(AutomaticStartsTest, ShareAnOrderOnlyWhereItCannotMatter) {
  const auto all_ascend = [](const std::string& more, const std::string& monitor) {
    const api::Problem problem = TextModel{
        "a <- sort(u)  for (k in 1:3) { y[k] ~ dnorm(a[k], 1) }  " + more,
        "y <- c(1, 2, 3)",
        {monitor}}.read();
    const api::Compiled compiled = api::compile(problem, {});
    const auto row = [&](const char* name) { return compiled.layout.row_of[vertex_named(problem.graph, name)]; };
    return std::ranges::all_of(api::make_job(problem, compiled).starts(32, 1), [&](const Numbers& rows) {
      return rows[row("u[1]")] < rows[row("u[2]")] && rows[row("u[2]")] < rows[row("u[3]")];
    });
  };
  const std::string alike = "m ~ dnorm(0, 1)  for (k in 1:3) { u[k] ~ dnorm(m, 1) }  first <- u[1]  ranks <- rank(u)";
  EXPECT_TRUE(all_ascend(alike, "a"));
  for (const char* shown : {"u[2]", "first", "ranks"}) EXPECT_FALSE(all_ascend(alike, shown)) << shown;
  EXPECT_FALSE(all_ascend("for (k in 1:3) { u[k] ~ dnorm(0, k) }", "a"));
}

TEST(AutomaticStartsTest, SuitLinksThatRoundToAnEnd) {
  expect_starts({R"(b ~ dunif(0, 1)  y[1] ~ dbern(ilogit(b + 900))  y[2] ~ dbin(phi(b - 90), 3)
                    cloglog(p) <- b + 9  y[3] ~ dbern(p)  y[4] ~ dpois(exp(b - 900)))",
                 "y <- c(0, 2, 0, 1)"});
}

std::string refusal_of(const std::string& relations, const std::string& data, const std::string& inits = "") {
  return test::refusal_of({relations, kMatrices + ("\n" + data), {}, {inits}});
}

struct Refused {
  std::string relation;
  std::string data;
  std::string message;
};

/// Each relation stands on line 2, below an unknown `m`.
void expect_refused(const std::vector<Refused>& table) {
  for (const auto& [relation, data, message] : table) {
    EXPECT_THAT(refusal_of("m ~ dunif(0, 1)\n" + relation, data), AllOf(StartsWith("model.bug:2:"), HasSubstr(message)))
        << relation;
  }
}

TEST(ImpossibleDataTest, AreRefusedWithElementValueParametersAndLine) {
  expect_refused({
      {"for (i in 1:3) { y[i] ~ dbin(m, i + 2) }", "y <- c(3, 5, 0)",
       "`y[2]` is 5, which dbin(probability = unknown, size = 4) cannot give"},
      {"for (i in 1:2) { y[i] ~ dpois(m) }", "y <- c(0, -1)", "`y[2]` is -1, which dpois(mean = unknown) cannot give"},
      {"y ~ dbern(0)", "y <- 1", "`y` is 1, which dbern(probability = 0) cannot give"},
      {"z ~ dcat(c(1, 1))  W[1, 1:2] <- c(1, 0)  W[2, 1:2] <- c(1, 0)  y ~ dcat(W[z, ])", "y <- 2",
       "is impossible under dcat(weights = (1, 0))"},
      {"z ~ dcat(c(1, 1))  W[1, 1:2] <- c(1, 0)  W[2, 1:2] <- c(1, 0)  y ~ dcat(W[z, ])", "y <- 3",
       "`y` is 3, which dcat(weights = (unknown, unknown)) cannot give"},
      {"u ~ dbeta(1, 1)  for (i in 1:1) { y[i] ~ dcat(c(u * i, 2, 1 - u)) }", "y <- 4",
       "is 4, which dcat(weights = (unknown, 2, unknown)) cannot give"},
      {"y ~ dcat(c(1, 0, 2))", "y <- 2", "`y` is 2, which dcat(weights = (1, 0, 2)) cannot give"},
      {"k ~ dinterval(3, 5)", "k <- 1", "`k` is 1, which dinterval(time = 3, cuts = (5)) cannot give"},
      {"n ~ dbin(m, 4)  y ~ dbin(0.5, n)", "y <- 5", "y = 5 is impossible under dbin(probability = 0.5, size = "},
      {"y ~ dmulti(c(m, 1), 4)", "y <- c(2, 3)", "`y` is (2, 3), which `dmulti` cannot give: its counts sum to 5"},
      {"y ~ dmulti(c(m, 1), 4)", "y <- c(-1, 5)", "its counts must be whole numbers from 0 up"},
      {"y ~ dmulti(c(m, 0), 4)", "y <- c(3, 1)", "`dmulti(c(m, 0), 4)` rules it out"},
      {"y ~ ddirch(c(m, 1))", "y <- c(0.5, 0.6)", "`y` is (0.5, 0.6), which `ddirch` cannot give"},
      {"y ~ dsample(c(m, 1), 1)", "y <- c(2, -1)", "its elements must be 0 or 1"},
      {"y ~ dwish(Q, 2 + m)", "y <- structure(c(1, 2, 2, 1), dim = c(2, 2))", "not symmetric and positive definite"},
      {"y ~ dsum(1, 2)", "y <- 4", "`y` differs from the sum of its terms"},
      {"a ~ dbern(m)  b ~ dbern(m)  y ~ dsum(a, b)", "y <- 3", "that value follows from an observed sum"},
      {"a ~ dpois(m)  b ~ dpois(m)  y ~ dsum(a, b)", "y <- 2.5", "that value follows from an observed sum"},
  });
}

TEST(UnsupportedTest, IsRefusedByName) {
  expect_refused({
      {"y ~ dmnorm(c(m, 0), S)", "", "`S` must be 2 by 2, but is 3 by 3"},
      {"y[1:3] ~ dmnorm(c(m, 0), S)", "", "`c(m, 0)` must be a vector of 3"},
      {"y <- inverse(S[1:2, ])", "", "must be a square matrix"},
      {"y <- logdet(S[1:2, 2:3])", "", "is not symmetric and positive definite"},
      {"y ~ dwish(S, 2)", "", "for `y`, `2` must be above 2"},
      {"y ~ ddirch(c(1, -1))", "", "has an element that is negative"},
      {"y ~ dmulti(c(1, 1), 2.5)", "", "`2.5` must be a whole number"},
      {"y ~ dmt(c(0, 0), Q, -1)", "", "`-1` must be above 0"},
      {"y ~ drw1(0, 1:3)", "", "`0` must be above 0"},
      {"x ~ dmulti(c(-m, -m), 3)  y ~ dpois(x[1])", "y <- 1", "`dmulti(c(-m, -m), 3)` rules it out"},
      {"y ~ ddirch(c(2, -m))", "y <- c(0.5, 0.5)", "`ddirch(c(2, -m))` rules it out"},
      {"y ~ drw1(m, c(1, 3))", "", "rise in steps of 1"},
      {"y ~ dmnorm(c(m, 0), Q) T(0, )", "", "`dmnorm` cannot be truncated"},
      {"y ~ dmulti(c(m, 1), 4)", "y <- c(1, NA)", "`y[2]` is missing, but a `dmulti` node must be wholly observed"},
      {"a ~ dpois(1)  y ~ dsum(a, a)", "y <- 2", "needs a term that is an unknown scalar `~` node"},
      {"a ~ dpois(1)  y ~ dsum(a, 2 * m)", "y <- 2", "is an expression"},
      {"y <- invers(Q)", "", "did you mean `inverse`?"},
  });
  EXPECT_THAT(refusal_of("data { a ~ dexp(1)  y ~ dpois(a) } model { x ~ dexp(a) }", "y <- 1"),
              HasSubstr("`y` is data, so in a data block its parameters may not be drawn"));
  EXPECT_THAT(refusal_of("p ~ ddirch(c(1, 1))", "", "p <- c(0.5, NA)"), HasSubstr("only a part of one `ddirch` node"));
}

}  // namespace
}  // namespace manychain::test::language
