// The density, the gradient and the draw of summed-out states, against the model's own graph summed by brute force.
#include <gmock/gmock.h>

#include <Eigen/LU>
#include <cmath>

#include "tests/sampling/hidden_models.hpp"
#include "tests/sampling/moves.hpp"
#include "tests/support/bare_chains.hpp"
#include "tests/support/statistics.hpp"

namespace manychain::test {
namespace {

using marginalise::Fate;
using Parameters = std::array<double, 3>;

/// The log of a sum or an integral over hidden nodes, and the means and covariances of those.
struct Marginalised {
  double log_total = 0;
  Eigen::VectorXd means;
  Eigen::MatrixXd covariances;
};

class SummedModel {
 public:
  explicit SummedModel(const TextModel& model)
      : problem_(model.read()), compiled_(api::compile(problem_, {})), job_(api::make_job(problem_, compiled_)) {
    for (graph::Vertex node = 0; node < problem_.graph.size(); ++node) {
      if (is_summed_out(compiled_.plan.marginal->fates[node])) hidden.push_back(node);
      if (problem_.graph.is_unknown(node) && compiled_.plan.uses[node] == plan::Use::kActive) ++unknowns;
    }
    for (const char* name : {"a", "b", "c"}) parameters_.push_back(vertex_named(problem_.graph, name));
  }

  /// Of the graph as it is written.
  [[nodiscard]] double log_joint(const Parameters& at, const Eigen::VectorXd& values) const {
    const graph::Graph& graph = problem_.graph;
    graph::Values state(graph);
    for (std::size_t i = 0; i < at.size(); ++i) state.set(parameters_[i], at.at(i));
    for (int i = 0; i < values.size(); ++i) state.set(hidden[i], values[i]);
    double total = 0;
    for (graph::Vertex node = 0; node < graph.size() && total > -kernels::kInfinity; ++node) {
      if (compiled_.plan.uses[node] != plan::Use::kActive) continue;
      if (!graph.is_stochastic(node)) {
        state.refresh(node);
      } else {
        const auto [law, x] = state.passing_factor(node);
        total += law.log_density(x);
      }
    }
    return std::isnan(total) ? -kernels::kInfinity : total;
  }

  /// An unbounded count goes up to `most`.
  [[nodiscard]] Marginalised enumerate(const Parameters& at, int most) const {
    const auto size = std::ssize(hidden);
    const auto support = [&](int i) {
      return graph::finite_support(problem_.graph, hidden[i]).value_or(graph::WholeRange{0, most});
    };
    Eigen::VectorXd first(size);
    Eigen::VectorXd last(size);
    for (int i = 0; i < size; ++i) std::tie(first[i], last[i]) = std::pair(support(i).first, support(i).last);
    double total = 0;
    Marginalised found{0, Eigen::VectorXd::Zero(size), Eigen::MatrixXd::Zero(size, size)};
    Eigen::VectorXd values = first;
    for (int moved = 0; moved < size;) {
      const double mass = std::exp(log_joint(at, values));
      total += mass;
      if (mass > 0) found.means += mass * values;
      if (mass > 0) found.covariances += mass * values * values.transpose();
      for (moved = 0; moved < size && ++values[moved] > last[moved]; ++moved) values[moved] = first[moved];
    }
    found.means /= total;
    return {std::log(total), found.means, found.covariances / total - found.means * found.means.transpose()};
  }

  /// Differences of a quadratic are exact.
  [[nodiscard]] Marginalised integrate(const Parameters& at) const {
    const auto size = std::ssize(hidden);
    const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(size, size);
    const auto f = [&](const Eigen::VectorXd& x) { return log_joint(at, x); };
    Eigen::MatrixXd precision(size, size);
    Eigen::VectorXd slopes(size);
    for (int i = 0; i < size; ++i) {
      slopes[i] = (f(unit.col(i)) - f(-unit.col(i))) / 2;
      for (int j = 0; j < size; ++j)
        precision(i, j) = f(unit.col(i)) + f(unit.col(j)) - f(unit.col(i) + unit.col(j)) - f(0 * unit.col(i));
    }
    const Eigen::MatrixXd covariances = precision.inverse();
    return {f(covariances * slopes) - std::log(precision.determinant()) / 2, covariances * slopes, covariances};
  }

