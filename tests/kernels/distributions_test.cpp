// Densities, distribution functions, quantiles and conjugate statistics against Boost.Math.
#include "host/compiler/catalog/distributions.hpp"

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

/// Parameters that are not allowed: each valid set with a NaN in turn, and those just outside each limit.
std::vector<Case> invalid_cases() {
  std::vector<Case> list{
      {"dunif", {1, 1}},           {"dunif", {2, 1}},          {"dunif", {0, kInf}},        {"dunif", {-kInf, 0}},
      {"dbern", {-1e-9}},          {"dbern", {1 + 1e-9}},      {"dbin", {-0.1, 50}},        {"dbin", {1.1, 50}},
      {"dbin", {0.5, -1}},         {"dbin", {0.5, 2.5}},       {"dbin", {0.5, kInf}},       {"dcat", {0, 0}},
      {"dcat", {2, -1}},           {"dcat", {1, kInf}},        {"dpois", {-1e-300}},        {"dpois", {kInf}},
      {"dnegbin", {0, 2}},         {"dnegbin", {1.1, 2}},      {"dnegbin", {0.5, -1}},      {"dnegbin", {0.5, kInf}},
      {"dhyper", {2, 3, 6, 1}},    {"dhyper", {2.5, 3, 2, 1}}, {"dhyper", {2, -1, 1, 1}},   {"dhyper", {2, 3, 2, 0}},
      {"dhyper", {2, 3, 2, kInf}}, {"dinterval", {1, 2, 2}},   {"dinterval", {1, 0, 3, 2}}, {"dnchisqr", {2, -1e-300}}};
  list.insert(list.end(), {{"dbetabin", {0, 1, 3}}, {"dbetabin", {1, kInf, 3}}, {"dbetabin", {1, 1, 2.5}}});
  for (const Case& law : cases()) {
    const catalog::Distribution& row = *find_distribution(law.name);
    for (std::size_t i = 0; i < law.parameters.size(); ++i) {
      Column bad{kNaN};
      if (!row.is_discrete() && !row.observable && law.name != "dunif") {
        const bool location = row.parameter_names[i] == "mean" || row.parameter_names[i] == "location";
        bad = location ? Column{kNaN, kInf, -kInf} : Column{kNaN, kInf, -kInf, 0, -1};
        if (row.parameter_names[i] == "noncentrality") std::erase(bad, 0);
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
    const Reference exact = reference(law);
    const Column actual = at(law, "log_density", x);
    for (std::size_t i = 0; i < x.size(); ++i) {
      EXPECT_TRUE(is_close(actual[i], log_of(exact.density(x[i])), 1e-14, density_tolerance(law, x[i])))
          << law.text() << " at " << x[i];
    }
  }
}

TEST_P(DistributionTest, DensityAtABoundIsItsLimit) {
  const std::vector<std::tuple<Case, double, double>> limits{
      {{"dgamma", {1, 2}}, 0, 2},
      {{"dgamma", {2, 2}}, 0, 0},
      {{"dgamma", {0.5, 2}}, 0, kInf},
      {{"dchisqr", {2}}, 0, 0.5},
      {{"dexp", {3}}, 0, 3},
      {{"dweib", {1, 3}}, 0, 3},
      {{"dweib", {2, 3}}, 0, 0},
      {{"dpar", {3, 2}}, 2, 1.5},
      {{"dbeta", {1, 4}}, 0, 4},
      {{"dbeta", {4, 1}}, 1, 4},
      {{"dbeta", {2, 2}}, 1, 0},
      {{"dunif", {1, 3}}, 1, 0.5},
      {{"dunif", {1, 3}}, 3, 0.5},
      {{"df", {2, 5}}, 0, 1},
      {{"dgen.gamma", {1, 3, 1}}, 0, 3},
      {{"dnchisqr", {2, 2}}, 0, 0.5 / std::exp(1)},
      {{"dnchisqr", {3, 2}}, 0, 0},
      {{"dnchisqr", {1, 2}}, 0, kInf},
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

// A relative error of one bit in x moves a tail's logarithm by about `sd` bits for each sd that x lies out.
TEST_P(DistributionTest, TailsHoldForExtremeShapesAndOnBothSidesOfEachMethod) {
  const auto expect_tails = [&](const Case& law, double x, double sd) {
    const Reference exact = reference(law);
    for (const auto& [name, tail] : {std::pair{"log_cdf", exact.cdf(x)}, {"log_survival", exact.survival(x)}}) {
      if (tail < 1e-4000L) continue;
      EXPECT_TRUE(is_close(at(law, name, {x})[0], log_of(tail), 1e-13 + 2e-15 * sd, 1e-13 + 2e-15 * sd))
          << name << " of " << law.text() << " at " << x;
    }
  };
  const Column shapes{1e-30, 1e-8, 0.3, 0.999, 1, 2.5, 7.9, 8, 60, 500, 501, 1e4, 1e7};
  const Column distances{-60, -8, -1, -0.01, 0, 0.3, 1.1, 2.1, 8, 60};
  for (const double a : shapes) {
    for (const double z : distances) {
      const double factor = std::exp(z / std::sqrt(a + 1 + std::max(z, 0.0)));
      expect_tails({"dgamma", {a, 1}}, (a + 0.5) * factor, std::sqrt(a));
      for (const double b : shapes) {
        const double odds = (a + 0.5) / (b + 0.5) * std::exp(z / std::sqrt(std::min(a, b) + 9));
        expect_tails({"dbeta", {a, b}}, odds / (1 + odds), std::sqrt(std::min(a, b)) * (1 + std::abs(std::log(odds))));
      }
    }
  }
  for (const double z : distances) {
    expect_tails({"dt", {0, 1, 1e12}}, z, 0);
    expect_tails({"dt", {0, 1, 0.01}}, z * 1e200, 0);
    expect_tails({"dbin", {0.3, 1e9}}, 3e8 + std::round(z * 14491), 14491);
    expect_tails({"dbin", {3e-9, 1e9}}, std::round(std::abs(z)), 0);
    expect_tails({"dweib", {200, 1}}, std::exp(-std::abs(z) / 10), 0);
    expect_tails({"dgen.gamma", {0.01, 1, 200}}, std::exp(-std::abs(z) / 10), 0);
  }
}

// Each law here is within 1e-10 of its limit.
TEST_P(DistributionTest, HugeShapesReachTheirLimits) {
  const std::vector<std::tuple<Case, Case, Column>> limits{
      {{"dt", {1, 2, 1e18}}, {"dnorm", {1, 2}}, {-20, 0, 1, 3}},
      {{"dnt", {90, 2, 1e20}}, {"dnorm", {90, 2}}, {70, 89, 90, 100}},
      {{"dnt", {0, 2, 0.2}}, {"dt", {0, 2, 0.2}}, {-1e200, -3, 0, 1e-3, 1e9}},
      {{"df", {6, 1e18}}, {"dgamma", {3, 3}}, {1e-9, 1, 30}},
      {{"dnchisqr", {1e6, 1e-12}}, {"dchisqr", {1e6}}, {0.99e6, 1e6, 1.02e6}},
      {{"dnegbin", {1 - 0x1p-48, 0x1p50}}, {"dpois", {4}}, {0, 3, 40}},
  };
  for (const auto& [law, limit, values] : limits) {
    const Reference exact = reference(limit);
    for (const double x : values) {
      SCOPED_TRACE(law.text() + " at " + std::to_string(x));
      EXPECT_TRUE(is_close(at(law, "log_density", {x})[0], log_of(exact.density(x)), 1e-10, 1e-10));
      EXPECT_TRUE(is_close(at(law, "log_cdf", {x})[0], log_of(exact.cdf(x)), 1e-10, 1e-10));
      EXPECT_TRUE(is_close(at(law, "log_survival", {x})[0], log_of(exact.survival(x)), 1e-10, 1e-10));
    }
  }
  // With one degree of freedom, the root of a noncentral chi-square is a normal.
  const Reference root = reference({"dnorm", {0x1p15, 1}});
  for (const double x : {0x1p15 - 30, 0x1p15, 0x1p15 + 2}) {
    const Case law{"dnchisqr", {1, 0x1p30}};
    EXPECT_TRUE(is_close(at(law, "log_density", {x * x})[0], log_of(root.density(x) / (2 * x)), 1e-10));
    EXPECT_TRUE(is_close(at(law, "log_cdf", {x * x})[0], log_of(root.cdf(x)), 1e-10, 1e-10));
  }
  EXPECT_THAT(at({"dhyper", {1e15, 1e15, 1e15, 1}}, "log_cdf", {5e14})[0], testing::IsNan()) << "too many terms";
}

TEST_P(DistributionTest, QuantileIsTheLeastValueThatReachesTheProbability) {
  const Column p{1e-12, 1e-4, 0.1, 0.4, 0.5, 0.8, 0.999, 1 - 1e-8};
  for (const Case& law : cases()) {
    if (find_distribution(law.name)->observable) continue;
    const Reference exact = reference(law);
    const Column x = at(law, "quantile", p);
    for (std::size_t i = 0; i < p.size(); ++i) {
      SCOPED_TRACE(law.text() + " at " + std::to_string(p[i]));
      const long double near = exact.quantile ? 0x1p-50L * std::abs(x[i]) : 0;
      const long double slack = 1e-11L * std::min(p[i], 1 - p[i]) + (exact.quantile ? 1e-18L * p[i] : 1e-15L * p[i]);
      EXPECT_GE(exact.cdf(x[i] + near), p[i] - slack);
      EXPECT_LT(exact.cdf(exact.quantile ? x[i] - near : x[i] - 1), p[i] + (exact.quantile ? slack : 0));
    }
    const Column ends = at(law, "quantile", {0, 1, -0.1, 1.1, kNaN});
    EXPECT_EQ(ends[0], exact.first) << law.text();
    EXPECT_TRUE(ends[1] == exact.last || (!exact.quantile && exact.survival(ends[1]) == 0)) << law.text();
    EXPECT_THAT(Column(ends.begin() + 2, ends.end()), testing::Each(testing::IsNan())) << law.text();
  }
  EXPECT_THAT(at({"dbin", {0.5, 3}}, "quantile", {0.125, 0.5, 0.875, 0.876}), testing::ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(at({"dpois", {3}}, "quantile", {1}), testing::ElementsAre(kInf));
  EXPECT_NEAR(at({"dt", {1e9, 1e6, 1}}, "quantile", {0.75})[0], 1e9 + 1e-3, 2e-7);
}

AT_EVERY_WIDTH(DistributionTest);

/// The change in log density that the statistics imply when the node moves. A prior's shapes count from 1.
double implied_change(Family family, const catalog::Statistics& statistics, double from, double to, bool prior) {
  const double first = statistics.first->number;
  const double second = statistics.second->number;
  if (family == Family::kNormal) return (to - from) * (second - 0.5 * first * (to - from));
  if (family == Family::kInverseGamma) return -(first + 1) * std::log(to / from) - second * (1 / to - 1 / from);
  const double offset = prior ? 1 : 0;
  const double rest =
      family == Family::kGamma ? -second * (to - from) : (second - offset) * std::log((1 - to) / (1 - from));
  return (first - offset) * std::log(to / from) + rest;
}

/// A distribution's first case, which is never degenerate.
Case typical_case(const catalog::Distribution& row) { return *std::ranges::find(cases(), row.name, &Case::name); }

std::vector<ir::Value> literals(const Case& law) { return {law.parameters.begin(), law.parameters.end()}; }

TEST(Conjugacy, PriorStatisticsAgreeWithTheDensity) {
  constexpr double kFrom = 0.3;
  for (const catalog::Distribution& row : catalog::distributions()) {
    if (row.prior_family == Family::kNone) continue;
    const Case law = typical_case(row);
    const Reference exact = reference(law);
    for (const double to : {0.1, 0.9}) {
      EXPECT_NEAR(implied_change(row.prior_family, row.prior_statistics(row.prior_family, kFrom, literals(law)), kFrom,
                                 to, true),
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
      if (row.parameters[link.parameter] == catalog::Takes::kList) continue;  // a symbolic list cannot fold
      SCOPED_TRACE(std::string(row.name) + " through its " + std::string(row.parameter_names[link.parameter]));
      expect_child_agrees(row, link);
    }
  }
}

}  // namespace
}  // namespace manychain::test
