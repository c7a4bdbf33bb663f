#include <gmock/gmock.h>

#include <cmath>

#include "tests/compiler/plain_values.hpp"

namespace manychain::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kArrays = R"(v <- c(10, 20, 30); g <- c(3, 1, 2); M <- structure(1:6, .Dim = c(2, 3))
                                   A <- structure(1:12, .Dim = c(2, 3, 2)))";

/// The monitors' values when the unknowns are as given.
std::vector<double> values_in(const TextModel& model, const NamedValues& unknowns = {}) {
  const api::Problem problem = model.read();
  return monitored_values(problem, [&](graph::Vertex vertex) { return unknowns.at(problem.graph.name(vertex)); });
}

std::string monitored(const TextModel& model) {
  std::string names;
  for (const graph::Monitor& monitor : model.read().monitors) names += (names.empty() ? "" : " ") + monitor.name;
  return names;
}

struct Meaning {
  std::string text;
  std::vector<double> x;
};

TEST(GraphTest, GivesIndicesAndArrayFunctionsTheirMeaning) {
  const std::vector<Meaning> table{
      {"v[]", {10, 20, 30}},
      {"v[2:3]", {20, 30}},
      {"v[g[g[1]]]", {20}},
      {"v[g]", {30, 10, 20}},
      {"v[c(2, 2, 4 / 4)]", {20, 20, 10}},
      {"M[2, ]", {2, 4, 6}},
      {"M[, 2] + M[1, 1:2]", {4, 7}},
      {"M[c(2, 1), g[1:2]]", {6, 5, 2, 1}},
      {"A[2, , 2]", {8, 10, 12}},
      {"A[, 3, ]", {5, 6, 11, 12}},
      {"t(M)", {1, 3, 5, 2, 4, 6}},
      {"M %*% v", {220, 280}},
      {"c(1, 2) %*% M", {5, 11, 17}},
      {"M %*% t(M)", {35, 44, 44, 56}},
      {"t(t(g[1:2])) %*% t(v)", {30, 10, 60, 20, 90, 30}},
      {"c(v %*% g, inprod(v, g), mean(v), sd(v))", {110, 110, 20, 10}},
      {"c(sum(v, M, 1), prod(g, 2), min(v, 15), max(M, g))", {82, 12, 10, 6}},
      {"c(sort(g), rank(c(2, 1, 2) * v[1]))", {1, 2, 3, 2, 1, 3}},
      {"c(rep(g[1:2], 2), rep(v, 0:2), 2:1)", {3, 1, 3, 1, 20, 30, 30}},
      {"c(length(M), dim(A), dim(M[1, ]))", {6, 2, 3, 2, 1, 3}},
      {"ifelse(g > 1, v, -v)", {10, -20, 30}},
      {"c(0 * log(v[1] - 10), round(-v[1] / 4), dinterval(v[2], v))", {0, -2, 1}},
  };
  // The second form makes v unknown, so that nothing can be folded.
  const std::string others = std::string(kArrays).substr(std::string_view(kArrays).find("g <-"));
  for (const auto& [text, x] : table) {
    EXPECT_EQ(values_in({"x <- " + text, kArrays, {"x"}}), x) << text;
    EXPECT_EQ(values_in({"for (i in 1:3) { v[i] ~ dnorm(0, 1) }  x <- " + text, others, {"x"}},
                        {{"v[1]", 10}, {"v[2]", 20}, {"v[3]", 30}}),
              x)
        << text;
  }
}

TEST(GraphTest, GivesRelationsLoopsAndBlocksTheirMeaning) {
  const std::vector<Meaning> table{
      {"x[1] <- x[2] + 1  x[2] <- w  w <- 5", {6, 5}},
      {"for (i in 1:3) { x[g[i]] <- v[i] }", {20, 30, 10}},
      {"for (i in c(4, 1)) { x[i] <- i }", {1, 4}},
      {"for (i in 1:2) { for (j in i:2) { x[i, j] <- 10 * i + j } }", {11, 12, 22}},
      {"for (i in 2:1) { x[i] <- nothing(nowhere) }  x <- 7", {7}},
      {"for (v in 1:2) { x[v] <- v }", {1, 2}},
      {"n <- 2  for (i in 1:n) { x[i, 1:3] <- M[i, ] }", {1, 2, 3, 4, 5, 6}},
      {"log(x[1]) <- 0  logit(x[2]) <- 0  probit(x[3]) <- 0  cloglog(x[4]) <- 800", {1, 0.5, 0.5, 1}},
      {"x ~ dinterval(25, v)", {2}},
      {"e <- rep(1, 0)  x <- c(e, length(e))", {0}},
      {"var x[2, length(v)]; model { x[1, ] <- v  x[2, ] <- g }", {10, 3, 20, 1, 30, 2}},
      {"var x[n]; data { n <- sum(g) / 3  for (i in 1:n) { w[i] <- -v[i] } } model { x[] <- w }", {-10, -20}},
      {"data { x <- v[1] + 1 } model { x ~ dpois(3) }", {11}},
  };
  for (const auto& [text, x] : table) EXPECT_EQ(values_in({text, kArrays, {"x"}}), x) << text;
}