  /// A trajectory of no length leaves the density and its slopes in the rows, and is followed by a draw.
  [[nodiscard]] ChainValues sweep_at(const Parameters& at, int chains) const {
    std::vector<double> start = job_.starts(1, 1)[0];
    for (std::size_t i = 0; i < at.size(); ++i) start[compiled_.layout.row_of[parameters_[i]]] = at.at(i);
    std::vector<double> settings = hmc_settings(job_);
    settings[compiled_.layout.hmc_tally + kernels::HmcLayout::kLength] = 0;
    return sweep_from(ChainValues(chains, start), job_, compiled_.code.program, interpreter(), 1, settings);
  }

  [[nodiscard]] double log_density(const std::vector<double>& rows) const {
    return vector_at(rows, kernels::kHmcVectors, 0);
  }

  [[nodiscard]] double slope(const std::vector<double>& rows, std::size_t parameter) const {
    const std::vector<graph::Vertex> members = compiled_.plan.hmc.value_or(plan::Hmc{}).members;
    return vector_at(rows, kernels::kCoordinateSlopes,
                     std::ranges::find(members, parameters_[parameter]) - members.begin());
  }

  [[nodiscard]] double value(const std::vector<double>& rows, int node) const {
    return rows[compiled_.layout.row_of[hidden[node]]];
  }
  [[nodiscard]] const marginalise::Marginal& marginal() const { return *compiled_.plan.marginal; }

  std::vector<graph::Vertex> hidden;
  std::size_t unknowns = 0;

 private:
  [[nodiscard]] double vector_at(const std::vector<double>& rows, int vector, std::ptrdiff_t i) const {
    return rows[compiled_.layout.hmc_row + vector * std::ssize(compiled_.plan.hmc.value_or(plan::Hmc{}).members) + i];
  }

