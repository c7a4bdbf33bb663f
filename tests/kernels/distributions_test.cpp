// Densities, distribution functions, truncation and conjugate statistics against Boost.Math.
#include "host/catalog/distributions.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "tests/kernels/lanes.hpp"
#include "tests/kernels/reference.hpp"

namespace manychain::test {
namespace {

using catalog::Family;
using catalog::find_distribution;

/// Values in the support, from far in one tail to far in the other.
Column values_of(const Case& law) {
  const Reference exact = reference(law);
  Column values;
  if (exact.quantile) {
    for (const long double p : {1e-12L, 1e-4L, 0.1L, 0.4L, 0.5L, 0.8L, 0.999L, 1 - 1e-8L}) {
      values.push_back(static_cast<double>(exact.quantile(p)));
    }
  } else {
    values = {0, 1, 2, 3, 5, 12, 17, 50, 100, 9900, 1e4, 1e9};
    std::erase_if(values, [&](double x) { return exact.density(x) == 0; });
  }
  return values;
}

double log_of(long double x) { return static_cast<double>(std::log(x)); }

/// The terms of a log density are as large as n log n, for a count or shape n, and cancel.
double density_tolerance(const Case& law, double x) {
  double n = 1;
  if (find_distribution(law.name)->is_discrete()) n = std::max({n, x, law.parameters.back()});
  if (law.name == "dgamma" || law.name == "dbeta" || law.name == "dt") n = 1 + std::ranges::max(law.parameters);
  return 1e-13 + 2e-15 * n * std::log(n);
}

/// Zero density is -infinity or NaN.
auto is_impossible() { return testing::Not(testing::Gt(-kInf)); }

/// Parameters that are not allowed: each valid set with a NaN in turn, and those just outside each limit.
std::vector<Case> invalid_cases() {
  std::vector<Case> list{
      {"dunif", {1, 1}},    {"dunif", {2, 1}},      {"dunif", {0, kInf}},   {"dunif", {-kInf, 0}},
      {"dbern", {-1e-300}}, {"dbern", {1 + 1e-15}}, {"dbin", {-0.1, 50}},   {"dbin", {1.1, 50}},
      {"dbin", {0.5, -1}},  {"dbin", {0.5, 2.5}},   {"dbin", {0.5, kInf}},  {"dcat", {0, 0}},
      {"dcat", {2, -1}},    {"dcat", {1, kInf}},    {"dpois", {-1e-300}},   {"dpois", {kInf}},
      {"dnegbin", {0, 2}},  {"dnegbin", {1.1, 2}},  {"dnegbin", {0.5, -1}}, {"dnegbin", {0.5, kInf}}};
  for (const Case& law : cases()) {
    const catalog::Distribution& row = *find_distribution(law.name);
    for (std::size_t i = 0; i < law.parameters.size(); ++i) {
      Column bad{kNaN};
      if (!row.is_discrete() && law.name != "dunif") {
        const bool location = row.parameter_names[i] == "mean" || row.parameter_names[i] == "location";
        bad = location ? Column{kNaN, kInf, -kInf} : Column{kNaN, kInf, -kInf, 0, -1};
      }
      for (const double value : bad) list.emplace_back(law).parameters[i] = value;
    }
  }
  return list;
}

TEST(Catalog, EveryDistributionHasCases) {
  std::set<std::string_view> tested;
  std::set<std::string_view> listed;
  for (const Case& law : cases()) tested.insert(law.name);
  for (const catalog::Distribution& row : catalog::distributions()) listed.insert(row.name);
  EXPECT_EQ(tested, listed) << "add it to reference.cpp and probe.cpp";
}

class DistributionTest : public LaneTest {
 protected:
  static Column at(const Case& law, const std::string& operation, const Column& x) {
    return run(law.name + "." + operation, with_parameters(x, law.parameters))[0];
  }
};

TEST_P(DistributionTest, LogDensityHasAllItsConstants) {
  for (const Case& law : cases()) {
    const Column x = values_of(law);
    ASSERT_FALSE(x.empty()) << law.text();
    const Column actual = at(law, "log_density", x);
    for (std::size_t i = 0; i < x.size(); ++i) {
      EXPECT_TRUE(is_close(actual[i], log_of(reference(law).density(x[i])), 1e-14, density_tolerance(law, x[i])))
          << law.text() << " at " << x[i];
    }
  }
}

TEST_P(DistributionTest, DensityAtABoundIsItsLimit) {
  const std::vector<std::tuple<Case, double, double>> limits{
      {{"dgamma", {1, 2}}, 0, 2},  {{"dgamma", {2, 2}}, 0, 0}, {{"dgamma", {0.5, 2}}, 0, kInf},
      {{"dchisqr", {2}}, 0, 0.5},  {{"dexp", {3}}, 0, 3},      {{"dweib", {1, 3}}, 0, 3},
      {{"dweib", {2, 3}}, 0, 0},   {{"dpar", {3, 2}}, 2, 1.5}, {{"dbeta", {1, 4}}, 0, 4},
      {{"dbeta", {4, 1}}, 1, 4},   {{"dbeta", {2, 2}}, 1, 0},  {{"dunif", {1, 3}}, 1, 0.5},
      {{"dunif", {1, 3}}, 3, 0.5},
  };
  for (const auto& [law, x, density] : limits) {
    EXPECT_TRUE(is_close(at(law, "log_density", {x})[0], std::log(density), 0, 1e-13)) << law.text();
  }
  EXPECT_THAT(at({"dlnorm", {0, 1}}, "log_density", {0})[0], is_impossible());
}

TEST_P(DistributionTest, ValuesOutsideTheSupportAreImpossible) {
  for (const Case& law : cases()) {
    const Reference exact = reference(law);
    Column x{-2, -1, -1e-300, 0, 1e-4, 0.5, 1, 1 + 1e-15, 2, 2.5, 3, 4, 6, 13, 101};
    std::erase_if(x, [&](double value) {
      if (value < exact.first || value > exact.last) return false;
      if (exact.quantile) return true;
      // In a long support, a mass of 0 in the reference may be an underflow.
      return value == std::floor(value) && (exact.last > 20 || exact.density(value) > 0);
    });
    x.insert(x.end(), {kNaN, kInf, -kInf});
    EXPECT_THAT(at(law, "log_density", x), testing::Each(is_impossible()))
        << law.text() << " at " << testing::PrintToString(x);
  }
}

TEST_P(DistributionTest, InvalidParametersGiveZeroDensityAndNoDraw) {
  for (const Case& law : invalid_cases()) {
    EXPECT_THAT(at(law, "log_density", {0, 0.5, 1, 2, 3}), testing::Each(is_impossible())) << law.text();
    Columns parameters;
    for (const double parameter : law.parameters) parameters.emplace_back(8, parameter);
    EXPECT_THAT(run(law.name + ".draw", parameters)[0], testing::Each(testing::IsNan())) << law.text();
  }
}

TEST_P(DistributionTest, LogCdfAndLogSurvivalHoldInBothTails) {
  for (const Case& law : cases()) {
    if (find_distribution(law.name)->formulas.numeric.log_cdf == nullptr) continue;
    const Reference exact = reference(law);
    const Column x = values_of(law);
    const Column below = at(law, "log_cdf", x);
    const Column above = at(law, "log_survival", x);
    for (std::size_t i = 0; i < x.size(); ++i) {
      // Pareto's lower tail starts from a difference, which the reference itself knows to 1e-19 only.
      const double tolerance = 1e-13 + (law.name == "dpar" ? static_cast<double>(1e-18L / exact.cdf(x[i])) : 0);
      EXPECT_TRUE(is_close(below[i], log_of(exact.cdf(x[i])), 1e-13, tolerance)) << law.text() << " at " << x[i];
      EXPECT_TRUE(is_close(above[i], log_of(exact.survival(x[i])), 1e-13, 1e-13)) << law.text() << " at " << x[i];
    }
    EXPECT_EQ(at(law, "log_cdf", {kInf})[0], 0) << law.text();
    EXPECT_EQ(at(law, "log_survival", {kInf})[0], -kInf) << law.text();
  }
}

AT_EVERY_WIDTH(DistributionTest);

using Bound = std::optional<double>;

template <class Domain = catalog::Numeric>
catalog::Law<Domain> truncated(const Case& law, Bound from, Bound to) {
  catalog::Law<Domain> result{find_distribution(law.name), {}, from, to};
  for (const double parameter : law.parameters) result.arguments.push_back({parameter});
  return result;
}

/// Checks numbers and symbolic values, whose literals fold to a number.
void expect_truncated_density(const Case& law, Bound from, Bound to, double x) {
  SCOPED_TRACE(law.text() + " T(" + std::to_string(from.value_or(-kInf)) + ", " + std::to_string(to.value_or(kInf)) +
               ")");
  const Reference exact = reference(law);
  const long double low = from.value_or(-kInf);
  const long double high = to.value_or(kInf);
  const auto cdf = [&](long double at) { return at == -kInf ? 0 : exact.cdf(at); };
  const long double mass = cdf(low) < 0.5 ? cdf(high) - cdf(low) : exact.survival(low) - exact.survival(high);
  const double expected = log_of(exact.density(x) / mass);
  EXPECT_TRUE(is_close(truncated(law, from, to).log_density(x), expected, 1e-11, 1e-11));
  EXPECT_TRUE(is_close(truncated<catalog::Symbolic>(law, from, to).log_density(x)->number, expected, 1e-11, 1e-11));
  if (from) {
    EXPECT_THAT(truncated(law, from, to).log_density(std::nextafter(*from, -kInf)), is_impossible());
  }
  if (to) {
    EXPECT_THAT(truncated(law, from, to).log_density(std::nextafter(*to, kInf)), is_impossible());
  }
}

TEST(Truncation, DividesByTheMassBetweenTheBounds) {
  for (const Case& law : cases()) {
    if (find_distribution(law.name)->formulas.numeric.log_cdf == nullptr) continue;
    const Column x = values_of(law);
    for (std::size_t i = 1; i + 1 < x.size(); ++i) {
      expect_truncated_density(law, x[i], std::nullopt, x[i]);
      expect_truncated_density(law, std::nullopt, x[i], x[i]);
      expect_truncated_density(law, x[i], x[i + 1], x[i + 1]);
    }
  }
}

TEST(Truncation, HoldsWhereTheMassIsBelowAnEpsilon) {
  expect_truncated_density({"dnorm", {0, 1}}, 50, 51, 50.01);
  expect_truncated_density({"dnorm", {0, 1}}, -51, -50, -50.01);
  expect_truncated_density({"dexp", {1e-20}}, std::nullopt, 1, 0.5);
  expect_truncated_density({"dweib", {9, 1e-18}}, 0.5, 1, 0.7);
  expect_truncated_density({"dexp", {1}}, 2000, std::nullopt, 2001);
}

TEST(Truncation, IgnoresBoundsBeyondTheSupport) {
  expect_truncated_density({"dlnorm", {0, 1}}, -5, 2, 1);
  expect_truncated_density({"dpar", {2, 3}}, 1, std::nullopt, 4);
  EXPECT_EQ(truncated({"dbeta", {2, 2}}, -1, 0.5).lower(), 0);
  EXPECT_EQ(truncated({"dbin", {0.5, 7}}, 2, 9).upper(), 7);
  EXPECT_EQ(truncated({"dnorm", {0, 1}}, 2, std::nullopt).upper(), std::nullopt);
}

TEST(Truncation, AnIntervalWithoutMassIsImpossible) {
  EXPECT_THAT(truncated({"dnorm", {0, 1}}, 2, 1).log_density(1.5), is_impossible());
  EXPECT_THAT(truncated({"dnorm", {0, 1}}, 1, 1).log_density(1), is_impossible());
  EXPECT_THAT(truncated({"dexp", {1}}, std::nullopt, 0).log_density(0), is_impossible());
  EXPECT_THAT(truncated({"dnorm", {0, 1}}, kNaN, 1).log_density(0), is_impossible());
}

/// The change in log density that the statistics imply when the node moves. A prior's shapes count from 1.
double implied_change(Family family, const catalog::Statistics& statistics, double from, double to, bool prior) {
  const double first = statistics.first->number;
  const double second = statistics.second->number;
  if (family == Family::kNormal) return (to - from) * (second - 0.5 * first * (to - from));
  const double offset = prior ? 1 : 0;
  const double rest =
      family == Family::kGamma ? -second * (to - from) : (second - offset) * std::log((1 - to) / (1 - from));
  return (first - offset) * std::log(to / from) + rest;
}

/// The first case of each distribution that has one, since it is in no way degenerate.
Case typical_case(const catalog::Distribution& row) { return *std::ranges::find(cases(), row.name, &Case::name); }

std::vector<ir::Value> literals(const Case& law) { return {law.parameters.begin(), law.parameters.end()}; }

TEST(Conjugacy, PriorStatisticsAgreeWithTheDensity) {
  constexpr double kFrom = 0.3;
  for (const catalog::Distribution& row : catalog::distributions()) {
    if (row.prior_family == Family::kNone) continue;
    const Case law = typical_case(row);
    const Reference exact = reference(law);
    for (const double to : {0.1, 0.9}) {
      EXPECT_NEAR(implied_change(row.prior_family, row.prior_statistics(kFrom, literals(law)), kFrom, to, true),
                  log_of(exact.density(to) / exact.density(kFrom)), 1e-12)
          << row.name;
    }
  }
}

void expect_child_agrees(const catalog::Distribution& row, const catalog::ConjugateLink& link) {
  constexpr double kFrom = 0.3;
  constexpr double kValue = 1;
  const double slope = link.family == Family::kBeta ? 1 : 1.75;
  const auto given = [&](double node) {
    Case law = typical_case(row);
    law.parameters[link.parameter] = slope * node + (link.family == Family::kNormal ? 0.4 : 0);
    return law;
  };
  for (const double x : {kValue, row.is_discrete() ? 0 : 2.6}) {
    for (const double to : {0.1, 0.9}) {
      EXPECT_NEAR(implied_change(link.family, link.statistics(slope, x, literals(given(kFrom))), kFrom, to, false),
                  log_of(reference(given(to)).density(x) / reference(given(kFrom)).density(x)), 1e-12);
    }
    const catalog::Statistics unlinked = link.statistics(0.0, x, literals(given(kFrom)));
    EXPECT_TRUE(unlinked.first.is(0.0) && unlinked.second.is(0.0)) << "a child that selects another node adds nothing";
  }
}

TEST(Conjugacy, ChildStatisticsAgreeWithTheDensity) {
  for (const catalog::Distribution& row : catalog::distributions()) {
    for (const catalog::ConjugateLink& link : row.links) {
      SCOPED_TRACE(std::string(row.name) + " through its " + std::string(row.parameter_names[link.parameter]));
      expect_child_agrees(row, link);
    }
  }
}

}  // namespace
}  // namespace manychain::test