TEST(GraphTest, StochasticIndicesPickElements) {
  const TextModel model{
      "z ~ dcat(g)  b ~ dbern(0.5)  n ~ dpois(1)"
      "x <- c(v[z], v[g[z]], M[b + 1, z], M[, z], A[1, n, 2 - b])",
      kArrays,
      {"x"}};
  EXPECT_THAT(values_in(model, {{"z", 3}, {"b", 0}, {"n", 1}}), ElementsAre(30, 20, 5, 5, 6, 7));
  EXPECT_THAT(values_in(model, {{"z", 1}, {"b", 1}, {"n", 3}}), ElementsAre(10, 30, 2, 1, 2, 5));
  EXPECT_THAT(values_in(model, {{"z", 1}, {"b", 1}, {"n", 4}}).back(), testing::IsNan()) << "it is not A[1, 1, 2]";
}

TEST(GraphTest, MissingDataAreUnknowns) {
  const TextModel model{"for (i in 1:3) { y[i] ~ dnorm(0, 1) }  y[4] <- sum(y[1:3])", "y <- c(1, NA, 4, NA)", {"y"}};
  EXPECT_THAT(values_in(model, {{"y[2]", 2}}), ElementsAre(1, 2, 4, 7));
  EXPECT_THAT(model.explain(), HasSubstr("2 observed nodes and 1 unknown"));
}

TEST(GraphTest, AcceptsParametersThatAreValidForSomeUnknowns) {
  for (const char* law : {"dunif(a, -5)", "dunif(5, a)", "dunif(b, a)", "dbin(a, b)", "dcat(c(0, a))", "dpar(a, b)",
                          "dinterval(0, c(a, b))", "dinterval(a, c(2, b, 3))", "dinterval(a, c(b, -2))"}) {
    const std::string datum = std::string_view(law).starts_with("dunif(a") ? "-6" : law[1] == 'u' ? "6" : "1";
    const TextModel model{std::string("a ~ dnorm(0, 1)  b ~ dpois(1)  y ~ ") + law, "y <- " + datum};
    EXPECT_THAT(model.explain(), HasSubstr("1 observed node")) << law;
  }
}

TEST(GraphTest, FollowsADeepRecursionGivenInReverseOrder) {
  const TextModel model{"for (t in 1:(n - 1)) { x[t] <- x[t + 1] + 1 }  x[n] ~ dnorm(0, 1)", "n <- 200000", {"x[1]"}};
  EXPECT_THAT(values_in(model, {{"x[200000]", 0.5}}), ElementsAre(199999.5));
}

// Each pattern of known and unknown operands would be a form of its own, and code is generated per form.
TEST(GraphTest, BoundsTheFormsOfARelation) {
  const TextModel model{R"(u ~ dnorm(0, 1)
    for (i in 0:63) {
      for (j in 1:6) { b[i + 1, j] <- ifelse(trunc(i / 2^(j - 1)) == 2 * trunc(i / 2^j), 0, u) }
      x[i + 1] <- b[i + 1, 1] + 2 * b[i + 1, 2] + 4 * b[i + 1, 3] + 8 * b[i + 1, 4] + 16 * b[i + 1, 5] + 32 * b[i + 1, 6]
    })",
                        "",
                        {"x"}};
  EXPECT_LE(model.read().graph.forms.size(), 20);
  const std::vector<double> x = values_in(model, {{"u", 3}});
  ASSERT_EQ(x.size(), 64);
  for (int i = 0; i < 64; ++i) EXPECT_EQ(x[i], 3 * i);
}

TEST(MonitorsTest, AreInTheOrderGivenAndEachOnce) {
  const std::string text = "for (i in 1:2) { for (j in i:2) { b[i, j] ~ dnorm(0, 1) } }  a ~ dnorm(0, 1)";
  EXPECT_EQ(monitored({text, kArrays, {"b[, 2], a", "b, deviance, v[g[1]]"}}), "b[1,2] b[2,2] a b[1,1] deviance v[3]");
}