  api::Problem problem_;
  api::Compiled compiled_;
  run::Job job_;
  std::vector<graph::Vertex> parameters_;
};

using Oracle = std::function<Marginalised(const Parameters&)>;

/// Bernstein's inequality allows for values that are seldom drawn. All tests together raise a false alarm once in
/// a thousand.
void expect_mean(const Eigen::ArrayXd& draws, double mean) {
  constexpr double kLogOdds = 17;
  const auto count = static_cast<double>(draws.size());
  const double range = std::max(1.0, (draws - mean).abs().maxCoeff());
  const double variance = (draws - draws.mean()).square().mean();
  EXPECT_NEAR(draws.mean(), mean, std::sqrt(2 * variance * kLogOdds / count) + range * kLogOdds / count);
}

void expect_exact(const SummedModel& model, const Oracle& oracle) {
  constexpr int kChains = 8192;
  constexpr double kStep = 1e-4;
  constexpr Parameters kOther{-0.9, 1.1, 0.2};
  constexpr Parameters kHere{0.4, -0.3, 0.7};
  ASSERT_EQ(model.hidden.size() + kHere.size(), model.unknowns);
  const Marginalised exact = oracle(kHere);
  const ChainValues found = model.sweep_at(kHere, kChains);
  EXPECT_NEAR(model.log_density(found[0]) - model.log_density(model.sweep_at(kOther, 1)[0]),
              exact.log_total - oracle(kOther).log_total, 1e-8);
  for (std::size_t i = 0; i < kHere.size(); ++i) {
    const auto moved = [&](double step) {
      Parameters at = kHere;
      at.at(i) += step;
      return oracle(at).log_total;
    };
    EXPECT_NEAR(model.slope(found[0], i), (moved(kStep) - moved(-kStep)) / (2 * kStep), 1e-6) << "parameter " << i;
  }
  Eigen::MatrixXd draws(kChains, model.hidden.size());
  for (int chain = 0; chain < kChains; ++chain) {
    for (int i = 0; i < draws.cols(); ++i) draws(chain, i) = model.value(found[chain], i);
    ASSERT_GT(chain % 16 == 0 ? model.log_joint(kHere, draws.row(chain)) : 0, -kernels::kInfinity);
  }
  for (int i = 0; i < draws.cols(); ++i) {
    SCOPED_TRACE(fmt::format("hidden node {}", i));
    expect_mean(draws.col(i), exact.means[i]);
    for (int j = 0; j <= i; ++j)
      expect_mean((draws.col(i).array() - exact.means[i]) * (draws.col(j).array() - exact.means[j]),
                  exact.covariances(i, j));
  }
}

TEST(SummingOut, MatchesEnumerationOnGeneratedModels) {
  constexpr int kModels = 60;
  int checked = 0;
  for (int seed = 0; seed < kModels; ++seed) {
    const TextModel text = HiddenNetworks(seed).make();
    SCOPED_TRACE(text.text + text.data);
    const SummedModel model(text);
    if (model.hidden.empty() || model.hidden.size() + 3 < model.unknowns) continue;  // over the budget
    if (!std::isfinite(model.enumerate({}, 0).log_total)) continue;                  // the data are impossible
    expect_exact(model, [&](const Parameters& at) { return model.enumerate(at, 0); });
    ++checked;
  }
  EXPECT_GT(checked, kModels * 3 / 4);
}

struct HiddenCase {
  std::string name;
  std::string relations;
  std::string data;
  int most = 0;  // of a count; beyond it lies less than 1e-10 of the mass
};

const auto kNameOfCase = [](const auto& test) { return test.param.name; };

using DiscreteStatesTest = testing::TestWithParam<HiddenCase>;
INSTANTIATE_TEST_SUITE_P(
    SummingOut, DiscreteStatesTest,
    testing::Values(
        HiddenCase{"equal_histories",
                   "for (i in 1:4) { z[i, f[i]] <- 1  for (t in (f[i] + 1):4) { s[i, t] <- p * q"
                   "  z[i, t] ~ dbern(s[i, t] * z[i, t - 1])  y[i, t] ~ dbern(r * z[i, t]) } }",
                   "f <- c(1, 1, 2, 3); y <- structure(c(NA, NA, NA, NA, 1, 1, NA, NA, NA, NA, 0, NA, 0, 0, 0, 0), "
                   ".Dim = c(4, 4))"},
        HiddenCase{"known_histories", "for (i in 1:99) { z[i] ~ dbern(p)  y[i] ~ dbin(z[i] * q * exp(-r), 2) }",
                   fmt::format("z <- c(NA, NA, {0}); y <- c(0, 2, {0})", fmt::join(std::vector(97, 1), ", "))},
        HiddenCase{"tree",
                   "z[1] ~ dbern(p)  for (i in 2:11) { z[i] ~ dbern(ilogit(b + c * z[trunc(i / 2)])) }"
                   "for (i in 1:6) { y[i] ~ dnorm(a * z[i + 5], 2) }",
                   "y <- c(0.3, 1, -1, 2, 0, 0.7)"},
        HiddenCase{"coupled_chains",
                   "z[1] ~ dbern(p)  for (t in 2:5) { z[t] ~ dbern(ilogit(a + 2 * z[t - 1])) }  w[1] ~ dbern(q)"
                   "for (t in 2:5) { w[t] ~ dbern(ilogit(b + w[t - 1] - z[t])) }"
                   "for (t in 1:5) { y[t] ~ dpois(r + z[t] + 2 * w[t]) }",
                   "y <- c(0, 3, 1, 4, 0)"},
        HiddenCase{"poisson", "N ~ dpois(5 * exp(a))  for (j in 1:3) { y[j] ~ dbin(ilogit(b + c * j), N) }",
                   "y <- c(2, 0, 4)", 80},
        HiddenCase{"never_seen", "N ~ dpois(5 * exp(a))  for (j in 1:2) { y[j] ~ dbin(q * r, N) }", "y <- c(0, 0)", 80},
        HiddenCase{"certain_sighting", "N ~ dpois(exp(a))  y ~ dbin(q, N)  u ~ dbin(1, N)", "y <- 1; u <- 3", 30},
        HiddenCase{"negative_binomial", "N ~ dnegbin(p, exp(c))  for (j in 1:3) { y[j] ~ dbin(q, N) }",
                   "y <- c(2, 3, 1)", 150},
        HiddenCase{"binomial", "N ~ dbin(p, 30)  for (j in 1:2) { y[j] ~ dbin(q * r, N) }", "y <- c(20, 16)"},
        HiddenCase{"zero_inflated_mean",
                   "z ~ dbern(r)  for (k in 1:2) { N[k] ~ dpois(z * exp(a))  y[k] ~ dbin(q, N[k]) }", "y <- c(0, 0)",
                   25},
        HiddenCase{"zero_inflated_size",
                   "z ~ dbern(r)  K ~ dpois(3 * p)  N <- z * K  for (j in 1:2) { y[j] ~ dbin(q, N) }", "y <- c(0, 0)",
                   40},
        HiddenCase{"classes_of_sites",
                   "z ~ dbern(r)  N ~ dpois(exp(a + z))  for (j in 1:2) { y[j] ~ dbin(q / (1 + z), N) }",
                   "y <- c(1, 2)", 50},
        HiddenCase{"removal",
                   "N ~ dpois(9 * p)  y[1] ~ dbin(q, N)  y[2] ~ dbin(r, N - y[1])  y[3] ~ dbin(q, N - y[1] - y[2])  u "
                   "~ dbin(r, N)",
                   "y <- c(3, 1, 2); u <- 2", 60},
        HiddenCase{"open_population",
                   "N ~ dpois(2 * p)  S ~ dbin(r, N)  G ~ dpois(q)  for (j in 1:2) { y[j] ~ dbin(q, N)  u[j] ~ dbin(p, "
                   "S + G) }",
                   "y <- c(1, 2); u <- c(3, 1)", 18},
        HiddenCase{
            "two_kinds_of_recruits",
            "G ~ dnegbin(0.9, exp(a))  H ~ dbin(r, 17)  N ~ dpois(q)  y ~ dbin(p, G + H + N)  u ~ dbin(q, G + H + N)",
            "y <- 6; u <- 4", 16},
        HiddenCase{"temporary_emigration",
                   "M ~ dpois(2 * p)  for (k in 1:2) { N[k] ~ dbin(r, M)  for (j in 1:2) { y[j, k] ~ dbin(q, N[k]) } } "
                   " u ~ dbin(p, M)",
                   "y <- structure(c(1, 2, 1, 1), .Dim = c(2, 2)); u <- 1", 18}),
    kNameOfCase);

TEST_P(DiscreteStatesTest, MatchEnumeration) {
  const SummedModel model(hidden_model(GetParam().relations, GetParam().data));
  expect_exact(model, [&](const Parameters& at) { return model.enumerate(at, GetParam().most); });
}

using GaussianFieldTest = testing::TestWithParam<HiddenCase>;
INSTANTIATE_TEST_SUITE_P(
    SummingOut, GaussianFieldTest,
    testing::Values(
        HiddenCase{"autoregression",
                   "x[1] ~ dnorm(a, 1)  for (t in 2:6) { x[t] ~ dnorm(a + q * (x[t - 1] - a), exp(c)) }"
                   "for (t in 1:6) { y[t] ~ dnorm(x[t], exp(b)) }",
                   "y <- c(1, NA, 0.5, NA, -1, 2)"},
        HiddenCase{"walk_of_steps",
                   "m[1] <- a  for (t in 1:6) { e[t] ~ dnorm(b, exp(c))  m[t + 1] <- q * m[t] + 2 * e[t]  y[t] ~ "
                   "dnorm(m[t + 1], 3) }",
                   "y <- c(1, 3, 0.5, 2, -1, 2)"},
        HiddenCase{"local_trend",
                   "m[1] <- 0  s[1] <- a  for (t in 1:4) { e[t] ~ dnorm(0, exp(b))  d[t] ~ dnorm(0, exp(c))"
                   "  s[t + 1] <- s[t] + d[t]  m[t + 1] <- m[t] + s[t + 1] + e[t]  y[t] ~ dnorm(m[t + 1], 2) }",
                   "y <- c(1, 3, 4.5, 7)"},
        HiddenCase{
            "crossed_effects",
            "for (i in 1:3) { u[i] ~ dnorm(a, exp(b))  v[i] ~ dnorm(0, exp(c)) }"
            "for (i in 1:3) { for (j in 1:3) { y[i, j] ~ dnorm(u[i] - mean(u) + p * v[j] / j + inprod(v, w), 2) } }",
            "y <- structure(c(1, 2, 0, -1, 3, 1, 0, 2, 2), .Dim = c(3, 3)); w <- c(0.5, 0, -1)"},
        HiddenCase{
            "conditional_autoregression",
            "x[1:4] ~ dmnorm(rep(a, 4), exp(b) * (D - r * W))  for (i in 1:4) { y[i] ~ dnorm(x[i], 2) }",
            "y <- c(1, 2, 0, -1); D <- structure(c(2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2), .Dim = c(4, 4))\n"
            "W <- structure(c(0, 1, 0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 0), .Dim = c(4, 4))"}),
    kNameOfCase);

TEST_P(GaussianFieldTest, MatchesTheDenseIntegral) {
  const SummedModel model(hidden_model(GetParam().relations, GetParam().data));
  expect_exact(model, [&](const Parameters& at) { return model.integrate(at); });
}

// The first third of the series favours z = 1 by thousands in the logarithm. The rest outweighs it, and z cannot fall.
TEST(SummingOut, KeepsAStateThatUnderflowsAndLaterWins) {
  constexpr int kLength = 600;
  std::vector<int> series(kLength, 0);
  std::fill_n(series.begin(), kLength / 3, 5);
  const SummedModel model(
      hidden_model("z[1] ~ dbern(p)  for (t in 2:T) { z[t] ~ dbern(z[t - 1] + (1 - z[t - 1]) * q) }"
                   "for (t in 1:T) { y[t] ~ dnorm(5 * z[t], exp(c)) }",
                   fmt::format("T <- {}; y <- c({})", kLength, fmt::join(series, ", "))));
  const auto by_change_point = [&](const Parameters& at) {
    Eigen::ArrayXd logs(kLength + 1);
    for (int before = 0; before <= kLength; ++before) {
      Eigen::VectorXd states = Eigen::VectorXd::Ones(kLength);
      states.head(before).setZero();
      logs[before] = model.log_joint(at, states);
    }
    return logs.maxCoeff() + std::log((logs - logs.maxCoeff()).exp().sum());
  };
  const std::vector<double> rows = model.sweep_at({0.4, -3, 0.2}, 1)[0];
  EXPECT_NEAR(model.log_density(rows) - model.log_density(model.sweep_at({0, -4, 0}, 1)[0]),
              by_change_point({0.4, -3, 0.2}) - by_change_point({0, -4, 0}), 1e-7);
  EXPECT_NEAR(model.slope(rows, 1), (by_change_point({0.4, -2.999, 0.2}) - by_change_point({0.4, -3.001, 0.2})) / 0.002,
              1e-4);
  EXPECT_EQ(model.value(rows, kLength / 2), 0);
}

// Both chances round to 1, and only their logits tell them apart.
TEST(SummingOut, KeepsTheLogarithmOfASaturatedLink) {
  const SummedModel model(hidden_model("z ~ dbern(p)  y ~ dbern(ilogit(45 + z))", "y <- 0"));
  EXPECT_NEAR(model.slope(model.sweep_at({0, 0, 0}, 1)[0], 0), 1 / (1 + std::exp(1)) - 0.5, 1e-12);
}

// No cut-off could hold these counts.
TEST(SummingOut, ReachesCountsOfAnySize) {
  const SummedModel model(hidden_model("N ~ dpois(exp(a))  for (j in 1:2) { y[j] ~ dbin(q, N) }", "y <- c(3, 1)"));
  const std::vector<double> rows = model.sweep_at({25, -25, 0}, 1)[0];
  // In this limit the sightings are Poisson, with a mean of 1.
  EXPECT_NEAR(model.slope(rows, 0), -25 + 4 - 2, 1e-8);
  EXPECT_NEAR(model.value(rows, 0), std::exp(25), 6 * std::exp(12.5));
}

TEST(SummingOut, AFlagOfZeroHidesNoInvalidChance) {
  const SummedModel model(hidden_model("z ~ dbern(r)  K ~ dpois(3 * p)  y ~ dbin(2 * q, z * K)", "y <- 0"));
  EXPECT_TRUE(std::isfinite(model.log_density(model.sweep_at({0, -1, 0}, 1)[0])));
  EXPECT_FALSE(std::isfinite(model.log_density(model.sweep_at({0, 1, 0}, 1)[0])));
}

// The likelihood is flat in s.
TEST(SummingOut, TurnsToMovingAFieldWhoseIntegralCannotReachAllTheMass) {
  const TextModel model{
      "s ~ dunif(-25, -5)  r ~ dgamma(4, 1)  x[1] ~ dnorm(0, r)  for (t in 2:8) { x[t] ~ dnorm(x[t - 1], exp(-2 * s)) }"
      "for (t in 1:8) { y[t] ~ dnorm(x[t], 4) }",
      "y <- c(0.3, -0.2, 0.6, 0.1, -0.5, 0.4, 0, 0.2)",
      {"s"}};
  const Summary summary = model.run({}, interpreter());
  EXPECT_TRUE(summary.converged);
  EXPECT_NEAR(summary.parameters[0].mean, -15, 5 * summary.parameters[0].mcse);
}

// The data fix only mu + a[j], so the sd of mu is that of the mean of 13 priors.
TEST(SummingOut, FitsEffectsThatOnlyVaguePriorsIdentify) {
  std::vector<double> y(240);
  for (int i = 0; i < 240; ++i) y[i] = i % 12 + 0.004 * std::sin(i);
  for (const std::string precision : {"tau <- 1e5", "tau ~ dgamma(0.001, 1e-6)"}) {
    const TextModel model{precision +
                              "  mu ~ dnorm(0, 1e-6)  for (j in 1:12) { a[j] ~ dnorm(0, 1e-6) }"
                              "for (i in 1:240) { y[i] ~ dnorm(mu + a[i - 12 * trunc((i - 1) / 12)], tau) }",
                          fmt::format("y <- c({})", fmt::join(y, ", ")),
                          {"mu"}};
    const Summary summary = model.run({}, interpreter());
    EXPECT_TRUE(summary.converged) << precision;
    const double exact = 1000 / std::sqrt(13);
    EXPECT_NEAR(summary.parameters[0].sd, exact, 5 * exact / std::sqrt(summary.parameters[0].ess)) << precision;
  }
}

// A run may give up, but may not pass for converged in one of the modes.
TEST(SummingOut, StatesThatAChildPinsStartApart) {
  const std::vector<std::pair<TextModel, double>> cases{
      {{"z[1] ~ dbern(.001)  for (t in 2:8) { z[t] ~ dbern(.99999 * z[t - 1]) }"
        "x ~ dpois(5 + 1000 * z[8]) T(500 * z[8], 499 + 1000 * z[8])  y ~ dnorm(x, 1e-5)",
        "y <- 1500",
        {"z[8]"}},
       0.954},
      {{"z ~ dbern(.02)  x ~ dnorm(100 * z, 1)  y ~ dnorm(x, .001)", "y <- 70", {"z"}},
       1 / (1 + 49 * std::exp(-2000.0 / 1001))}};
  for (const auto& [model, exact] : cases) {
    const Summary summary = model.run({}, interpreter());
    EXPECT_TRUE(!summary.converged ||
                std::abs(summary.parameters[0].mean - exact) < 5 * summary.parameters[0].mcse + 1e-3)
        << model.text;
  }
}

TEST(SummingOut, LeavesAFieldAloneWhereItsFactorHasNoDigits) {
  const SummedModel model(hidden_model(
      "x[1] ~ dnorm(a, 1)  for (t in 2:4) { x[t] ~ dnorm(x[t - 1], exp(c)) }  y ~ dnorm(x[4], exp(b))", "y <- 1"));
  EXPECT_TRUE(std::isfinite(model.log_density(model.sweep_at({0, 0, 15}, 1)[0])));
  const ChainValues rows = model.sweep_at({0, 0, 45}, 2);
  EXPECT_TRUE(std::isnan(model.log_density(rows[0])));
  EXPECT_EQ(model.value(rows[0], 2), model.value(rows[1], 2)) << "both keep their start";
}

}  // namespace
}  // namespace manychain::test
