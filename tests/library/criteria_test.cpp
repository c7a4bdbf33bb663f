// Criteria and predictions against quadrature over the one parameter that all observations of a model share.
#include <fmt/format.h>

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <functional>
#include <map>
#include <numbers>
#include <set>

#include "manychain/model.hpp"
#include "tests/library/checked_models.hpp"
#include "tests/library/checks.hpp"

namespace manychain::test {
namespace {

using Curve = std::function<double(double)>;
using Curves = std::map<std::string, Curve>;

/// The 8,192 draws behind the criteria then lie far enough apart to be independent.
const RunOptions kLongRun{.ess = 5e4, .chains = 512};
constexpr double kSampled = 8192;

double normal_pdf(double x, double mean, double variance) {
  return std::exp(-(x - mean) * (x - mean) / (2 * variance)) / std::sqrt(2 * std::numbers::pi * variance);
}

double poisson_mass(int from, int to, double mean) {
  double mass = 0;
  for (int k = from; k <= to; ++k) mass += pdf(boost::math::poisson(mean), k);
  return mass;
}

/// That of a standard normal parameter, on a grid.
class Posterior {
 public:
  explicit Posterior(const Curves& likelihoods, const std::string& left_out = "") {
    for (int i = -kHalf; i <= kHalf; ++i) {
      double weight = normal_pdf(i * kStep, 0, 1) * kStep;
      for (const auto& [name, likelihood] : likelihoods) weight *= name == left_out ? 1 : likelihood(i * kStep);
      weights_.push_back(weight);
      evidence_ += weight;
    }
  }

  [[nodiscard]] double evidence() const { return evidence_; }

  [[nodiscard]] double mean(const Curve& f) const {
    double sum = 0;
    for (int i = -kHalf; i <= kHalf; ++i) sum += weights_[i + kHalf] > 0 ? weights_[i + kHalf] * f(i * kStep) : 0;
    return sum / evidence_;
  }

  [[nodiscard]] double variance(const Curve& f) const {
    return mean([&, centre = mean(f)](double m) { return std::pow(f(m) - centre, 2); });
  }

  /// Of a mean over the sample.
  [[nodiscard]] double error(const Curve& f) const { return std::sqrt(variance(f) / kSampled); }

  [[nodiscard]] double error_of_variance(const Curve& f) const {
    return error([&, centre = mean(f)](double m) { return std::pow(f(m) - centre, 2); });
  }

 private:
  static constexpr int kHalf = 100;
  static constexpr double kStep = 0.03;