TEST(MonitorsTest, DefaultToScalarsAndSmallArrays) {
  EXPECT_EQ(monitored({R"(for (i in 1:51) { big[i] ~ dnorm(0, tau) }
                          for (i in 1:2) { b[i] ~ dnorm(0, 1)  mu[i] <- 2 * b[i]  y[i] ~ dnorm(mu[i], 1)  r[i] <- -b[i] }
                          tau ~ dexp(1)  sigma <- 1 / sqrt(tau)  two <- 2)",
                       "y <- c(1, NA)"}),
            "y[2] tau sigma b[1] b[2] r[1] r[2]");
  EXPECT_EQ(TextModel{"for (i in 1:60) { big[i] ~ dnorm(0, 1) }"}.read().monitors.size(), 60) << "there is no other";
}

TEST(MonitorsTest, DefaultToTheSortedCopyOfWhatIsOnlySorted) {
  const std::string model = "for (k in 1:2) { raw[k] ~ dnorm(0, 1)  y[k] ~ dnorm(m[k], 1) }  m <- sort(raw[])";
  EXPECT_EQ(monitored({model, "y <- c(1, 2)"}), "m[1] m[2]");
  EXPECT_EQ(monitored({model + "  z ~ dnorm(raw[1], 1)", "y <- c(1, 2); z <- 0"}), "raw[1] raw[2]");
  EXPECT_EQ(monitored({model + "  z ~ dnorm(0, 1) T(raw[1], )", "y <- c(1, 2); z <- 0"}), "raw[1] raw[2]");
  EXPECT_EQ(monitored({"for (k in 1:3) { r[k] ~ dnorm(0, 1) }  m <- sort(r[1:2])  y ~ dnorm(m[1], 1)", "y <- 1"}),
            "r[3] m[1] m[2]");
  EXPECT_EQ(monitored({"for (j in 1:2) { for (k in 1:2) { r[j, k] ~ dnorm(j, 1) }  m[j, 1:2] <- sort(r[j, ])"
                       "y[j] ~ dnorm(m[j, 1], 1) }",
                       "y <- c(1, 2)"}),
            "m[1,1] m[2,1] m[1,2] m[2,2]");
  EXPECT_EQ(monitored({"for (j in 1:2) { for (k in 1:2) { r[j, k] ~ dnorm(0, 1) } }  g ~ dcat(c(1, 1))"
                       "m <- sort(r[g, ])  y ~ dnorm(m[1], 1)",
                       "y <- 1"}),
            "g m[1] m[2]");
  EXPECT_EQ(monitored({"for (k in 1:2) { x[k] ~ dnorm(k, 1) }  s <- sort(x)  gap <- s[2] - s[1]"}), "gap x[1] x[2]");
}

TEST(StartsTest, LieAroundEachFileInTurnAndSatisfyTheData) {
  const TextModel model{
      "for (i in 1:2) { x[i] ~ dnorm(0, 1e-6)  y[i] ~ dnorm(x[i], 1e-6) }"
      "t ~ dexp(1)  late ~ dinterval(t, 30)  n ~ dpois(1)  k ~ dbin(0.5, n)",
      "y <- c(0, 0); late <- 1; k <- 12",
      {},
      {"x <- c(1000, NA)", "x <- c(-1000, NA); t <- 1"}};
  const api::Problem problem = model.read();
  const api::Compiled compiled = api::compile(problem, {});
  const auto starts = api::make_job(problem, compiled).starts(8, 1);
  const auto at = [&](std::size_t k, const char* name) {
    return starts.at(k)[compiled.layout.row_of[vertex_named(problem.graph, name)]];
  };
  for (std::size_t k = 0; k < 8; ++k) {
    EXPECT_NEAR(at(k, "x[1]"), k % 2 == 0 ? 1000 : -1000, 500);
    EXPECT_NE(at(k, "x[2]"), at((k + 2) % 8, "x[2]"));
    EXPECT_GT(at(k, "t"), 30);
    EXPECT_GE(at(k, "n"), 12);
  }
}

TEST(WarningsTest, NameWhatIsIgnored) {
  const TextModel model{"x ~ dnorm(0, 1)", "\nspare <- 1", {}, {"other <- 1\n.RNG.seed <- 3"}};
  EXPECT_THAT(model.read().warnings,
              testing::UnorderedElementsAre(HasSubstr("data.R:2:1: warning: the model does not use `spare`"),
                                            HasSubstr("inits.R:1:1: warning: `other` is ignored"),
                                            HasSubstr("inits.R:2:1: warning: `.RNG.seed` is ignored, because --seed")));
}

}  // namespace
}  // namespace manychain::test
