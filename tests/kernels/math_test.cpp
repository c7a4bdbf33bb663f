// kernels/math against the C library in long double.
#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>

#include "tests/kernels/lanes.hpp"

namespace manychain::test {
namespace {

using Long = long double;
using testing::ElementsAre;
using testing::IsNan;

constexpr double kEpsilon = DBL_EPSILON;
constexpr Long kPi = std::numbers::pi_v<Long>;

/// The edges, every binary order of magnitude with both signs, and a dense cover of [from, to].
Column arguments(double from, double to) {
  Column points{0, -0.0, kInf, -kInf, kNaN, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, -DBL_MAX};
  for (const double x :
       {0.5, 1.0, 2.0, 8.0, -1.0, -35.0, std::numbers::sqrt2, std::numbers::ln2 / 2, 709.782712893384}) {
    points.insert(points.end(), {std::nextafter(x, -kInf), x, std::nextafter(x, kInf)});
  }
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<double> unit;
  for (int exponent = -1074; exponent <= 1023; ++exponent) {
    const double x = std::ldexp(1 + unit(engine), exponent);
    points.insert(points.end(), {x, -x, from + (to - from) * unit(engine), from + (to - from) * unit(engine)});
  }
  return points;
}

Long exact_phi(Long x) { return std::erfc(-x / std::numbers::sqrt2_v<Long>) / 2; }

class MathTest : public LaneTest {
 protected:
  /// The default allows for the rounding of a subnormal result.
  static void expect_matches(const std::string& name, Long (*exact)(Long), const Column& x, double relative,
                             double absolute = DBL_TRUE_MIN) {
    const Column actual = run(name, {x})[0];
    for (std::size_t i = 0; i < x.size(); ++i) {
      ASSERT_TRUE(is_close(actual[i], static_cast<double>(exact(x[i])), relative, absolute)) << name << " at " << x[i];
    }
  }