  std::vector<double> weights_;
  double evidence_ = 0;
};

/// A point's elpd against a fit without it. `without_loo` are those for which it must be withheld.
void expect_criteria(const Summary& summary, const Curves& likelihoods, const std::set<std::string>& without_loo = {}) {
  EXPECT_THAT(summary.problems, testing::IsEmpty());
  const Criteria& found = summary.criteria.value();
  const Posterior all(likelihoods);
  const double z = largest_z(likelihoods.size() + 3);
  ASSERT_EQ(found.pointwise.size(), likelihoods.size());
  double waic = 0;
  double waic_error = 0;
  double elpd = 0;
  for (const Criteria::Point& point : found.pointwise) {
    ASSERT_TRUE(likelihoods.contains(point.name)) << point.name;
    const Curve& likelihood = likelihoods.at(point.name);
    const Curve logarithm = [&](double m) { return std::log(likelihood(m)); };
    waic -= 2 * (std::log(all.mean(likelihood)) - all.variance(logarithm));
    waic_error += 2 * (all.error(likelihood) / all.mean(likelihood) + all.error_of_variance(logarithm));
    elpd += point.elpd_loo;
    if (without_loo.contains(point.name)) {
      EXPECT_TRUE(std::isnan(point.elpd_loo)) << point.name;
      continue;
    }
    const double exact = all.evidence() / Posterior(likelihoods, point.name).evidence();
    EXPECT_NEAR(point.elpd_loo, std::log(exact), z * all.error([&](double m) { return exact / likelihood(m); }) + 1e-9)
        << point.name;
  }
  EXPECT_THAT(found.elpd_loo, testing::NanSensitiveDoubleNear(elpd, 1e-9));
  EXPECT_NEAR(found.waic, waic, z * waic_error);
  const Curve deviance = [&](double m) {
    double sum = 0;
    for (const auto& [name, likelihood] : likelihoods) sum -= 2 * std::log(likelihood(m));
    return sum;
  };
  EXPECT_NEAR(found.p_dic, all.variance(deviance) / 2, z * all.error_of_variance(deviance) / 2);
  EXPECT_NEAR(found.dic - found.p_dic, all.mean(deviance), z * all.error(deviance));
}

const Prediction& prediction(const Summary& summary, const std::string& name) {
  const auto found = std::ranges::find(summary.predictions, name, &Prediction::name);
  if (found == summary.predictions.end()) throw std::out_of_range("no prediction of " + name);
  return *found;
}

/// `means` are those given the parameter.
void expect_predictions(const Summary& summary, const Posterior& posterior, const Curves& means) {
  for (const auto& [name, mean] : means) {
    const Prediction& found = prediction(summary, name);
    EXPECT_NEAR(found.mean, posterior.mean(mean), largest_z(means.size()) * found.sd / std::sqrt(kLongRun.ess)) << name;
  }
}

TEST(Criteria, CountDefinedDistributionsAndWinbugsCensoring) {
  const Summary summary = Model::load({.text = R"(
      distribution dtilted(x, rate) on reals(0, 1) { return(log(rate / expm1(rate)) + rate * x) }
      function qtilted(p, rate) { return(log1p(p * expm1(rate)) / rate) }
      model {
        m ~ dnorm(0, 1)
        u ~ dtilted(exp(m / 2))
        for (i in 1:2) { t[i] ~ dexp(exp(m)) C(0.7, )  g[i] ~ dgumbel(m, 1) C(, 0.5) }
        n ~ dpois(exp(m)) C(1, 2)
        cut ~ dgeom(ilogit(m)) T(2, )
        y[1:3] ~ dOcc_s(0.8, ilogit(m), 3)
        free ~ dnorm(0, 1)  holds <- 1  holds ~ dconstraint(free > 0)
      })",
                                       .monitors = {"m"},
                                       .arrays = {{"u", {{0.4}}},
                                                  {"t", {{0.2, kMissing}}},
                                                  {"g", {{0.1, kMissing}}},
                                                  {"cut", {{3}}},
                                                  {"y", {{1, kMissing, 0}}}},
                                       .predict = Predict::kPosterior,
                                       .criteria = true})
                              .run(kLongRun);
  using std::exp;
  const auto chance = [](double m) { return 1 / (1 + exp(-m)); };
  const Curves likelihoods{{"u", [](double m) { return exp(m / 2) * exp(0.4 * exp(m / 2)) / std::expm1(exp(m / 2)); }},
                           {"t[1]", [](double m) { return exp(m - 0.2 * exp(m)); }},
                           {"t (censored)[2]", [](double m) { return exp(-0.7 * exp(m)); }},
                           {"g[1]", [](double m) { return exp(m - 0.1 - exp(m - 0.1)); }},
                           {"g (censored)[2]", [](double m) { return exp(-exp(m - 0.5)); }},
                           {"n (censored)", [](double m) { return poisson_mass(1, 2, exp(m)); }},
                           {"cut", [&](double m) { return chance(m) * (1 - chance(m)); }},
                           {"y[1]", [&](double m) { return 0.8 * chance(m) * (1 - chance(m)); }}};
  expect_criteria(summary, likelihoods);
  expect_predictions(summary, Posterior(likelihoods),
                     {{"u", [](double m) { return -1 / std::expm1(-exp(m / 2)) - exp(-m / 2); }},
                      {"g[1]", [](double m) { return m + std::numbers::egamma; }},
                      {"t (censored)[2]", likelihoods.at("t (censored)[2]")},
                      {"cut", [&](double m) { return 1 + 1 / chance(m); }},
                      {"y[3]", [&](double m) { return 0.8 * chance(m); }}});
}

TEST(PriorPrediction, LeavesOutTransformedDataAndKeepsConstraints) {
  const Summary summary = checked("z <- log(y)  z ~ dnorm(m, 1)  holds ~ dconstraint(m > 0)",
                                  {{"y", {{1e6}}}, {"holds", {{1}}}}, Predict::kPrior)
                              .run(kLongRun);
  ASSERT_EQ(summary.predictions.size(), 1);
  const Prediction& z = prediction(summary, "z");
  EXPECT_NEAR(z.mean, std::sqrt(2 / std::numbers::pi), largest_z(1) * z.sd / std::sqrt(kLongRun.ess));
}

TEST(Criteria, CountCensoredAndRoundedValues) {
  const Summary summary = checked(R"(
      for (i in 1:4) { t[i] ~ dweib(2, exp(m))  over[i] ~ dinterval(t[i], limit[i]) }
      for (j in 1:3) { z[4 - j] ~ dnorm(m, 1) T(-1, 3)  bin[j] ~ dinterval(z[j], c(-2, 0, 1, 5)) }
      for (j in 1:3) { n[j] ~ dpois(12 * exp(m / 4)) T(7.5, ) }
      many ~ dinterval(n[1], c(9, 12))  heaped[1] ~ dround(n[2], -1)  heaped[2] ~ dround(n[3], -1)
      for (j in 1:2) { x[j] ~ dnorm(m, 1)  read[j] ~ dround(x[j], digits[j]) }
      u ~ dnorm(0, 1)  grade ~ dinterval(u, c(m - 1, m + 0.5))
      both ~ dnorm(m, 1)  above ~ dinterval(both, -0.5)  below ~ dinterval(both, 1)
      end ~ dexp(exp(m))  ended ~ dinterval(0.7, end))",
                                  {{"t", {{0.5, kMissing, 1.2, kMissing}}},
                                   {"over", {{0, 1, 0, 0}}},
                                   {"limit", {{2, 1.1, 2, 0.8}}},
                                   {"bin", {{1, 2, 3}}},
                                   {"many", {{1}}},
                                   {"heaped", {{10, 20}}},
                                   {"read", {{0.3, 0.4}}},
                                   {"digits", {{1, 5}}},
                                   {"grade", {{1}}},
                                   {"above", {{1}}},
                                   {"below", {{0}}},
                                   {"ended", {{0}}}})
                              .run(kLongRun);
  const auto survival = [](double t) { return [=](double m) { return std::exp(-std::exp(m) * t * t); }; };
  const auto density = [&](double t) { return [=](double m) { return 2 * std::exp(m) * t * survival(t)(m); }; };
  const auto between = [](double a, double b) {
    return [=](double m) { return normal_cdf(b - m) - normal_cdf(a - m); };
  };
  const auto bin = [&](double a, double b) { return [=](double m) { return between(a, b)(m) / between(-1, 3)(m); }; };
  const auto count = [](int a, int b) {
    return [=](double m) {
      return poisson_mass(a, b, 12 * std::exp(m / 4)) / (1 - poisson_mass(0, 7, 12 * std::exp(m / 4)));
    };
  };
  const Curves likelihoods{{"t[1]", density(0.5)},
                           {"over[2]", survival(1.1)},
                           {"t[3]", density(1.2)},
                           {"over[4]", [&](double m) { return 1 - survival(0.8)(m); }},
                           {"bin[1]", bin(-1, 0)},
                           {"bin[2]", bin(0, 1)},
                           {"bin[3]", bin(1, 3)},
                           {"many", count(10, 12)},
                           {"heaped[1]", count(8, 14)},
                           {"heaped[2]", count(15, 25)},
                           {"read[1]", between(0.25, 0.35)},
                           {"read[2]", between(0.4 - 5e-6, 0.4 + 5e-6)},
                           {"grade", [](double m) { return normal_cdf(m + 0.5) - normal_cdf(m - 1); }},
                           {"above", between(-0.5, 1)},
                           {"ended", [](double m) { return std::exp(-0.7 * std::exp(m)); }}};
  expect_criteria(summary, likelihoods);
  EXPECT_EQ(summary.predictions.size(), likelihoods.size() + 1) << "`below` has a prediction of its own";
  expect_predictions(summary, Posterior(likelihoods),
                     {{"t[1]", [](double m) { return std::tgamma(1.5) * std::exp(-m / 2); }},
                      {"over[2]", survival(1.1)},
                      {"over[4]", survival(0.8)},
                      {"bin[2]", [&](double m) { return 1 + bin(0, 3)(m) + bin(1, 3)(m); }},
                      {"read[1]", [](double m) { return m; }},
                      {"below", between(1, 100)},
                      {"ended", [&](double m) { return 1 - likelihoods.at("ended")(m); }}});
}

