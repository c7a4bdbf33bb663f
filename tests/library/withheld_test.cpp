// Criteria that cannot be had from one fit are withheld, with the cause.
#include <cmath>

#include "tests/library/checked_models.hpp"
#include "tests/library/checks.hpp"

namespace manychain::test {
namespace {

TEST(Criteria, NameWhatHasNoLikelihood) {
  const auto expect_warning = [](const std::string& relations, const std::string& part) {
    EXPECT_THAT(checked(relations, {{"y", {{1}}}, {"k", {{1}}}}).warnings(),
                testing::Contains(testing::AllOf(HasSubstr("(<model>:3), because"), HasSubstr(part))));
  };
  expect_warning("a ~ dnorm(m, 1)  y ~ dinterval(a + m, 0)", "no likelihood for y");
  expect_warning("a ~ dnorm(m, 1)  y ~ dinterval(a + m, 0)", "no prediction of y");
  expect_warning("a ~ dnorm(m, 1)  b ~ dnorm(a, 1)  y ~ dinterval(a, b)", "may depend on itself");
  expect_warning("a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  y ~ dinterval(a, b)  k ~ dinterval(b, a)", "may depend on itself");
  expect_warning("a ~ dpois(1)  b ~ dpois(a + 1)  y ~ dsum(a, b)", "may depend on itself");
  expect_warning("a ~ dgamma(1, 1)  b ~ dgamma(2, 3)  y ~ dsum(a, b)", "the distribution of its sum is not known");
  expect_warning("a ~ dnorm(m, 1)  d ~ dbern(0.5)  y ~ dround(a, d)", "its digits depend on unknowns");
  expect_warning("a ~ dpois(1)  b ~ dpois(1)  c ~ dpois(1)  y ~ dsum(a, b)  k ~ dsum(a, c)", "it rules out values");
  expect_warning("a ~ ddirch(c(1, 1))  y ~ dinterval(a[1], 0.5)", "no normal or t");
  expect_warning(
      "I[1, 1:2] <- c(1, 0)  I[2, 1:2] <- c(0, 1)  a ~ dmnorm(c(m, m), I)  y ~ dinterval(a[1], 0)  k ~ dinterval(a[2], "
      "0)",
      "several elements");

  const Summary summary = checked("y ~ dinterval(exp(m), 1)  k ~ dbern(0.25)", {{"y", {{1}}}, {"k", {{1}}}}).run();
  const Criteria& criteria = summary.criteria.value();
  for (const double figure :
       {criteria.dic, criteria.p_dic, criteria.waic, criteria.elpd_loo, criteria.pointwise.at(1).elpd_loo})
    EXPECT_TRUE(std::isnan(figure));
  EXPECT_NEAR(criteria.pointwise.at(0).elpd_loo, std::log(0.25), 1e-12);
  EXPECT_THAT(criteria.warnings, testing::ElementsAre(HasSubstr("it confines an expression")));
  EXPECT_EQ(summary.predictions.size(), 1);
}

// Without y[1,1] the first site could be empty, and without k[2] there could be only 3.
TEST(Criteria, WithholdTheLooOfWhatAloneRulesOutAState) {
  const Summary summary = checked(R"(
      for (i in 1:3) { z[i] ~ dbern(0.5)  for (j in 1:2) { y[i, j] ~ dbern(z[i] * 0.4) } }
      n ~ dpois(20)  for (j in 1:2) { k[j] ~ dbin(0.2, n) })",
                                  {{"y", {{1, 1, 0, 0, 1, 0}, {3, 2}}}, {"k", {{3, 5}}}}, Predict::kNone)
                              .run();
  std::vector<std::string> withheld;
  for (const Criteria::Point& point : summary.criteria.value().pointwise) {
    if (std::isnan(point.elpd_loo)) withheld.push_back(point.name);
  }
  EXPECT_THAT(withheld, testing::ElementsAre("k[2]", "y[1,1]"));
  EXPECT_TRUE(std::isnan(summary.criteria.value().elpd_loo));
  EXPECT_TRUE(std::isfinite(summary.criteria.value().waic));
}

// Without an observation, the unknown could pass the end that it sets. Fixed ends and other parameters do no harm.
TEST(Criteria, WithholdTheLooOfWhatBoundsAContinuousUnknown) {
  const Summary summary = checked(R"(
      top ~ dunif(0, 100)  a ~ dunif(0, top)  b ~ dpar(2, top / 50)  c ~ dnorm(0, 1) T(, top)  d ~ dunif(m - 3, m + 3)
      t ~ dunif(0, top)  late ~ dinterval(t, 2)
      e ~ dpar(top, 0.99)  f ~ dnorm(m, 1) T(0, 2)  g ~ dbin(ilogit(m), 3)
      one ~ dbern(step(top - 5) / top)  h ~ dbern(ifelse(top > 20, 0.4, 0.6)))",
                                  {{"a", {{1}}},
                                   {"b", {{1}}},
                                   {"c", {{1}}},
                                   {"d", {{1}}},
                                   {"late", {{1}}},
                                   {"e", {{1}}},
                                   {"f", {{1}}},
                                   {"g", {{1}}},
                                   {"one", {{1}}},
                                   {"h", {{1}}}},
                                  Predict::kNone)
                              .run();
  const Criteria& criteria = summary.criteria.value();
  std::vector<std::string> kept;
  for (const Criteria::Point& point : criteria.pointwise) {
    if (!std::isnan(point.elpd_loo)) kept.push_back(point.name);
  }
  EXPECT_THAT(kept, testing::UnorderedElementsAre("e", "f", "g", "h"));
  EXPECT_TRUE(std::isnan(criteria.elpd_loo));
  EXPECT_THAT(criteria.warnings, testing::Contains(HasSubstr("bounds a continuous unknown")));
}

TEST(Criteria, WithholdTheLooUnderAPenaltyButNotAtAMildThreshold) {
  const auto elpd_loo = [](const std::string& relation) {
    const Model model = checked("top ~ dunif(1, 100)  for (i in 1:5) { " + relation + " }",
                                {{"y", {{2, 3, 4, 5, 9}}}, {"one", {{1, 1, 1, 1, 1}}}}, Predict::kNone);
    return model.run().criteria.value().elpd_loo;
  };
  for (const std::string relation :
       {"one[i] ~ dexp(1 / top + 1e10 * (1 - step(top - y[i])))", "one[i] ~ dbern(max(1e-7, step(top - y[i]) / top))",
        "one[i] ~ dbern(equals(min(top, y[i]), y[i]) / top)"})
    EXPECT_TRUE(std::isnan(elpd_loo(relation))) << relation;
  EXPECT_TRUE(std::isfinite(elpd_loo("y[i] ~ dnorm(top + step(top - i), 0.2)")));
}

}  // namespace
}  // namespace manychain::test
