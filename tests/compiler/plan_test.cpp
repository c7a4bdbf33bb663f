#include <gmock/gmock.h>

#include "tests/reading/refusal.hpp"
#include "tests/support/models.hpp"

namespace manychain::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// The paragraph of `explain` that begins with this node.
std::string account_of(const std::string& node, const TextModel& model, const RunOptions& options = {}) {
  const std::string text = model.explain(options);
  const std::size_t start = text.find("\n\n" + node);
  return start == std::string::npos ? "(missing)" : text.substr(start, text.find("\n\n", start + 1) - start);
}

TEST(PlanTest, GivesEachTestModelItsUpdate) {
  for (const TestModel& model : test_models()) {
    for (const Case& each : model.cases)
      EXPECT_THAT(each.alone().explain(model.options()), HasSubstr(each.update)) << each.relations;
  }
}

TEST(PlanTest, DoesNotTakeNearMissesForConjugate) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> children_by_prior{
      {"dnorm(1, 1)",
       {"dnorm(x * x, 1)", "dnorm(1 / x, 1)", "dnorm(abs(x), 1)", "dnorm(x, x)", "dnorm(0, x)", "dnorm(x, 1) T(0, )",
        "dnorm(0, 1) T(x, )", "dt(x, 1, 3)", "dnorm(ifelse(x > 0, x, 0), 1)", "dnorm(inprod(a, a), 1)",
        "dnorm(max(a), 1)", "dnorm(prod(a, x), 1)", "dnorm(a[z] * a[w], 1)", "dnorm(a[1 + (x > 0)], 1)",
        "dnorm(m[3], 1)  m[1] <- x  for (t in 2:3) { m[t] <- x * m[t - 1] }"}},
      {"dgamma(2, 1)",
       {"dpois(x + 1)", "dpois(x * x)", "dexp(1 / x)", "dgamma(x, 1)", "dgamma(x, x)", "dweib(x, 1)", "dnorm(x, x)",
        "dpois(a[z] + a[w])", "dpois(a[z] + x)", "dpois(sum(a))", "dpois(mean(a))", "dpois(inprod(a, c(1, 2)))",
        "dpois(ifelse(z == 1, x, 1) + x)", "dexp(x) T(, 3)",
        "dpois(m[3])  m[1] <- x  for (t in 2:3) { m[t] <- m[t - 1] + 1 }"}},
      {"dbeta(2, 1)", {"dbern(1 - x)", "dbern(x / 2)", "dbern(x * x)", "dbern(a[z] * a[w])", "dnegbin(0.5, x)"}},
  };
  for (const auto& [prior, children] : children_by_prior) {
    for (const std::string& child : children) {
      std::string text = "a <- c(x, 0.5)  z ~ dcat(c(1, 1))  w ~ dcat(c(1, 1))  x ~ " + prior;
      EXPECT_THAT(account_of("x", {text.append("  y ~ ").append(child), "y <- 1"}),
                  AllOf(HasSubstr("slice"), HasSubstr("its child y (")))
          << text;
    }
  }
  EXPECT_THAT(account_of("x", {"x ~ dnorm(0, 1) T(0, )  y ~ dnorm(x, 1)", "y <- 1"}), HasSubstr("misses its bounds"));
}

TEST(PlanTest, ShowsTheFactorsOfEachConditional) {
  const TextModel model{"mu ~ dnorm(0, 1)\nfor (i in 1:5) { y[i] ~ dnorm(mu, 1) }\nidle ~ dexp(mu)",
                        "y <- c(1, 2, 3, 4, NA)",
                        {"mu,y[5]"}};
  EXPECT_THAT(account_of("mu", model), AllOf(HasSubstr("conjugate normal"), HasSubstr("mu ~ dnorm(0, 1)  (line 1)"),
                                             HasSubstr("4 x y[i] ~ dnorm(mu, 1)  (line 2)"), Not(HasSubstr("idle"))));
  EXPECT_THAT(account_of("y[5]", model), HasSubstr("forward draw"));
  EXPECT_THAT(account_of("idle", model), HasSubstr("none"));
}

TEST(PlanTest, ForcesSamplersButStillEnumerates) {
  const TextModel model{"x ~ dnorm(0, 1)  z ~ dbern(0.5)  y ~ dnorm(x + z, 1)", "y <- 1"};
  RunOptions options;
  for (const auto& [sampler, name] : {std::pair{Sampler::kSlice, "slice"}, {Sampler::kMetropolis, "Metropolis"}}) {
    options.sampler = sampler;
    EXPECT_THAT(account_of("x", model, options), AllOf(HasSubstr(name), HasSubstr("--sampler")));
    EXPECT_THAT(account_of("z", model, options), HasSubstr("enumeration"));
  }
  options.scan = Scan::kRandom;
  EXPECT_THAT(model.explain(options), HasSubstr("random order"));
}

api::Code code_of(const TextModel& model) { return api::compile(model.read(), {}).code; }

