// Cross-validation by refitting, against predictive densities in closed form.
#include <gmock/gmock.h>

#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>
#include <numeric>

#include "manychain/errors.hpp"
#include "manychain/model.hpp"
#include "tests/backend/devices.hpp"
#include "tests/support/statistics.hpp"

namespace manychain::test::refits {
namespace {

using testing::Contains;
using testing::HasSubstr;
using Numbers = std::vector<double>;

constexpr double kNA = std::numeric_limits<double>::quiet_NaN();
constexpr const char* kGrouped = R"(for (i in 1:12) { y[i] ~ dnorm(u[site[i]] + b * x[i], 1) }
                                    for (k in 1:4) { u[k] ~ dnorm(mu, 1) }  mu ~ dnorm(0, 1)  b ~ dnorm(0, 1))";

Arrays grouped_data() {
  return {{"y", {{0.3, 1.9, -0.4, 2.2, 3.1, 1.0, -1.2, 0.4, -0.8, 1.5, 0.1, 2.6}}},
          {"x", {{-1, 0.5, 0, 1, 2, -0.5, -1.5, 0.5, 0, 1, -1, 1.5}}},
          {"site", {{1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4}}}};
}

/// The log marginal density of some observations of that model.
double log_marginal(const std::vector<int>& which) {
  Arrays data = grouped_data();
  const auto size = std::ssize(which);
  Eigen::MatrixXd covariance(size, size);
  Eigen::VectorXd y(size);
  for (int a = 0; a < size; ++a) {
    y(a) = data["y"].values[which[a]];
    for (int b = 0; b < size; ++b) {
      covariance(a, b) = 1 + data["x"].values[which[a]] * data["x"].values[which[b]] +
                         (which[a] / 3 == which[b] / 3 ? 1 : 0) + (a == b ? 1 : 0);
    }
  }
  const Eigen::LLT<Eigen::MatrixXd> factor(covariance);
  return -y.dot(factor.solve(y)) / 2 - factor.matrixLLT().diagonal().array().log().sum() -
         static_cast<double>(size) * std::log(2 * std::numbers::pi) / 2;
}

/// Of the `predicted`, given all that `is_kept`.
template <class IsKept>
double log_predictive(std::vector<int> predicted, const IsKept& is_kept) {
  std::vector<int> kept;
  for (int i = 0; i < 12; ++i) {
    if (is_kept(i)) kept.push_back(i);
  }
  predicted.insert(predicted.end(), kept.begin(), kept.end());
  return log_marginal(predicted) - log_marginal(kept);
}

double log_normal(double x, double mean, double variance) {
  return -(x - mean) * (x - mean) / (2 * variance) - std::log(2 * std::numbers::pi * variance) / 2;
}

const RunOptions kOnCpu{.backend = Backend::kCpu, .execution = Execution::kInterpret};

Summary fit(const std::string& relations, Arrays data, const Refits& refits, const RunOptions& options = kOnCpu,
            bool is_summed = false) {
  return Model::load({.text = "model { " + relations + " }",
                      .arrays = std::move(data),
                      .summed_criteria = is_summed,
                      .refits = refits})
      .run(options);
}

/// An error from 32 batches has the tails of a t, and the false-alarm rate is for all comparisons in this file.
double allowed(double mcse) { return 1.25 * largest_z(60) * mcse + 1e-9; }

void expect_points(const Summary& summary, const Numbers& exact) {
  ASSERT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
  const CrossValidation found = summary.cross_validation.value_or(CrossValidation{});
  ASSERT_EQ(found.pointwise.size(), exact.size());
  for (std::size_t i = 0; i < exact.size(); ++i) {
    EXPECT_NEAR(found.pointwise[i].elpd, exact[i], allowed(found.pointwise[i].mcse)) << found.pointwise[i].name;
    EXPECT_LT(found.pointwise[i].mcse, 0.07);
  }
  EXPECT_NEAR(found.elpd, std::reduce(exact.begin(), exact.end()), allowed(found.mcse));
}

using FoldsTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Devices, FoldsTest, testing::Values("portable", "cuda"), device_suffix);