TEST(Criteria, CountTheStatesOfAChain) {
  const Summary summary =
      checked("Q <- exp(m / 2) * matrix(c(-1, 0, 1, 0), 2, 2)  for (i in 1:2) { y[i] ~ dmstate(1, i / 4, Q) }",
              {{"y", {{1, 2}}}})
          .run(kLongRun);
  const auto gone = [](double m, double time) { return -std::expm1(-time * std::exp(m / 2)); };
  const Curves likelihoods{{"y[1]", [&](double m) { return 1 - gone(m, 0.25); }},
                           {"y[2]", [&](double m) { return gone(m, 0.5); }}};
  expect_criteria(summary, likelihoods);
  expect_predictions(summary, Posterior(likelihoods), {{"y[2]", [&](double m) { return 1 + gone(m, 0.5); }}});
}

TEST(Criteria, TakeTheMarginalOfAPartlyObservedNode) {
  const std::vector<double> covariance{2, 0.8, 0.5, 0.8, 1, -0.3, 0.5, -0.3, 1.5};
  const Summary summary = checked(R"(
      for (k in 1:3) { mu[k] <- k * m / 2 }
      V <- S * exp(m / 4)  P <- inverse(V)
      for (i in 1:6) { y[i, 1:3] ~ dmnorm(mu, P) }
      v ~ dmnorm.vcov(mu, V)
      for (i in 1:2) { w[i, 1:3] ~ dmt(mu, P, 5) }
      high[1] ~ dinterval(y[5, 1], 0.5)  high[2] ~ dinterval(y[6, 2], 0.5)  high[3] ~ dinterval(w[2, 1], 0.5))",
                                  {{"S", {covariance, {3, 3}}},
                                   {"y",
                                    {{kMissing, 1, 0.5, kMissing, kMissing, kMissing,         //
                                      0.2, kMissing, kMissing, kMissing, kMissing, kMissing,  //
                                      -1, 0.3, kMissing, kMissing, 0.7, kMissing},
                                     {6, 3}}},
                                   {"v", {{kMissing, kMissing, 1}}},
                                   {"w", {{kMissing, kMissing, 1.5, kMissing, -0.4, 2}, {2, 3}}},
                                   {"high", {{1, 0, 1}}}})
                              .run(kLongRun);
  const auto cov = [&](int i, int j, double m) { return covariance[i - 1 + 3 * (j - 1)] * std::exp(m / 4); };
  const auto single = [&](int i, double x) { return [=](double m) { return normal_pdf(x, i * m / 2, cov(i, i, m)); }; };
  // The mean and variance of element j, if element i is x.
  const auto given = [&](int j, int i, double x, double m) {
    const double slope = cov(i, j, m) / cov(i, i, m);
    return std::pair(j * m / 2 + slope * (x - i * m / 2), cov(j, j, m) - slope * cov(i, j, m));
  };
  const auto pair = [&](int i, double x, int j, double y) {
    return [=](double m) { return single(i, x)(m) * normal_pdf(y, given(j, i, x, m).first, given(j, i, x, m).second); };
  };
  const auto student_pair = [&](double third, double other, int j, double m) {
    const auto [mean, variance] = given(j, 3, third, m);
    const double distance = std::pow(third - 1.5 * m, 2) / cov(3, 3, m) + std::pow(other - mean, 2) / variance;
    return std::pow(1 + distance / 5, -3.5) / (2 * std::numbers::pi * std::sqrt(cov(3, 3, m) * variance));
  };
  const Curves likelihoods{{"y[1,2]", pair(2, 0.2, 3, -1)},
                           {"y[2,1]", pair(1, 1, 3, 0.3)},
                           {"y[3,1]", single(1, 0.5)},
                           {"y[5,3]",
                            [&](double m) {
                              const auto [mean, variance] = given(1, 3, 0.7, m);
                              return single(3, 0.7)(m) * normal_cdf((mean - 0.5) / std::sqrt(variance));
                            }},
                           {"high[2]", [&](double m) { return normal_cdf((0.5 - m) / std::sqrt(cov(2, 2, m))); }},
                           {"v[3]", single(3, 1)},
                           {"w[1,2]", [&](double m) { return student_pair(-0.4, 1.5, 2, m); }},
                           {"w[2,3]", [&](double m) {
                              double mass = 0;
                              for (int k = 0; k < 1500; ++k) mass += 0.02 * student_pair(2, 0.51 + 0.02 * k, 1, m);
                              return mass;
                            }}};
  expect_criteria(summary, likelihoods);
  expect_predictions(summary, Posterior(likelihoods),
                     {{"y[1,3]", [](double m) { return 1.5 * m; }},
                      {"high[1]", [&](double m) { return normal_cdf((m / 2 - 0.5) / std::sqrt(cov(1, 1, m))); }}});
}

