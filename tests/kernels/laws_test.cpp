// What the catalogue builds on a distribution: truncation, and the functions that a model may call.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "host/compiler/catalog/distributions.hpp"
#include "host/compiler/catalog/functions.hpp"
#include "tests/kernels/lanes.hpp"
#include "tests/kernels/reference.hpp"

namespace manychain::test {
namespace {

using catalog::find_distribution;

using Bound = std::optional<double>;

template <class Domain = catalog::Numeric>
catalog::Law<Domain> truncated(const Case& law, Bound from, Bound to) {
  catalog::Law<Domain> result{find_distribution(law.name), {}, from, to};
  for (const double parameter : law.parameters) result.arguments.push_back({parameter});
  if constexpr (std::is_same_v<Domain, catalog::Numeric>) result.arguments[0].list = {law.parameters};
  return result;
}

/// Checks numbers and symbolic values, whose literals fold to a number.
void expect_truncated_density(const Case& law, Bound from, Bound to, double x) {
  SCOPED_TRACE(law.text() + " T(" + std::to_string(from.value_or(-kInf)) + ", " + std::to_string(to.value_or(kInf)) +
               ")");
  const Reference exact = reference(law);
  const long double low = exact.quantile ? from.value_or(-kInf) : std::ceil(from.value_or(-kInf)) - 1;
  const long double high = exact.quantile ? to.value_or(kInf) : std::floor(to.value_or(kInf));
  const auto cdf = [&](long double at) { return at == -kInf ? 0 : exact.cdf(at); };
  const long double mass = cdf(low) < 0.5 ? cdf(high) - cdf(low) : exact.survival(low) - exact.survival(high);
  const double expected = log_of(exact.density(x) / mass);
  const double tolerance = std::max(1e-11, density_tolerance(law, x));
  EXPECT_TRUE(is_close(truncated(law, from, to).log_density(x), expected, 1e-11, tolerance));
  if (law.name != "dcat") {  // a symbolic list cannot fold
    EXPECT_TRUE(
        is_close(truncated<catalog::Symbolic>(law, from, to).log_density(x)->number, expected, 1e-11, tolerance));
  }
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

TEST(Truncation, OfCountsIncludesBothEnds) {
  expect_truncated_density({"dpois", {3.2}}, 1, std::nullopt, 1);
  expect_truncated_density({"dpois", {1e-30}}, 1, std::nullopt, 1);
  expect_truncated_density({"dpois", {3.2}}, 4, 4, 4);
  expect_truncated_density({"dpois", {3.2}}, 900, 902, 902);
  expect_truncated_density({"dbin", {0.3, 12}}, 1.5, 4.5, 2);
  expect_truncated_density({"dbin", {0.3, 12}}, -3, 40, 12);
  expect_truncated_density({"dbern", {0.3}}, 0.5, std::nullopt, 1);
  expect_truncated_density({"dhyper", {8, 6, 7, 2}}, 0, 3, 1);
  EXPECT_EQ(truncated({"dpois", {3}}, 1.5, 4.5).lower(), 2);
  EXPECT_EQ(truncated({"dpois", {3}}, 1.5, 4.5).upper(), 4);
  EXPECT_THAT(truncated({"dpois", {0}}, 1, std::nullopt).log_density(1), is_impossible());
}

/// A call by name on numbers. Symbolic literals must fold to the same, unless the call is left to a kernel.
double call(const std::string& name, const Column& numbers) {
  const catalog::Function& function = *catalog::find_function(name);
  std::vector<catalog::Numeric::Argument> arguments;
  for (const double number : numbers) arguments.push_back({number});
  const double result = function.formula.numeric(arguments);
  if (name[0] != 'q') {
    const std::vector<ir::Value> literals(numbers.begin(), numbers.end());
    EXPECT_TRUE(is_close(function.formula.symbolic(literals)->number, result, 1e-14)) << name;
  }
  return result;
}

TEST(Calls, AgreeWithTheirDistribution) {
  for (const catalog::Distribution& row : catalog::distributions()) {
    if (row.observable || row.parameters[0] == catalog::Takes::kList) continue;
    const Case law = *std::ranges::find(cases(), row.name, &Case::name);
    const Reference exact = reference(law);
    const auto at = [&](const char* prefix, double x, Column parameters) {
      parameters.insert(parameters.begin(), x);
      return call(prefix + law.name.substr(1), parameters);
    };
    SCOPED_TRACE(law.text());
    const double x = at("q", 0.6, law.parameters);
    EXPECT_TRUE(is_close(at("d", x, law.parameters), exact.density(x), 1e-12));
    EXPECT_TRUE(is_close(at("logdensity.", x, law.parameters), log_of(exact.density(x)), 1e-12, 1e-12));
    EXPECT_TRUE(is_close(at("p", x, law.parameters), exact.cdf(x), 1e-12));
    EXPECT_TRUE(is_close(at("q", at("p", x, law.parameters), law.parameters), x, 1e-12));
    for (const double outside : {static_cast<double>(exact.first) - 1, static_cast<double>(exact.last) + 1}) {
      EXPECT_EQ(at("d", outside, law.parameters), 0);
      EXPECT_EQ(at("logdensity.", outside, law.parameters), -kInf);
      EXPECT_EQ(at("p", outside, law.parameters), outside < x ? 0 : 1);
    }
    Column invalid = law.parameters;
    invalid.back() = -9;
    for (const char* prefix : {"d", "logdensity.", "p", "q"}) {
      EXPECT_THAT(at(prefix, kNaN, law.parameters), testing::IsNan()) << prefix;
      EXPECT_THAT(at(prefix, 0.5, invalid), testing::IsNan()) << prefix;
    }
  }
}

/// The number that a value of one binder takes.
double value_at(const ir::Value& value, double number) {
  if (value.is(ir::Op::kBinder)) return number;
  if (value.is(ir::Op::kLiteral)) return value->number;
  Column arguments;
  for (const ir::Value& argument : value->arguments) arguments.push_back(value_at(argument, number));
  return row_of(value->callee.primitive).evaluate(arguments, 0);
}

TEST(Links, KeepADensityFiniteWhereTheProbabilityUnderflows) {
  const ir::Value x = ir::Binders().make(ir::Type::kReal);
  const auto density = [](const char* name, std::vector<ir::Value> arguments, double y, Bound from = std::nullopt) {
    return catalog::Law<catalog::Symbolic>{find_distribution(name), std::move(arguments), from, std::nullopt}
        .log_density(y);
  };
  EXPECT_DOUBLE_EQ(value_at(density("dbern", {ilogit(x)}, 0), 800), -800);
  EXPECT_DOUBLE_EQ(value_at(density("dbern", {kernels::icloglog(x)}, 1), -800), -800);
  EXPECT_NEAR(value_at(density("dbin", {kernels::icloglog(x), 2}, 2), -800), -1600, 1e-12);
  EXPECT_NEAR(value_at(density("dnegbin", {ilogit(x), 1}, 2), 800), -1600, 1e-12);
  EXPECT_NEAR(value_at(density("dpois", {exp(x)}, 2, 1), -800), -800 - std::log(2), 1e-12);
}

}  // namespace
}  // namespace manychain::test