TEST_P(FoldsTest, FoldsHaveTheClosedForm) {
  const Summary summary = fit(kGrouped, grouped_data(), {.folds = 4}, options());
  const auto points = summary.cross_validation.value_or(CrossValidation{}).pointwise;
  ASSERT_EQ(points.size(), 12);
  Numbers exact(12);
  for (int i = 0; i < 12; ++i) {
    exact[i] = log_predictive({i}, [&](int k) { return points[k].fold != points[i].fold; });
    EXPECT_EQ(std::ranges::count(points, points[i].fold, &CrossValidation::Point::fold), 3);
  }
  expect_points(summary, exact);
}

TEST_P(FoldsTest, GroupsHaveTheClosedForm) {
  Numbers joint(4);
  Numbers apart(4);
  for (int k = 0; k < 4; ++k) {
    const auto is_kept = [k](int i) { return i / 3 != k; };
    joint[k] = log_predictive({3 * k, 3 * k + 1, 3 * k + 2}, is_kept);
    for (int i = 3 * k; i < 3 * k + 3; ++i) apart[k] += log_predictive({i}, is_kept);
  }
  expect_points(fit(kGrouped, grouped_data(), {.leave_out = "site"}, options()), joint);
  expect_points(fit(kGrouped, grouped_data(), {.leave_out = "site", .separately = true}, options()), apart);
}

TEST(FoldKindsTest, CensoredValuesSumsSeriesAndVectors) {
  // A gamma(a, b) rate gives a time the density a b^a / (b + t)^(a + 1), and the survival (b / (b + t))^a.
  expect_points(fit("r ~ dgamma(2, 1)  for (i in 1:2) { t[i] ~ dexp(r)  late[i] ~ dinterval(t[i], 2) }",
                    {{"t", {{0.5, kNA}}}, {"late", {{0, 1}}}}, {.folds = 2}),
                {3 * std::log(1.5 / 3.5), std::log(2 * 9 / std::pow(3.5, 3))});
  const std::string mu = "mu ~ dnorm(0, 1)  ";
  expect_points(fit(mu + "for (i in 1:2) { a[i] ~ dnorm(mu, 2)  b[i] ~ dnorm(0, 2)  s[i] ~ dsum(a[i], b[i]) }",
                    {{"s", {{1, 2}}}}, {.folds = 2}),
                {log_normal(1, 1, 1.5), log_normal(2, 0.5, 1.5)});
  expect_points(fit(mu + "for (i in 2:3) { y[i] ~ dnorm(y[i - 1] + mu, 1) }", {{"y", {{0, 1, 3}}}}, {.folds = 2}),
                {log_normal(1, 1, 1.5), log_normal(2, 0.5, 1.5)});
  expect_points(fit(mu + "m[1] <- mu  m[2] <- 0  for (i in 1:2) { y[i, 1:2] ~ dmnorm(m, P) }",
                    {{"y", {{1, 2, kNA, 0.7}, {2, 2}}}, {"P", {{1, 0, 0, 1}, {2, 2}}}}, {.leave_out = "i"}),
                {log_normal(1, 1, 1.5), log_normal(2, 0.5, 1.5) + log_normal(0.7, 0, 1)});
}

TEST(FoldKindsTest, ThreeNestedLoops) {
  expect_points(
      fit("mu ~ dnorm(0, 1)  for (i in 1:1) { for (j in 1:2) { for (k in 1:1) { y[i, j, k] ~ dnorm(mu, 1) } } }",
          {{"y", {{1, 2}, {1, 2, 1}}}}, {.leave_out = "j"}),
      {log_normal(1, 1, 1.5), log_normal(2, 0.5, 1.5)});
}

// The sites have the likelihoods psi / 4 and 1 - 3 psi / 4, and psi is uniform.
constexpr const char* kOccupancy =
    "psi ~ dunif(0, 1)  for (i in 1:2) { z[i] ~ dbern(psi)  for (j in 1:2) { y[i, j] ~ dbern(z[i] / 2) } }";

TEST(FoldKindsTest, SitesWithHiddenStates) {
  const Arrays data{{"y", {{1, 0, 0, 0}, {2, 2}}}};
  const Numbers exact{std::log(0.0625 / 0.625), std::log(0.0625 / 0.125)};
  expect_points(fit(kOccupancy, data, {.leave_out = "i"}), exact);
  expect_points(fit(kOccupancy, data, {.folds = 2}, kOnCpu, true), exact);

  // The only detection rules out an empty site, so PSIS gives nothing. Without it, both sites have a chance of it.
  const Criteria criteria = fit(kOccupancy, data, {.loo = true}).criteria.value_or(Criteria{});
  ASSERT_EQ(criteria.pointwise.size(), 4);
  const Criteria::Point& detection = criteria.pointwise[0];
  EXPECT_NEAR(detection.elpd_loo, std::log(0.0625 / 0.5), allowed(detection.refit_mcse.value_or(0)));
  EXPECT_TRUE(std::isfinite(criteria.elpd_loo));
  EXPECT_THAT(criteria.warnings, Not(Contains(HasSubstr("withheld"))));
}

