// What is summed out, what is not, and how large the sums are.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "host/compiler/marginalise/discrete.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test {
namespace {

using testing::HasSubstr;

marginalise::Marginal marginal_of(const TextModel& model) {
  const api::Problem problem = model.read();
  return *plan::plan_sweep(problem.graph, problem.monitors, {}).marginal;
}

std::string zeros(int rows, int columns) {
  return fmt::format("n <- {0}; T <- {1}; y <- structure(c({2}), .Dim = c({0}, {1}))", rows, columns,
                     fmt::join(std::vector(static_cast<std::size_t>(rows) * columns, 0), ","));
}

constexpr const char* kJollySeber =
    "p ~ dunif(0, 1)  e ~ dunif(0, 1)  for (i in 1:n) { z[i, 1] ~ dbern(e)"
    "  for (t in 2:T) { z[i, t] ~ dbern(p * z[i, t - 1] + e * prod(1 - z[i, 1:(t - 1)])) }"
    "  for (t in 1:T) { y[i, t] ~ dbern(p * z[i, t]) } }";

TEST(Marginalise, AllWhoWereNeverSeenCostOneTerm) {
  const std::size_t of_one = marginal_of({kJollySeber, zeros(1, 6)}).circuit.edges.size();
  EXPECT_GT(of_one, 0);
  EXPECT_EQ(marginal_of({kJollySeber, zeros(300, 6)}).circuit.edges.size(), of_one);
}

TEST(Marginalise, ARunningProductAddsOneState) {
  EXPECT_THAT(marginal_of({kJollySeber, zeros(1, 60)}).circuit.edges.size(),
              testing::AllOf(testing::Gt(60), testing::Le(5 * 60)));
}

TEST(Marginalise, ADeepTreeCostsItsEdges) {
  const TextModel model{
      "p ~ dunif(0, 1)  z[1] ~ dbern(p)  for (i in 2:n) { z[i] ~ dbern(ilogit(p * i * z[trunc(i / 2)])) }"
      "for (i in 1:n) { y[i, 1] ~ dbern(p * z[i]) }",
      zeros(4000, 1)};
  EXPECT_THAT(marginal_of(model).circuit.edges.size(), testing::AllOf(testing::Gt(4000), testing::Le(6 * 4000)));
}

TEST(Marginalise, AWalkOfStepsHasASparseFactor) {
  const TextModel model{
      "s ~ dunif(0, 1)  m[1] <- 0  for (t in 1:n) { e[t] ~ dnorm(0, s)  m[t + 1] <- m[t] + e[t]  y[t, 1] ~ dnorm(m[t + "
      "1], 1) }",
      zeros(2000, 1)};
  EXPECT_EQ(marginal_of(model).integral.cells(), 3 * 2000 - 1);
}

TEST(Marginalise, ExplainsWhatIsLeftAndWhy) {
  const auto says = [](const std::string& relations, const std::string& data, const std::string& words) {
    EXPECT_THAT((TextModel{"p ~ dunif(0, 1)  " + relations, data}.explain()), HasSubstr(words));
  };
  says("N ~ dpois(p)  y ~ dbin(p, N)", "y <- 1", "N: summed out, over the number that were ever seen");
  says("N ~ dpois(p)  y ~ dpois(N)", "y <- 1", "N: not summed out: the data set no bound");
  says("N ~ dpois(p)  y ~ dbin(p, N)  u ~ dbin(p, N)", "y <- 1e6; u <- 1e6", "add up to too many");
  says("z ~ dbern(p)  x ~ dunif(0, 1 + z)  y ~ dt(x, 1, 2)", "y <- 1", "z: not summed out: they have a continuous");
  says("for (i in 1:30) { z[i] ~ dbern(p) }  y ~ dnorm(inprod(z, sqrt(1:30)), 1)", "y <- 1", "too many joint states");
  says(
      "g ~ dbern(p)  z[1] ~ dbern(p)  for (t in 2:n) { z[t] ~ dbern((z[t - 1] + g + p) / 3)  y[t, 1] ~ dnorm(z[t], 1) "
      "}",
      zeros(300, 1), "g: not summed out: too many other hidden nodes");
  says("x ~ dnorm(0, p)  y ~ dpois(exp(x))", "y <- 1", "x: not integrated out: a child is not normal");
  says("x[1] ~ dnorm(0, p)  x[2] ~ dnorm(x[1], p)  y ~ dpois(exp(x[2]))", "y <- 1",
       "through their sparse Cholesky factor");
  says("b ~ dnorm(0, p)  for (i in 1:n) { x[i] ~ dnorm(0, p)  y[i, 1] ~ dnorm(b * x[i], 1) }", zeros(5, 1),
       "b: not integrated out: they enter a normal density other than linearly");
}

TEST(Marginalise, GivesUpOnTheIndicatorsOfARegressionAfterOneRow) {
  const api::Problem problem =
      TextModel{
          "for (j in 1:200) { g[j] ~ dbern(0.1)  b[j] ~ dnorm(0, 1) }"
          "for (i in 1:n) { y[i, 1] ~ dnorm(inprod(sin(i * (1:200)), g * b), 1) }",
          zeros(40, 1)}
          .read();
  const std::vector<bool> active(problem.graph.size(), true);
  marginalise::Expressions expressions(problem.graph, active);
  marginalise::Extension extension(problem.graph, expressions);
  marginalise::Marginal marginal;
  marginal.fates.resize(active.size());
  marginal.is_replaced.resize(active.size());
  marginalise::sum_discrete_nodes(problem.graph, active, expressions, extension, marginal);
  EXPECT_TRUE(marginal.circuit.copies.empty());
  EXPECT_LT(expressions.size(), 300'000);
}

TEST(Marginalise, KeepsAFieldWhoseFixedEffectsWouldCostTooMuch) {
  const TextModel model{
      "s ~ dunif(0, 2)  r ~ dunif(0, 2)  for (k in 1:8) { b[k] ~ dnorm(0, 1) }  for (k in 9:15) { b[k] ~ dnorm(0, 2) }"
      "l[1] ~ dnorm(0, 1)  for (t in 2:n) { l[t] ~ dnorm(l[t - 1], s) }"
      "for (t in 1:n) { y[t, 1] ~ dnorm(l[t] + inprod(b, sin(t * (1:15))), 1 / (r + t)) }",
      zeros(100, 1)};
  EXPECT_THAT(model.explain(), testing::ContainsRegex("l\\[100\\] \\(99 nodes\\): integrated out"));
}

TEST(Marginalise, SaysWhenOnlyVaguePriorsIdentifyAField) {
  const TextModel model{
      "tau ~ dexp(1)  for (j in 1:12) { a[j] ~ dnorm(0, 1e-6)  b[j] ~ dnorm(0, 1e-6) }"
      "for (i in 1:12) { for (j in 1:12) { y[i, j] ~ dnorm(a[i] + b[j], tau) } }",
      zeros(12, 12)};
  EXPECT_THAT(model.explain(), HasSubstr("only vague priors hold"));
}

TEST(Marginalise, CanBeTurnedOff) {
  RunOptions options;
  options.sum_out = false;
  EXPECT_THAT((TextModel{kJollySeber, zeros(2, 3)}.explain()), HasSubstr(": summed out"));
  EXPECT_THAT((TextModel{kJollySeber, zeros(2, 3)}.explain(options)), testing::Not(HasSubstr("summed out")));
}

}  // namespace
}  // namespace manychain::test
