// Every variate against its distribution function. The bounds are explained in reference.hpp.
#include <gmock/gmock.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>

#include "tests/kernels/lanes.hpp"
#include "tests/kernels/reference.hpp"

namespace manychain::test {
namespace {

constexpr std::size_t kDraws = 1 << 16;  // the DKW bound is then 0.012

Columns repeated(const std::vector<double>& parameters, std::size_t count = kDraws) {
  return with_parameters(Column(count, parameters[0]), {parameters.begin() + 1, parameters.end()});
}

/// A law known only by its continuous distribution function.
Reference with_cdf(Reference::Function cdf) {
  Reference law = reference({"dunif", {0, 1}});
  law.cdf = std::move(cdf);
  return law;
}

class VariateTest : public LaneTest {
 protected:
  static Column draw(const Case& law) { return run(law.name + ".draw", repeated(law.parameters))[0]; }
};

TEST_P(VariateTest, FollowsItsDistribution) {
  for (const Case& law : cases()) {
    const Column draws = draw(law);
    EXPECT_LT(ks_distance(draws, reference(law)), dkw_bound(kDraws)) << law.text();
    const Column log_densities = run(law.name + ".log_density", with_parameters(draws, law.parameters))[0];
    EXPECT_TRUE(std::ranges::all_of(log_densities, [](double log_density) { return log_density > -kInf; }))
        << law.text() << " gave an impossible value";
  }
}

TEST_P(VariateTest, ASlightlyWrongParameterWouldShow) {
  const std::vector<std::pair<Case, Column>> near_misses{
      {{"dnorm", {0, 1}}, {0.06, 1}}, {{"dgamma", {2.5, 4}}, {2.6, 4}},   {{"dgamma", {0.5, 1}}, {0.53, 1}},
      {{"dbeta", {2, 3}}, {2.1, 3}},  {{"dbern", {0.3}}, {0.325}},        {{"dpois", {3}}, {3.1}},
      {{"dpois", {50}}, {50.5}},      {{"dbin", {0.3, 100}}, {0.3, 101}},
  };
  for (const auto& [law, wrong] : near_misses) {
    EXPECT_GT(ks_distance(draw(law), reference({law.name, wrong})), dkw_bound(kDraws)) << law.text();
  }
}

// Neighbouring lanes get different parameters here, so they take different methods and numbers of attempts.
TEST_P(VariateTest, DoesNotDependOnTheWidthOrTheNeighbours) {
  std::map<std::pair<std::string, std::size_t>, Columns> mixtures;
  for (int round = 0; round < 500; ++round) {
    for (const Case& law : cases()) {
      Columns& columns = mixtures[{law.name, law.parameters.size()}];
      columns.resize(law.parameters.size());
      for (std::size_t i = 0; i < columns.size(); ++i) columns[i].push_back(round % 7 == 3 ? kNaN : law.parameters[i]);
    }
  }
  for (const auto& [kind, columns] : mixtures) {
    const Column packed = run(kind.first + ".draw", columns)[0];
    const Column scalar = run_at(1, kind.first + ".draw", columns)[0];
    for (std::size_t i = 0; i < scalar.size(); ++i) {
      ASSERT_TRUE(is_close(packed[i], scalar[i], 1e-10, 1e-13)) << kind.first << " in chain " << i;
    }
  }
}

/// The law within the bounds, with the differences taken in the smaller tail.
Reference within(Reference law, double from, double to) {
  const long double before = law.quantile ? from : std::ceil(from) - 1;
  const bool upper = from > law.first && law.cdf(before) > 0.5;
  const auto mass = [=, whole = law, start = upper ? law.survival(before) : law.cdf(before)](long double x) {
    return upper ? start - whole.survival(x) : whole.cdf(x) - start;
  };
  law.cdf = [=, total = mass(law.quantile ? to : std::floor(to))](long double x) { return mass(x) / total; };
  return law;
}

TEST_P(VariateTest, TruncatedFollowsItsDistribution) {
  // Plain draws meet some of these bounds now and then, and others never.
  const std::vector<std::tuple<Case, double, double>> laws{
      {{"dnorm", {1, 4}}, -kInf, 0.8},
      {{"dnorm", {0, 1}}, 100, kInf},
      {{"dnorm", {0, 1}}, -40.01, -40},
      {{"dlnorm", {0, 1}}, -1, 1e-20},
      {{"dlogis", {0, 2}}, 900, 901},
      {{"ddexp", {1, 1}}, 0, 2.5},
      {{"dexp", {2}}, 1000, kInf},
      {{"dweib", {200, 1}}, 0, 0.01},
      {{"dpar", {2, 1}}, 0, 5},
      {{"dunif", {0, 3}}, 2, 9},
      {{"dgamma", {2, 1}}, 3.5, kInf},
      {{"dgamma", {1e-9, 1}}, 1e-30, 2},
      {{"dgamma", {900, 3}}, 0, 20},
      {{"dbeta", {2, 3}}, 0.7, 1},
      {{"dbeta", {40, 0.5}}, 0.1, 0.2},
      {{"dt", {0, 1, 1}}, 1e6, kInf},
      {{"df", {4, 9}}, 3, 5},
      {{"dchisqr", {3}}, 7, 8},
      {{"dgen.gamma", {2, 1, 3}}, 1.5, 9},
      {{"dinvgamma", {2, 1}}, 0, 0.2},
      {{"dscaled.gamma", {2, 3}}, 5, 50},
      {{"dbetabin", {1e-12, 1e-12, 12}}, 2, 9},
      {{"dbetabin", {1.5, 6, 20}}, 9, 17},
      {{"dnt", {0.8, 4, 6}}, -kInf, 0.5},
      {{"dnchisqr", {3, 2}}, 6, kInf},
      {{"dpois", {0.1}}, 1, kInf},
      {{"dpois", {2}}, 11.5, 14.5},
      {{"dbin", {0.8, 30}}, -2, 20},
      {{"dnegbin", {0.3, 2}}, 9, 30},
      {{"dcat", {50, 1, 0, 2, 9}}, 2, 4},
      {{"dbern", {0.01}}, 1, 1},
      {{"dhyper", {30, 20, 12, 2}}, 0, 6},
  };
  constexpr std::size_t kFewer = kDraws / 8;  // a search takes long
  for (const auto& [law, from, to] : laws) {
    Columns inputs = with_parameters({to}, law.parameters);
    inputs.insert(inputs.begin(), Column(kFewer, from));
    const Column draws = run(law.name + ".draw_truncated", inputs)[0];
    EXPECT_LT(ks_distance(draws, within(reference(law), from, to)), dkw_bound(kFewer)) << law.text();
    EXPECT_GE(std::ranges::min(draws), from) << law.text();
    EXPECT_LE(std::ranges::max(draws), to) << law.text();

    // Other lanes now have other bounds, and so take other ways.
    inputs[0].resize(64);
    for (std::size_t i = 0; i < 64; i += 2) inputs[0][i] = i % 4 == 0 ? kNaN : -kInf;
    const Column mixed = run(law.name + ".draw_truncated", inputs)[0];
    for (std::size_t i = 1; i < 64; i += 2) ASSERT_EQ(mixed[i], draws[i]) << law.text();
  }
}

TEST_P(VariateTest, TruncatedIsNaNWithoutMass) {
  const auto nan = testing::Each(testing::IsNan());
  EXPECT_THAT(run("dnorm.draw_truncated", {{2, 1, kNaN, 0, 0}, {1, 1, 1, kNaN, 1}, {0}, {1, 1, 1, 1, -1}})[0], nan);
  EXPECT_THAT(run("dgamma.draw_truncated", {{-2, 1}, {-1, 2}, {1, -1}, {1}})[0], nan);
  EXPECT_THAT(run("dpois.draw_truncated", {{1.2, 1}, {1.8, 5}, {3, 0}})[0], nan);
  EXPECT_THAT(run("dnorm.draw_truncated", {{1e-30}, {2e-30}, {0}, {1}})[0][0], testing::DoubleNear(1.5e-30, 0.5e-30))
      << "this interval has mass, though its ends have the same tails";
}

TEST_P(VariateTest, BothNormalsOfABlockAreIndependent) {
  const Columns normals = run("draw_normals", repeated({0}));
  Column sums(kDraws);
  for (std::size_t i = 0; i < kDraws; ++i) sums[i] = normals[0][i] + normals[1][i];
  EXPECT_LT(ks_distance(normals[1], reference({"dnorm", {0, 1}})), dkw_bound(kDraws));
  EXPECT_LT(ks_distance(sums, reference({"dnorm", {0, 0.5}})), dkw_bound(kDraws));
  EXPECT_LT(std::abs(correlation(normals[0], normals[1])), correlation_bound(kDraws));
}

// Half of these values are below 1e-300. Under exp(-10000), P(X <= x) is proportional to x^shape.
TEST_P(VariateTest, TinyGammaShapeKeepsItsLogarithm) {
  constexpr long double kFloor = -10000;
  for (const double shape : {1e-3, 1e-7}) {
    const Columns draws = run("draw_gamma", repeated({shape, 1e-3}));
    const Reference gamma = reference({"dgamma", {shape, 1e-3}});
    const Reference of_log = with_cdf([&](long double x) {
      return gamma.cdf(std::exp(std::max(x, kFloor))) * std::exp(shape * std::min(x - kFloor, 0.0L));
    });
    EXPECT_LT(ks_distance(draws[1], of_log), dkw_bound(kDraws)) << shape;
    for (std::size_t i = 0; i < kDraws; ++i) {
      ASSERT_TRUE(is_close(draws[0][i], std::max(std::exp(draws[1][i]), DBL_MIN), 1e-14));
    }
  }
}

// Two in five of these values round to 0 or to 1.
TEST_P(VariateTest, TinyBetaShapesKeepBothLogarithms) {
  const Columns draws = run("draw_beta", repeated({0.002, 0.005}));
  const Reference beta = reference({"dbeta", {0.002, 0.005}});
  const Reference mirrored = reference({"dbeta", {0.005, 0.002}});
  const Reference of_log_odds = with_cdf([&](long double x) {
    const long double tail = 1 / (1 + std::exp(std::abs(x)));
    return x < 0 ? beta.cdf(tail) : mirrored.survival(tail);
  });
  Column log_odds(kDraws);
  for (std::size_t i = 0; i < kDraws; ++i) {
    log_odds[i] = draws[1][i] - draws[2][i];
    ASSERT_NEAR(draws[0][i], std::exp(draws[1][i]), 1e-15);
    ASSERT_NEAR(draws[0][i], -std::expm1(draws[2][i]), 1e-15);
  }
  EXPECT_LT(ks_distance(log_odds, of_log_odds), dkw_bound(kDraws));
}

// At these sizes each law is within 1e-6 of a normal one.
TEST_P(VariateTest, HugeParametersLoseNoPrecision) {
  const std::vector<std::tuple<Case, double, double>> laws{
      {{"dpois", {1e15}}, 1e15, 1e15}, {{"dbin", {0.25, 4e14}}, 1e14, 0.75e14}, {{"dgamma", {1e18, 1}}, 1e18, 1e18}};
  for (const auto& [law, mean, variance] : laws) {
    EXPECT_LT(ks_distance(draw(law), reference({"dnorm", {mean, 1 / variance}})), dkw_bound(kDraws)) << law.text();
  }
}

// Conjugate updates call these two with no check of the parameters.
TEST_P(VariateTest, UncheckedDrawsAreNaNForInvalidParameters) {
  const Column bad{0, -1, kInf, -kInf, kNaN};
  for (const char* name : {"draw_gamma", "draw_beta"}) {
    for (const Columns& parameters : {Columns{bad, {2}}, Columns{{2}, bad}, Columns{{0.5}, bad}}) {
      EXPECT_THAT(run(name, parameters), testing::Each(testing::Each(testing::IsNan()))) << name;
    }
  }
}

AT_EVERY_WIDTH(VariateTest);

}  // namespace
}  // namespace manychain::test