TEST(Criteria, CountObservedSumsAndSharedMissingValues) {
  const Summary summary = checked(R"(
      for (k in 1:3) { n[k] ~ dpois(k * exp(m / 2)) }  all ~ sum(n, 2)
      a ~ dnorm(m, 1)  b ~ dnorm(1, 0.5)  level ~ dsum(a, b, m)
      for (i in 1:2) { f[i] ~ dbin(ilogit(m), 6)  g[i] ~ dbin(0.3, 4)  votes[i] ~ dsum(f[i], g[i]) }
      seen ~ dpois(2)  unseen ~ dnegbin(ilogit(m), 2)  total ~ dsum(seen, unseen)
      dose ~ dnorm(m, 1)  low ~ dinterval(dose, 0)  effect ~ dbern(ifelse(dose > 0, 0.9, 0.2)))",
                                  {{"all", {{9}}},
                                   {"level", {{2}}},
                                   {"votes", {{5, 3}}},
                                   {"seen", {{1}}},
                                   {"total", {{4}}},
                                   {"low", {{0}}},
                                   {"effect", {{1}}}})
                              .run(kLongRun);
  const auto chance = [](double m) { return 1 / (1 + std::exp(-m)); };
  const auto votes = [&](int total) {
    return [=](double m) {
      double mass = 0;
      for (int g = 0; g <= std::min(total, 4); ++g)
        mass += pdf(boost::math::binomial(4, 0.3), g) * pdf(boost::math::binomial(6, chance(m)), total - g);
      return mass;
    };
  };
  const Curves likelihoods{{"all", [](double m) { return poisson_mass(7, 7, 6 * std::exp(m / 2)); }},
                           {"level", [](double m) { return normal_pdf(2, 2 * m + 1, 3); }},
                           {"votes[1]", votes(5)},
                           {"votes[2]", votes(3)},
                           {"seen", [](double /*m*/) { return poisson_mass(1, 1, 2); }},
                           {"total", [&](double m) { return 4 * std::pow(chance(m), 2) * std::pow(1 - chance(m), 3); }},
                           {"low", [](double m) { return normal_cdf(-m); }},
                           {"effect", [](double /*m*/) { return 0.2; }}};
  expect_criteria(summary, likelihoods, {"low"});
  EXPECT_THAT(summary.criteria.value().warnings,
              testing::Contains(HasSubstr("low (<model>:8), because other data depend on the missing value")));
  expect_predictions(summary, Posterior(likelihoods),
                     {{"all", [](double m) { return 2 + 6 * std::exp(m / 2); }},
                      {"level", [](double m) { return 2 * m + 1; }},
                      {"votes[2]", [&](double m) { return 6 * chance(m) + 1.2; }},
                      {"total", [](double m) { return 1 + 2 * std::exp(-m); }},
                      {"low", normal_cdf}});
}