  /// The function of one list, for each of the leading arguments.
  static Column of_list(const std::string& name, const Column& leading, const Column& list) {
    return run(name, with_parameters(leading, list))[0];
  }
};

TEST_P(MathTest, ExactFunctions) {
  expect_matches("abs", std::abs, arguments(-9, 9), 0, 0);
  expect_matches("floor", std::floor, arguments(-9, 9), 0, 0);
  expect_matches("truncate", std::trunc, arguments(-9, 9), 0, 0);
  expect_matches(
      "sqrt", [](Long x) -> Long { return std::sqrt(static_cast<double>(x)); }, arguments(0, 9), 0, 0);
  EXPECT_THAT(run("round_half_up", {{-2.6, -2.5, 0.4, 2.5}})[0], ElementsAre(-3, -2, 0, 3));
  EXPECT_THAT(run("product", {{0, -kInf, 2, 2}, {kInf, 0, -3, kNaN}})[0], ElementsAre(0, 0, -6, IsNan()));
}

TEST_P(MathTest, Exponentials) {
  expect_matches("exp", std::exp, arguments(-750, 712), 2 * kEpsilon);
  expect_matches("expm1", std::expm1, arguments(-2, 2), 4 * kEpsilon);
}

TEST_P(MathTest, Logarithms) {
  expect_matches("log", std::log, arguments(0.5, 2), 3 * kEpsilon);
  expect_matches("log1p", std::log1p, arguments(-1, 2), 3 * kEpsilon);
}

TEST_P(MathTest, RareFunctionsGoToTheCLibrary) {
  const std::vector<std::pair<std::string, Long (*)(Long)>> functions{
      {"sin", std::sin},   {"cos", std::cos},     {"tan", std::tan},     {"sinh", std::sinh},
      {"cosh", std::cosh}, {"tanh", std::tanh},   {"asin", std::asin},   {"acos", std::acos},
      {"atan", std::atan}, {"asinh", std::asinh}, {"acosh", std::acosh}, {"atanh", std::atanh},
  };
  for (const auto& [name, exact] : functions)
    expect_matches(name, exact, {-3, -0.6, 0, 0.3, 1, 1.7, kNaN}, 8 * kEpsilon);
}

TEST_P(MathTest, Power) {
  const Column x = arguments(0, 30);
  for (const double y : {0.0, 1.0, 2.0, -3.0, 0.5, -0.25, 7.3, 1e-9, kInf, -kInf}) {
    const Column actual = run("pow", {x, {y}})[0];
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool whole = y == std::floor(y);
      const double expected = x[i] < 0 && !whole ? kNaN : std::pow(x[i], y);
      if (x[i] == -kInf && !whole) continue;  // C defines this power, and BUGS does not
      // exp(y log x) turns the absolute error of its argument into a relative one.
      const double relative = whole || expected == 0 ? 0 : 3 * kEpsilon * (1 + std::abs(std::log(expected)));
      ASSERT_TRUE(is_close(actual[i], expected, relative, DBL_TRUE_MIN)) << x[i] << " ^ " << y;
    }
  }
  EXPECT_THAT(run("pow", {{-2, 4, -2, 2}, {3, 0.5, 0.5, kNaN}})[0],
              ElementsAre(-8, testing::DoubleEq(2), IsNan(), IsNan()));
}

TEST_P(MathTest, UnitCircle) {
  Column turns;
  for (int i = 0; i <= 4096; ++i) turns.push_back(i / 4096.0);
  const Columns point = run("unit_circle", {turns});
  for (std::size_t i = 0; i < turns.size(); ++i) {
    ASSERT_NEAR(point[0][i], std::cos(2 * kPi * turns[i]), 4 * kEpsilon) << turns[i];
    ASSERT_NEAR(point[1][i], std::sin(2 * kPi * turns[i]), 4 * kEpsilon) << turns[i];
  }
}

TEST_P(MathTest, LogGamma) {
  const auto exact = [](Long x) -> Long {
    int sign = 0;
    return x >= 0 ? lgammal_r(x, &sign) : kNaN;
  };
  expect_matches("log_gamma", exact, arguments(0, 20), 4 * kEpsilon, 2e-14);
  EXPECT_THAT(run("log_gamma", {{1, 2}})[0], ElementsAre(0, 0));
}

TEST_P(MathTest, Links) {
  // ilogit flushes a subnormal result to 0; densities use softplus there.
  expect_matches(
      "ilogit", [](Long x) { return 1 / (1 + std::exp(-x)); }, arguments(-40, 40), 4 * kEpsilon, DBL_MIN);
  expect_matches(
      "softplus", [](Long x) { return x > 1000 ? x : std::log1p(std::exp(x)); }, arguments(-760, 50), 4 * kEpsilon);
  expect_matches(
      "logit", [](Long p) { return std::log(p) - std::log1p(-p); }, arguments(0, 1), 4 * kEpsilon, 4 * kEpsilon);
  expect_matches(
      "cloglog", [](Long p) { return std::log(-std::log1p(-p)); }, arguments(0, 1), 4 * kEpsilon, 4 * kEpsilon);
  expect_matches(
      "icloglog", [](Long x) { return -std::expm1(-std::exp(x)); }, arguments(-40, 5), 6 * kEpsilon);
}

// In the tail, rounding x / sqrt(2) costs a relative error of x^2 epsilons, and x reaches 38.
TEST_P(MathTest, NormalDistributionFunction) {
  constexpr double kRelative = 38 * 38 * kEpsilon;
  expect_matches("phi", exact_phi, arguments(-39, 9), kRelative, 2 * DBL_TRUE_MIN);
  const auto exact_log = [](Long x) {
    if (x > 0) return std::log1p(-exact_phi(-x));
    if (!(x < -140)) return std::log(exact_phi(x));
    return -x * x / 2 - std::log(2 * kPi) / 2 - std::log(-x - 1 / (x + 2 / (x + 3 / x)));  // Laplace's fraction
  };
  expect_matches("log_phi", exact_log, arguments(-200, 39), kRelative, 2 * DBL_TRUE_MIN);
  Column left = arguments(-60, 0);
  std::erase_if(left, [](double x) { return x > 0; });
  expect_matches("log_phi", exact_log, left, 8 * kEpsilon);
}

TEST_P(MathTest, ComplementaryErrorFunction) {
  expect_matches("erfc", std::erfc, arguments(-6, 28), 6 * kEpsilon, 2 * DBL_TRUE_MIN);
  EXPECT_THAT(run("erfc", {{-kInf, 0, kInf}})[0], ElementsAre(2, 1, 0));
  EXPECT_THAT(run("phi", {{-kInf, 0, kInf}})[0], ElementsAre(0, 0.5, 1));
}

// A pack without a positive lane takes a shorter way.
TEST_P(MathTest, LogPhiDoesNotDependOnOtherLanes) {
  Column left;
  Column mixed;
  for (int i = 0; i < 400; ++i) {
    left.push_back(-0.11 * i);
    mixed.insert(mixed.end(), {left.back(), 1});
  }
  const Column alone = run("log_phi", {left})[0];
  const Column beside = run("log_phi", {mixed})[0];
  for (std::size_t i = 0; i < left.size(); ++i) ASSERT_EQ(alone[i], beside[2 * i]) << left[i];
}

TEST_P(MathTest, ProbitInvertsPhi) {
  const auto exact = [](Long p) -> Long {
    if (!(p > 0 && p < 1)) return std::log(p) - std::log1p(-p);  // infinite or NaN, as the logit is
    Long low = -40;
    Long high = 0;
    for (int i = 0; i < 64; ++i) (exact_phi((low + high) / 2) < std::min(p, 1 - p) ? low : high) = (low + high) / 2;
    return p < 0.5 ? high : -high;
  };
  Column p = arguments(0, 1);
  std::erase_if(p, [](double x) { return x > 0 && x < DBL_MIN; });
  expect_matches("probit", exact, p, 1e-14, 1e-15);
  // A subnormal p is uncertain by up to its own size, which moves x by 1 / 38.
  expect_matches("probit", exact, {DBL_TRUE_MIN, 1e-320, 1e-315, 1e-310}, 0, 1.0 / 38);
}

TEST_P(MathTest, ListSummaries) {
  const Columns lists{{3, 0, 1, kNaN}, {-1, kInf, kNaN, 1}, {4, 2, 2, 2}};
  EXPECT_THAT(run("list_sum", lists)[0], ElementsAre(6, kInf, IsNan(), IsNan()));
  EXPECT_THAT(run("list_product", lists)[0], ElementsAre(-12, 0, IsNan(), IsNan()));
  EXPECT_THAT(run("list_min", lists)[0], ElementsAre(-1, 0, IsNan(), IsNan()));
  EXPECT_THAT(run("list_max", lists)[0], ElementsAre(4, kInf, IsNan(), IsNan()));
  EXPECT_THAT(run("list_dot", {{1}, {2}, {3}, {10}, {100}, {1000}})[0], ElementsAre(3210));
  EXPECT_THAT(run("list_sd", {{1, 1e9 + 1}, {3, 1e9 + 3}, {5, 1e9 + 5}})[0], ElementsAre(2, 2));
  EXPECT_THAT(run("list_sd", {{1}})[0], ElementsAre(IsNan()));
}

// Short lists are scanned and long ones gathered.
TEST_P(MathTest, EachLaneSelectsItsOwnElement) {
  for (const int size : {1, 4, 5, 8, 9, 16, 17}) {
    Columns columns{{0, -1, 1.5, size + 1.0, 1e300, kInf, kNaN}};
    const std::size_t outside = columns[0].size();
    for (int position = size; position >= 1; --position) columns[0].push_back(position);
    for (int position = 1; position <= size; ++position) {
      Column& elements = columns.emplace_back();
      for (std::size_t row = 0; row < outside + size; ++row)
        elements.push_back(100.0 * static_cast<int>(row) + position);
    }
    const Column found = run("list_at", columns)[0];
    for (std::size_t row = 0; row < found.size(); ++row) {
      const double expected = row < outside ? kNaN : 100.0 * static_cast<int>(row) + columns[0][row];
      EXPECT_TRUE(is_close(found[row], expected, 0)) << "position " << columns[0][row] << " of " << size;
    }
  }
}

TEST_P(MathTest, ListOrder) {
  const Column list{2, -kInf, 2, 7, 1};
  EXPECT_THAT(of_list("list_rank", {1, 2, 3, 4, 5}, list), ElementsAre(3, 1, 4, 5, 2));
  EXPECT_THAT(of_list("list_ranked", {1, 2, 3, 4, 5}, list), ElementsAre(-kInf, 1, 2, 2, 7));
  EXPECT_THAT(of_list("list_order", {1, 2, 3, 4, 5}, list), ElementsAre(2, 5, 1, 3, 4));
  EXPECT_THAT(run("list_rises", {{1, 1, -kInf, 1}, {2, 1, 0, kNaN}, {3, 2, kInf, 3}})[0], ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(of_list("list_below", {-kInf, 2, 2.1, kInf, kNaN}, list), ElementsAre(0, 2, 4, 5, IsNan()));
}

// Otherwise an invalid argument, such as log(-1), would vanish and its proposal could be accepted.
TEST_P(MathTest, ListOrderKeepsNaN) {
  for (const char* name : {"list_rank", "list_ranked", "list_order", "list_below"}) {
    EXPECT_THAT(of_list(name, {1, 2, 3}, {2, kNaN, 1}), testing::Each(IsNan())) << name;
  }
}

// The list holds three heights, then three knots.
TEST_P(MathTest, InterpolationIsLevelBeyondItsKnots) {
  EXPECT_THAT(of_list("list_interpolate", {-kInf, 0, 1, 2, 3, 5, 7, kInf, kNaN}, {10, 20, -4, 1, 3, 7}),
              ElementsAre(10, 10, 10, 15, 20, 8, -4, -4, IsNan()));
  EXPECT_THAT(of_list("list_interpolate", {0, 2}, {10, 20, -4, 1, 3, 3}), testing::Each(IsNan()));
}

TEST_P(MathTest, RoundingToDecimalsTakesHalvesToEven) {
  EXPECT_THAT(run("round_to", {{0.5, 1.5, -2.5, -3.5, 0.125, 0.375, 250, 349, 0.26, 1e300, 0.1, kNaN},
                               {0, 0, 0, 0, 2, 2, -2, -2, 1, 20, 400, 1}})[0],
              ElementsAre(0, 2, -2, -4, 0.12, 0.38, 200, 300, 0.3, 1e300, 0.1, IsNan()));
}

AT_EVERY_WIDTH(MathTest);

}  // namespace
}  // namespace manychain::test
