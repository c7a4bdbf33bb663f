// The distributions that are written in the model language, against textbook formulas and plain sums over states.
#include "host/compiler/catalog/library.hpp"

#include <fmt/format.h>

#include <boost/math/distributions/extreme_value.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/inverse_gaussian.hpp>
#include <boost/math/distributions/negative_binomial.hpp>
#include <boost/math/distributions/triangular.hpp>
#include <functional>

#include "tests/compiler/plain_values.hpp"
#include "tests/support/densities.hpp"

namespace manychain::test::library {
namespace {

using oracle::pnorm;
using std::exp;
using std::log;
using std::pow;
using std::sqrt;

struct Continuous {
  std::string stem;
  std::string parameters;
  std::function<double(double)> cdf;
};

// clang-format off
const std::vector<Continuous>& continuous() {
  static const std::vector<Continuous> rows{
    {"bs", "0.7, 1.3", [](double x) { return pnorm((sqrt(x / 1.3) - sqrt(1.3 / x)) / .7); }},
    {"burrX", "0.7, 1.3", [](double x) { return pow(1 - exp(-pow(1.3 * x, 2)), .7); }},
    {"burrXII", "0.7, 1.3", [](double x) { return 1 - pow(1 + pow(x, 1.3), -.7); }},
    {"exp.power", "0.7, 1.3", [](double x) { return 1 - exp(1 - exp(pow(1.3 * x, .7))); }},
    {"exp.weib", "0.7, 1.3", [](double x) { return pow(1 - exp(-pow(x, .7)), 1.3); }},
    {"ext.exp", "0.7, 1.3", [](double x) { return (1 - exp(-1.3 * x)) / (1 - .3 * exp(-1.3 * x)); }},
    {"ext.weib", "0.7, 1.3", [](double x) { return (1 - exp(-pow(x, .7))) / (1 + .3 * exp(-pow(x, .7))); }},
    {"flex.weib", "0.7, 1.3", [](double x) { return 1 - exp(-exp(.7 * x - 1.3 / x)); }},
    {"gen.exp", "0.7, 1.3", [](double x) { return pow(1 - exp(-1.3 * x), .7); }},
    {"gp.weib", "0.7, 1.3", [](double x) { return 1 - exp(1 - pow(1 + pow(x, .7), 1.3)); }},
    {"gpz", "0.7, 1.3", [](double x) { return 1 - exp(1.3 / .7 * (1 - exp(.7 * x))); }},
    {"gumbel", "0.7, 1.3", [](double x) { return cdf(boost::math::extreme_value(.7, 1 / 1.3), x); }},
    {"inv.gauss", "0.7, 1.3", [](double x) { return cdf(boost::math::inverse_gaussian(.7, 1.3), x); }},
    {"inv.weib", "0.7, 1.3", [](double x) { return exp(-pow(x / 1.3, -.7)); }},
    {"lin.fr", "0.7, 1.3", [](double x) { return 1 - exp(-.7 * x - .65 * x * x); }},
    {"logistic.exp", "0.7, 1.3", [](double x) { return 1 - 1 / (1 + pow(exp(1.3 * x) - 1, .7)); }},
    {"log.logis", "0.7, 1.3", [](double x) { return 1 / (1 + pow(x / 1.3, -.7)); }},
    {"log.weib", "0.7, 1.3", [](double x) { return 1 - exp(-exp((x - .7) / 1.3)); }},
    {"weib.modified", "0.7, 1.3, 0.4", [](double x) { return 1 - exp(-.7 * pow(x, 1.3) * exp(.4 * x)); }},
    {"weib.modified", "1e-9, 0.2, 12", [](double x) { return -std::expm1(-1e-9 * pow(x, .2) * exp(12 * x)); }},
    {"weib.modified", "0.7, 1.3, 0", [](double x) { return 1 - exp(-.7 * pow(x, 1.3)); }},
    {"weib3", "0.7, 1.3, -1", [](double x) { return 1 - exp(-1.3 * pow(x + 1, .7)); }},
    {"gev", "0.7, 1.3, 0.4", [](double x) { return exp(-pow(1 + .4 * (x - .7) / 1.3, -2.5)); }},
    {"gev", "0.7, 1.3, -0.4", [](double x) { return exp(-pow(1 - .4 * (x - .7) / 1.3, 2.5)); }},
    {"gev", "0.7, 1.3, 0", [](double x) { return cdf(boost::math::extreme_value(.7, 1.3), x); }},
    {"gpar", "0.1, 1.3, -0.4", [](double x) { return 1 - pow(1 - .4 * (x - .1) / 1.3, 2.5); }},
    {"gpar", "0.1, 1.3, 0", [](double x) { return 1 - exp(-(x - .1) / 1.3); }},
    {"gen.f", "3, 5, -1, 4", [](double x) { return cdf(boost::math::fisher_f(3, 5), 2 * (x + 1)); }},
    {"trap", "0, 1, 1, 3", [](double x) { return cdf(boost::math::triangular(0, 1, 3), x); }},
    {"trap", "0, 0.5, 1.5, 2", [](double x) { return x < .5 ? x * x / 1.5 : x < 1.5 ? (x - .25) / 1.5 : 1 - pow(2 - x, 2) / 1.5; }},
    {"normmix", "c(0, 2), c(1, 4), c(1, 3)", [](double x) { return (pnorm(x) + 3 * pnorm(2 * (x - 2))) / 4; }},
  };
  return rows;
}
// clang-format on

TEST(Library, ContinuousOnesHaveTheirTextbookDistributionFunctions) {
  constexpr double kStep = 1e-5;
  for (const auto& [stem, parameters, cdf] : continuous()) {
    const bool inverts = catalog::library().at("d" + stem).quantile != nullptr;
    for (const double x : {0.3, 1.1, 1.8}) {
      const std::string text =
          fmt::format("x <- c(p{0}({2} * u, {1}), d{0}({2} * u, {1}), {3})", stem, parameters, x,
                      inverts ? fmt::format("q{}({} * u, {})", stem, cdf(x), parameters) : fmt::to_string(x));
      for (const std::string u : {"u <- 1  ", "u ~ dexp(1)  "})
        EXPECT_THAT(values_of({u + text}), are_near({cdf(x), (cdf(x + kStep) - cdf(x - kStep)) / (2 * kStep), x}, 1e-7))
            << text;
    }
  }
}

TEST(Library, ExtremeValuesEndWhereTheirShapeSays) {
  EXPECT_THAT(values_of({"x <- c(dgev(-3, 0, 1, 0.5), pgev(-3, 0, 1, 0.5), dgev(3, 0, 1, -0.5), pgev(3, 0, 1, -0.5), "
                         "dgpar(3, 0, 1, -0.5), pgpar(3, 0, 1, -0.5), dgpar(-1, 0, 1, 1))"}),
              are_near({0, 0, 0, 1, 0, 1, 0}));
}

TEST(Library, GeometricCountsTrials) {
  EXPECT_THAT(
      values_of({"x <- c(dgeom(0:2, 0.25), dgeom(1.5, 0.25), pgeom(c(0.5, 2.5), 0.25), qgeom(c(0.2, 0.3), 0.25))"}),
      are_near({0, 0.25, 0.1875, 0, 0, 0.4375, 1, 2}));
}

/// Of the observed nodes, where `u` is an unknown with the value 1.
double likelihood(const std::string& relations, const std::string& data) {
  return exp(1 + log_joint_of({"u ~ dexp(1)  " + relations, data}));
}

TEST(Library, OrderedResponsesHaveTheChancesBetweenTheirCuts) {
  for (int y = 1; y <= 3; ++y) {
    const auto between = [&](const auto& cdf) {
      return (y == 3 ? 1 : cdf(2.0 * y - 3)) - (y == 1 ? 0 : cdf(2.0 * y - 5));
    };
    EXPECT_NEAR(likelihood("y ~ dordered.logit(u, c(0, 2))", fmt::format("y <- {}", y)), between(oracle::ilogit),
                1e-12);
    EXPECT_NEAR(likelihood("y ~ dordered.probit(u, c(0, 2))", fmt::format("y <- {}", y)), between(pnorm), 1e-12);
  }
}

/// Over all paths of a hidden chain of two states, 0 and 1. `step(t, from, to)` also gives the start, at t = 0.
template <class Step, class Seen>
double over_paths(int length, const Step& step, const Seen& seen) {
  double total = 0;
  for (int path = 0; path < 1 << length; ++path) {
    double chance = 1;
    for (int t = 0; t < length; ++t)
      chance *= step(t, t == 0 ? 0 : path >> (t - 1) & 1, path >> t & 1) * seen(t, path >> t & 1);
    total += chance;
  }
  return total;
}

/// A negative outcome is missing.
double bernoulli(int outcome, double p) { return outcome < 0 ? 1 : outcome == 1 ? p : 1 - p; }

std::string as_data(const std::vector<int>& y) {
  std::vector<std::string> words;
  words.reserve(y.size());
  for (const int value : y) words.push_back(value < 0 ? "NA" : std::to_string(value));
  return fmt::format("c({})", fmt::join(words, ", "));
}

TEST(Ecology, DetectionsAreSummedOverTheHiddenStates) {
  const std::array p{0.2, 0.4, 0.5, 0.7};
  const std::string p_data = "; p <- c(0.2, 0.4, 0.5, 0.7)";
  for (const std::vector<int>& y : std::vector<std::vector<int>>{
           {0, 0, 0, 0}, {0, -1, 0, 0}, {1, 0, 0, 0}, {1, -1, 1, 0}, {1, 0, -1, 1}, {1, 1, 0, -1}}) {
    const std::string data = "y <- " + as_data(y) + p_data;
    SCOPED_TRACE(data);
    const auto stays = [](int t, int from, int to) { return t == 0 ? bernoulli(to, 0.6) : from == to ? 1.0 : 0.0; };
    EXPECT_NEAR(likelihood("y ~ dOcc_v(0.6 * u, p * u, 4)", data),
                over_paths(4, stays, [&](int t, int z) { return bernoulli(y[t], z * p.at(t)); }), 1e-14);
    EXPECT_NEAR(likelihood("y ~ dOcc_s(probDetect = 0.3 * u, probOcc = 0.6, len = 4)", data),
                over_paths(4, stays, [&](int t, int z) { return bernoulli(y[t], z * 0.3); }), 1e-14);
    const auto turns = [](int t, int from, int to) { return bernoulli(to, t == 0 ? 0.6 : from == 1 ? 0.8 : 0.1); };
    const std::string seasons = "y <- structure(" + as_data(y) + ", dim = c(2, 2))" + p_data;
    EXPECT_NEAR(
        likelihood("y ~ dDynOcc_ssm(0.6 * u, 0.8, 0.1, matrix(p, 2, 2), c(1, 1), c(2, 2))", seasons),
        over_paths(2, turns,
                   [&](int t, int z) { return bernoulli(y[t], z * p.at(t)) * bernoulli(y[t + 2], z * p.at(t + 2)); }),
        1e-14);
    EXPECT_NEAR(likelihood("y ~ dDynOcc_ssv(0.6 * u, 0.8, 0.1, p[1:2], c(1, 2), c(2, 2))", seasons),
                over_paths(2, turns,
                           [&](int t, int z) {
                             return bernoulli(t == 0 ? y[0] : -1, z * p.at(t)) * bernoulli(y[t + 2], z * p.at(t));
                           }),
                1e-14);
    if (y[0] != 1) continue;
    const auto survives = [&](int t, int from, int to) { return bernoulli(to, t == 0 ? 1 : from * (1 - p.at(t - 1))); };
    EXPECT_NEAR(likelihood("y ~ dCJS_vv(1 - p[1:3] * u, p, 4)", data),
                over_paths(4, survives, [&](int t, int z) { return t == 0 ? 1 : bernoulli(y[t], z * p.at(t)); }),
                1e-14);
  }
  EXPECT_THAT(error_of({"u ~ dunif(0, 1)  y ~ dOcc_v(u, c(u, u, u), 2)", "y <- c(0, 1)"}),
              testing::HasSubstr("do not fit"));
  EXPECT_THAT(error_of({"u ~ dunif(0, 1)  y ~ dCJS_ss(u, u, 2)", "y <- c(0, 1)"}),
              testing::HasSubstr("which `dCJS` cannot give"));
}

TEST(Ecology, AHiddenMarkovModelIsSummedOverItsPaths) {
  const std::vector y{1, 3, 2, -1, 2, 1, 3, 3, 1, 2};
  const auto step = [](int t, int from, int to) { return bernoulli(to, t == 0 ? 0.3 : from == 1 ? 0.9 : 0.05 * t); };
  const auto seen = [&](int t, int z) {
    return y[t] < 0 ? 1 : z == 0 ? 0.1 * (2 * y[t] - 1) + (y[t] == 3 ? 0.1 : 0) : 0.5 - y[t] / 12.0;
  };
  const std::string model = R"(
      O[1, 1:3] <- c(0.1, 0.3, 0.6 * u)  O[2, 1:3] <- 0.5 - (1:3) / 12
      for (t in 1:9) { G[1, 1:2, t] <- c(1 - 0.05 * t * u, 0.05 * t)  G[2, 1:2, t] <- c(0.1, 0.9) }
      y ~ dDHMM(c(0.7, 0.3), O, G, len = 10))";
  EXPECT_NEAR(likelihood(model, "y <- " + as_data(y)) / over_paths(10, step, seen), 1, 1e-12);
  EXPECT_THAT(error_of({"y ~ dHMM(c(1, 0), diag(2), matrix(c(0.5, 0.5, 0.1, 0.9), 2, 2), 2, 1)", "y <- 1:2"}),
              testing::HasSubstr("not allowed"));
}

TEST(Ecology, CountsAreSummedOverAbundance) {
  const std::array p{0.2, 0.4, 0.7};
  for (const std::vector<int>& y : std::vector<std::vector<int>>{{0, 0, 0}, {3, 1, 7}, {2, -1, 2}}) {
    const auto exact = [&](int least, int most, bool is_poisson, bool has_beta) {
      double total = 0;
      for (int n = least; n <= most; ++n) {
        double chance = is_poisson ? oracle::dpois(n, 5) : pdf(boost::math::negative_binomial(4, 1 / 2.25), n);
        for (int j = 0; j < 3; ++j) {
          if (y[j] < 0) continue;
          const double a = 3 * p.at(j);
          chance *= y[j] > n   ? 0
                    : has_beta ? oracle::choose(n, y[j]) * std::beta(a + y[j], 3 - a + n - y[j]) / std::beta(a, 3 - a)
                               : oracle::dbin(y[j], p.at(j), n);
        }
        total += chance;
      }
      return total;
    };
    for (const auto& [law, expected] : std::vector<std::pair<std::string, double>>{
             {"dNmixture_v(5 * u, p, -1, -1, 3)", exact(0, 100, true, false)},
             {"dNmixture_v(5 * u, p, Nmin = 9, Nmax = 12, len = 3)", exact(9, 12, true, false)},
             {"dNmixture_v(5 * u, p, 0, 8, 3)", exact(0, 8, true, false)},
             {"dNmixture_BNB_v(5 * u, 0.25, p, 0, 9, 3)", exact(0, 9, false, false)},
             {"dNmixture_BNB_v(5 * u, 0.25, p, -1, -1, 3)", exact(0, 100, false, false)},
             {"dNmixtureAD_BBP_v(5 * u, p, 3, 0, 20, 3)", exact(0, 20, true, true)},
             {"dNmixture_BBNB_v(5 * u, 0.25, p, 3, 0, 20, 3)", exact(0, 20, false, true)},
             {"dBetaBinom_v(8, 3 * p * u, 3 - 3 * p, 3)", exact(8, 8, true, true) / oracle::dpois(8, 5)},
         }) {
      EXPECT_NEAR(likelihood("y ~ " + law, "p <- c(0.2, 0.4, 0.7); y <- " + as_data(y)) / expected, 1, 1e-10)
          << law << as_data(y);
    }
  }
}

}  // namespace
}  // namespace manychain::test::library