// With known parameters a point's elpd is its log likelihood.
TEST(Criteria, KeepTheirDigitsInFarTailsAndNarrowIntervals) {
  const Summary summary =
      checked(R"(
      a ~ dexp(1)  far ~ dinterval(a, c(800, 801))
      b ~ dexp(1) T(900, )
      c ~ dnorm(0, 1)  fine ~ dround(c, 12)
      d ~ dexp(1)  open ~ dinterval(d, c(2, endless)))",
              {{"far", {{1}}}, {"b", {{903}}}, {"fine", {{0}}}, {"open", {{1}}}, {"endless", {{HUGE_VAL}}}},
              Predict::kNone)
          .run({.draws = 16});
  const std::map<std::string, double> exact{{"far", -800 + std::log(-std::expm1(-1))},
                                            {"b", -3},
                                            {"fine", std::log(1e-12 * normal_pdf(0, 0, 1))},
                                            {"open", -2}};
  ASSERT_EQ(summary.criteria.value().pointwise.size(), exact.size());
  for (const Criteria::Point& point : summary.criteria.value().pointwise)
    EXPECT_NEAR(point.elpd_loo, exact.at(point.name), 1e-9) << point.name;
}

// Counts this large are normal. Each is at its mean where m is 0, and m moves that by half its deviation.
TEST(Criteria, KeepTheirDigitsAtHugeCounts) {
  const Summary summary =
      checked(R"(
      r <- 1e14 + 5e6 * m  y ~ dpois(r)  k ~ dbin(0.5 + 1.25e-8 * m, 4e14)
      p <- c(0.5 + 1.25e-8 * m, 0.5 - 1.25e-8 * m)  n ~ dmulti(p, 4e14)
      a ~ dpois(5e13)  b ~ dpois(5e13)  s ~ dsum(a, b))",
              {{"y", {{1e14}}}, {"k", {{2e14}}}, {"n", {{2e14, 2e14}}}, {"s", {{1e14}}}}, Predict::kNone)
          .run(kLongRun);
  const Curve likelihood = [](double m) { return normal_pdf(0, 5e6 * m, 1e14); };
  expect_criteria(
      summary,
      {{"y", likelihood}, {"k", likelihood}, {"n[1]", likelihood}, {"s", [&](double) { return likelihood(0); }}});
}