TEST(CodeTest, DependsOnNeitherTheDataNorTheNames) {
  const std::string text = R"(
    for (row in 1:length(outcome)) {
      outcome[row] ~ dnorm(effect[group[row]] + steepness * covariate[row], sharpness)
      tally[row] ~ dbin(ilogit(effect[group[row]]), trials[row])
    }
    for (level in 1:max(group)) { effect[level] ~ dnorm(centre, 1) }
    steepness ~ dnorm(0, 1)  sharpness ~ dgamma(centre, 1))";
  const auto data = [](int rows, const std::string& value, const std::string& groups, const std::string& centre) {
    const std::string column = "c(" + repeat(value + ", ", rows - 1) + "2)\n";
    return "outcome <- " + column + "covariate <- " + column + "tally <- " + column + "trials <- " + column +
           "group <- " + groups + "\ncentre <- " + centre;
  };
  const std::string source = code_of({text, data(6, "3", "c(3, 1, 2, 2, 3, 1)", "2.5")}).program.source;
  EXPECT_EQ(code_of({text, data(7, "1", "c(2, 1, 2, 3, 1, 2, 3)", "1")}).program.source, source);
  EXPECT_EQ(code_of({text, data(600, "0", "c(" + repeat("1:100, ", 5) + "1:100)", "7")}).program.source, source);
  for (const char* name : {"outcome", "effect", "group", "steepness", "covariate", "sharpness", "trials", "model.bug"})
    EXPECT_THAT(source, Not(HasSubstr(name)));
}

TEST(CodeTest, TablesGrowLinearlyAlongARecursion) {
  for (const char* step : {"e[t] ~ dnorm(0, 1)  m[t] <- 0.9 * m[t - 1] + e[t]  y[t] ~ dnorm(m[t], 1)",
                           "e[t] ~ dnorm(0, 1)  m[t] <- 0.9 * m[t - 1] + e[t]  y[t] ~ dpois(exp(m[t]))",
                           "m[t] ~ dnorm(m[t - 1], 1)  y[t] ~ dnorm(m[t], 1)"}) {
    const auto entries = [&](int n) {
      const api::Code code = code_of(
          {std::string("m[1] ~ dnorm(0, 1)  for (t in 2:length(y)) { ") + step + " }", "y <- 1:" + std::to_string(n)});
      return static_cast<double>(code.reals.size() + code.indices.size());
    };
    EXPECT_LT(entries(400), 4.2 * entries(100)) << step;
  }
}

TEST(CodeTest, StoresNoWeightsForAPickedRow) {
  const auto rows = [](int n) {
    const TextModel model{R"(for (k in 1:2) { P[k, 1:3] ~ ddirch(c(1, 1, 1))  s[k] ~ dexp(1)  Q[k, 1:2] <- c(s[k], 1) }
                             z[1] ~ dcat(c(1, 1))
                             for (t in 2:length(y)) { z[t] ~ dcat(Q[z[t - 1], ])  y[t] ~ dcat(P[z[t], ]) })",
                          "y <- c(" + repeat("1, ", n) + "3)",
                          {"s"}};
    EXPECT_THAT(account_of("P[1,1]", model), HasSubstr("conjugate beta"));
    return std::ranges::count_if(api::compile(model.read(), {}).layout.row_of, [](int row) { return row >= 0; });
  };
  EXPECT_EQ(rows(30) - rows(20), 10) << "one for each z";
}

/// Those of the first update.
std::size_t calls_of(const std::string& primitive, const TextModel& model) {
  const std::string listing = ir::to_string(api::listing_of(model.read(), {}));
  const std::size_t begin = listing.find("routine update_0(");
  const std::string update = listing.substr(begin, listing.find("\n\n", begin) - begin);
  std::size_t count = 0;
  for (std::size_t at = 0; (at = update.find("= " + primitive + "(", at + 1)) != std::string::npos;) ++count;
  return count;
}

TEST(CodeTest, EvaluatesEachLinkOnce) {
  const std::string data = "x <- c(-1, 0.5, 2); y <- c(1, 2, 3)";
  EXPECT_EQ(calls_of("log_phi", {"b ~ dnorm(0, 1)  for (i in 1:3) { y[i] ~ dbin(phi(b * x[i]), 4) }", data}), 1);
  EXPECT_EQ(calls_of("ilogit", {R"(b ~ dnorm(0, 1)
                                   for (i in 1:3) { for (j in 1:2) { logit(q[i, j]) <- j - b * x[i] }
                                     p[i, 1:3] <- c(q[i, 1], q[i, 2] - q[i, 1], 1 - q[i, 2])  y[i] ~ dcat(p[i, ]) })",
                                data}),
            2);
}

TEST(CodeTest, EqualAggregatesAreOneNode) {
  for (const char* effect : {"u[j] ~ dnorm(0, 1)", "z[j] ~ dnorm(0, 1)  u[j] <- s * z[j]"}) {
    const auto entries = [&](int n) {
      const api::Code code = code_of(
          {std::string("s ~ dexp(1)  for (j in 1:length(y)) { y[j] ~ dnorm(u[j] - mean(u[]), s)  ") + effect + " }",
           "y <- 1:" + std::to_string(n)});
      return static_cast<double>(code.reals.size() + code.indices.size());
    };
    EXPECT_LT(entries(800), 4.2 * entries(200)) << effect;
  }
}

}  // namespace
}  // namespace manychain::test