TEST(RefitTest, ReplacesThePointsWhoseWeightsFail) {
  const std::string model =
      "mu ~ dnorm(0, 1)  for (i in 1:3) { y[i] ~ dnorm(mu, 1) }  u ~ dnorm(0, 0.01)  w ~ dnorm(u, 1)";
  const Arrays data{{"y", {{0.1, -0.2, 0.3}}}, {"w", {{25}}}};
  const Criteria criteria = fit(model, data, {.loo = true}).criteria.value_or(Criteria{});
  ASSERT_EQ(criteria.pointwise.size(), 4);
  const Criteria::Point& own = criteria.pointwise[0];
  EXPECT_GT(own.pareto_k, criteria.largest_pareto_k);
  EXPECT_NEAR(own.elpd_loo, log_normal(25, 0, 101), allowed(own.refit_mcse.value_or(0)));
  EXPECT_LT(own.refit_mcse.value_or(1), 0.05) << "few of the first 4,000 draws come near, so the fit must go on";
  EXPECT_FALSE(criteria.pointwise[1].refit_mcse);
  double sum = 0;
  for (const Criteria::Point& point : criteria.pointwise) sum += point.elpd_loo;
  EXPECT_DOUBLE_EQ(criteria.elpd_loo, sum);
  EXPECT_GT(criteria.p_loo, 5);
}

TEST(RefitTest, WithholdsAPointThatNeitherWeightsNorARefitCanLeaveOut) {
  const std::string shared =
      "a ~ dnorm(0, 100)  b ~ dnorm(0, 0.01)  s ~ dsum(a, b)  v ~ dnorm(b, 0.01)  w ~ dnorm(u, 1)  ";
  // Under the first prior, another point is refitted.
  for (const char* prior : {"u ~ dnorm(0, 0.01)", "u ~ dnorm(15, 100)"}) {
    const Criteria criteria =
        fit(shared + prior, {{"s", {{3}}}, {"v", {{1}}}, {"w", {{15}}}}, {.loo = true}).criteria.value_or(Criteria{});
    EXPECT_TRUE(std::isnan(criteria.elpd_loo)) << prior;
    EXPECT_THAT(criteria.warnings, Contains(HasSubstr("Neither weights nor a refit can leave out s,"))) << prior;
  }
}

TEST(RefitTest, WithholdsWhatItCannotFind) {
  const auto warnings = [](const std::string& prior) {
    RunOptions options = kOnCpu;
    options.ess = 400;
    const Summary summary =
        fit("for (i in 1:2) { y[i] ~ dnorm(u[i], 1)  u[i] ~ " + prior + " }", {{"y", {{0, 1}}}}, {.folds = 2}, options);
    const CrossValidation found = summary.cross_validation.value_or(CrossValidation{});
    EXPECT_TRUE(std::isnan(found.elpd));
    return found.warnings;
  };
  EXPECT_THAT(warnings("dflat()"), Contains(HasSubstr("improper")));
  EXPECT_THAT(warnings("dnorm(0, 1e-14)"), Contains(HasSubstr("Too few draws")));
}

TEST(RefitTest, RefusesFoldsThatCannotBeMade) {
  const auto refused = [](const std::string& cause, const std::string& model, const Arrays& data,
                          const Refits& refits) {
    EXPECT_THAT([&] { return fit(model, data, refits); }, testing::ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refused("only 12 observations", kGrouped, grouped_data(), {.folds = 13});
  refused("at least 2", kGrouped, grouped_data(), {.folds = 1});
  refused("`sight` gives 0", kGrouped, grouped_data(), {.leave_out = "sight"});
  refused("other data depend on the missing value",
          "m ~ dnorm(0, 1)  x ~ dnorm(m, 1)  c ~ dinterval(x, 0)  y ~ dnorm(x, 1)", {{"c", {{1}}}, {"y", {{1}}}},
          {.folds = 2});
}

}  // namespace
}  // namespace manychain::test::refits