TEST(Predictions, OfThePriorCountObservedFunctions) {
  const Summary summary = checked(R"(
      for (i in 1:length(over)) { t[i] ~ dnorm(m, 1)  over[i] ~ dinterval(t[i], 1) }
      a ~ dpois(2)  b ~ dpois(3)  all ~ dsum(a, b))",
                                  {{"t", {{0.5, kMissing}}}, {"over", {{0, 1}}}, {"all", {{9}}}}, Predict::kPrior)
                              .run(kLongRun);
  EXPECT_EQ(summary.predictions.size(), 3);
  const auto constant = [](double x) { return [=](double /*m*/) { return x; }; };
  expect_predictions(summary, Posterior({}),
                     {{"t[1]", constant(0)}, {"over[2]", constant(normal_cdf(-std::sqrt(0.5)))}, {"all", constant(5)}});
}

// The chains have room for only 1,856 draws of each value.
TEST(Criteria, LoseNoAccuracyWithManyObservations) {
  constexpr int kCount = 9000;
  constexpr double kDraws = 4096;
  constexpr double kPrecision = 19;  // so u is dnorm(y / 20, 20) given y
  const Summary summary =
      fit_of_groups(std::vector(kCount, 1.0), kPrecision, {.draws = 256, .warmup = 2, .chains = 16});
  EXPECT_THAT(summary.problems, testing::IsEmpty());
  const double variance = 1 + 1 / kPrecision;
  const double exact = normal_pdf(1, 0, variance);
  // The mean square of the weights is that of exp((y - u)^2) under the posterior, up to a factor.
  const double weight_variance =
      2 * std::numbers::pi * exact * exact * std::exp(0.95 * 0.95 / 0.9) / std::sqrt(0.9) - 1;
  const double below = normal_cdf(0.95 / std::sqrt(1.05));
  double of_elpd = 0;
  double of_share = 0;
  double of_quantile = 0;
  for (int i = 0; i < kCount; ++i) {
    of_elpd += std::pow(summary.criteria.value().pointwise.at(i).elpd_loo - std::log(exact), 2) / weight_variance;
    of_share += std::pow(summary.predictions.at(i).share_below - below, 2) / (below * (1 - below));
    const double level = normal_cdf((summary.predictions.at(i).quantiles[1] - 0.05) / std::sqrt(1.05));
    of_quantile += std::pow(level - 0.25, 2) / (0.25 * 0.75);
  }
  const double tolerance = largest_z(2) * std::sqrt(2.0 / kCount);
  EXPECT_NEAR(of_elpd * kDraws / kCount, 1, tolerance);
  EXPECT_NEAR(of_share * kDraws / kCount, 1, tolerance);
  EXPECT_LT(of_quantile * kDraws / kCount, 1 + tolerance);
}

// The chains keep the sign of s[2] that they start with. Only the likelihoods of k show it: the tests of convergence
// take a sample of `s` that lacks s[2], and the log density is the same at either sign.
TEST(Criteria, NeedChainsThatAgreeOnThem) {
  constexpr std::size_t kCount = 64;
  const auto start = [](double sign) {
    std::vector<double> s(kCount, kMissing);
    s[1] = sign;
    return Arrays{{"s", {s}}};
  };
  const std::vector<double> y(kCount);
  const Model model = Model::load({.text = R"(model {
      m ~ dnorm(0, 1)  t ~ dunif(0.9, 1.1)
      for (i in 1:length(y)) { s[i] ~ dnorm(0, t)  y[i] ~ dnorm(abs(s[i]), 1) }
      w ~ dnorm(abs(s[2]), 1.0E8)  for (j in 1:2) { k[j] ~ dbern(ilogit(s[2])) } })",
                                   .monitors = {"m"},
                                   .arrays = {{"y", {y}}, {"w", {{1}}}, {"k", {{0, 1}}}},
                                   .init_arrays = {start(-1), start(1)},
                                   .criteria = true});
  expect_problem(model.run({.draws = 32, .warmup = 8}), "The chains disagree on the likelihood of k[1]");
}

}  // namespace
}  // namespace manychain::test
