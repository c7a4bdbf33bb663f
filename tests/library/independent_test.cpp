// Plain Monte Carlo, importance sampling and rejection sampling against exact answers, and their warnings.
#include "tests/library/checks.hpp"
#include "tests/library/targets.hpp"

namespace manychain::test {
namespace {

/// A Pareto variate from 1, and whether it exceeds a threshold.
struct Tail {
  static constexpr int kDimension = 1;
  double shape = 10;
  double threshold = 1.1;

  template <class Real>
  Real draw(Random<Real>& random) const {
    return random.draw(dpar(shape, 1));
  }
  template <class Real>
  Real expectations(const Vector<Real, 1>& x) const {
    return select(x[0] > threshold, 1, 0);
  }
};

/// A standard normal, and an event that no run will see.
struct Remote {
  static constexpr int kDimension = 1;

  template <class Real>
  Real operator()(const Vector<Real, 1>& x) const {
    return dnorm(0, 1).log_density(x[0]);
  }
  template <class Real>
  Real expectations(const Vector<Real, 1>& x) const {
    return select(x[0] > 20, 1, 0);
  }
};

/// The most by which the log density of Gaussian{} exceeds that of Spherical<2>{}, which is at 0.
const double kTightBound = std::log(4 / Gaussian{}.spread());

/// The variance of an empirical distribution function is p (1 - p) / n.
void expect_standard_normal(const Parameter& found, double effective_draws) {
  const double z = largest_z(kQuantileLevels.size() + 1);
  EXPECT_NEAR(found.sd, 1, z / std::sqrt(2 * effective_draws));
  for (std::size_t i = 0; i < kQuantileLevels.size(); ++i) {
    const double level = kQuantileLevels.at(i);
    EXPECT_NEAR(normal_cdf(found.quantiles.at(i)), level, z * std::sqrt(level * (1 - level) / effective_draws));
  }
}

TEST(MonteCarlo, FindsMeans) {
  const Summary summary = monte_carlo(Tail{}, kManyChains);
  expect_means(summary, {10.0 / 9, std::pow(1.1, -10)});
  EXPECT_EQ(summary.warmup, 0);
}

TEST(MonteCarlo, ReportsRareEventsHeavyTailsAndNaN) {
  const RunOptions options{.draws = 1000};
  expect_problem(monte_carlo(Tail{.threshold = 100}, options), "f[0] never varied");
  expect_problem(monte_carlo(Tail{.threshold = 2.9}, options), "f[0] never varied, or varied mostly in a few draws");
  expect_problem(monte_carlo(Tail{.shape = 0.8}, options), "x[0] never varied, or varied mostly in a few draws");
  expect_problem(monte_carlo(Tail{.shape = -1}, options), "Some draws of x[0] are infinite, too large or not numbers");
}

TEST(Importance, FindsMomentsQuantilesAndEvidenceAtAnyLogWeight) {
  for (const double log_integral : {0.0, 1e5, -1e5}) {
    const Gaussian target{.log_integral = log_integral};
    const Summary summary = importance(target, Spherical<2>{}, kManyChains);
    expect_means(summary, target.means());
    expect_standard_normal(summary["b"], summary.weight_ess.value());
    expect_log_evidence(summary, log_integral);
    EXPECT_LT(summary.pareto_k.value(), 0.5);
    // Along a principal axis of variance v, the mean squared weight is 4 / sqrt(v (8 - v)).
    const double share = std::sqrt(1.5 * 6.5 * 0.5 * 7.5) / 16;
    EXPECT_NEAR(summary.weight_ess.value() / static_cast<double>(summary.draws * summary.chains), share, 0.01);
  }
}

TEST(Importance, GivesNoWeightOutsideTheBounds) {
  const Summary summary = importance(Gaussian{.second = {.upper = 0}}, Spherical<2>{}, kManyChains);
  const double half_normal = std::sqrt(2 / kernels::kPi);
  expect_means(summary, {-0.5 * half_normal, -half_normal, 0.5, 1});
  expect_log_evidence(summary, std::log(0.5));
}

TEST(Importance, HasErrorBarsOfTheRightSize) {
  constexpr int kRuns = 300;
  double of_mean = 0;
  double of_evidence = 0;
  for (std::uint64_t seed = 1; seed <= kRuns; ++seed) {
    const Summary summary = importance(Gaussian{}, Spherical<2>{}, {.seed = seed, .draws = 8, .chains = 256});
    of_mean += square((summary["ab"].mean - 0.5) / summary["ab"].mcse) / kRuns;
    of_evidence += square(summary.log_evidence.value() / summary.log_evidence_mcse.value()) / kRuns;
  }
  EXPECT_NEAR(of_mean, 1, largest_z(2) * std::sqrt(2.0 / kRuns));
  EXPECT_NEAR(of_evidence, 1, largest_z(2) * std::sqrt(2.0 / kRuns));
}

TEST(Importance, ReportsCollapsedWeights) {
  const RunOptions options{.draws = 500};
  expect_problem(importance(Ladder{}, Spherical<Ladder::kDimension>{.sd = 5}, options), "The weights have collapsed");
  const Summary narrow = importance(Gaussian{}, Spherical<2>{.sd = 0.3}, options);
  expect_problem(narrow, "The weights have collapsed");
  EXPECT_GT(narrow.pareto_k.value(), 0.7);
  expect_problem(importance(Awkward{Awkward::kNowhere}, Spherical<1>{}, options), "are worth 0.0");
}

// The weights of a proposal with standard deviation s have a k of 1 - s^2, which estimates approach from below.
TEST(Importance, DoesNotStopOnALuckyParetoK) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const auto gives_up = [](const Progress& now) { return now.sweeps < 20'000; };
    expect_problem(importance(Remote{}, Spherical<1>{.sd = 0.4}, {.seed = seed, .on_progress = gives_up}), "collapsed");
  }
}

TEST(Importance, ReportsWeightsWithNoVariance) {
  int between = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Summary summary = importance(Gaussian{.rho = 0}, Spherical<2>{.sd = 0.63}, {.seed = seed, .draws = 512});
    if (summary.pareto_k > 0.5) expect_problem(summary, "above 0.5 is too high");
    between += summary.pareto_k > 0.5 && summary.pareto_k < 0.7 ? 1 : 0;
  }
  EXPECT_GT(between, 0);
}

TEST(Importance, ReportsAnEventThatItNeverSaw) {
  expect_problem(importance(Remote{}, Spherical<1>{}), "f[0] never varied");
}

TEST(Rejection, FindsMeansAcceptanceAndEvidence) {
  const Summary summary = rejection(Gaussian{.log_integral = 7}, Spherical<2>{}, 7 + kTightBound, kManyChains);
  expect_means(summary, Gaussian{}.means());
  expect_log_evidence(summary, 7);
  EXPECT_NEAR(std::log(summary.acceptance.value()), -kTightBound, largest_z(1) * summary.log_evidence_mcse.value());
}

TEST(Rejection, KeepsItsQuantilesAtALowAcceptanceRate) {
  const Summary summary = rejection(Gaussian{}, Spherical<2>{}, std::log(1000), {.chains = 512});
  expect_means(summary, Gaussian{}.means(), 4000);
  expect_standard_normal(summary["b"], summary.acceptance.value() * static_cast<double>(summary.draws * 512));
}

TEST(Rejection, ReportsTooFewAcceptances) {
  expect_problem(rejection(Gaussian{}, Spherical<2>{}, 9, {.draws = 500}), "of 64000 proposals were accepted");
  expect_problem(rejection(Gaussian{}, Spherical<2>{}, 900, {.draws = 500}), "Only 0 of 64000");
}

TEST(Rejection, RefusesAWrongBound) {
  expect_error([] { return rejection(Gaussian{}, Spherical<2>{}, kTightBound - 0.01); }, "the bound is too low");
  expect_error([] { return rejection(Gaussian{}, Spherical<2>{}, kInfinity); }, "must be finite");
}

TEST(WeightedMethods, RefuseInfiniteWeightsAndFaultyProposals) {
  expect_error([] { return importance(Awkward{Awkward::kPole}, Spherical<1>{}); }, "an infinite weight");
  for (const Spherical<2> proposal : {Spherical<2>{.sd = kernels::kNaN}, Spherical<2>{.lowest = -1}}) {
    expect_error([&] { return importance(Gaussian{}, proposal); }, "an infinite weight");
    expect_error([&] { return rejection(Gaussian{}, proposal, kTightBound); }, "an infinite weight");
  }
}

TEST(WeightedMethods, KeepDrawsThatStandForTheWholeRun) {
  // With 6000 draws, both the chains and the host merge them.
  for (const int draws : {40, 6000}) {
    const Summary summary = importance(Gaussian{}, Spherical<2>{}, {.draws = draws, .keep = 40});
    const std::vector<std::vector<double>>& squares = summary["bb"].draws;
    ASSERT_THAT(squares, testing::SizeIs(summary.chains));
    ASSERT_THAT(squares, testing::Each(testing::SizeIs(testing::AllOf(testing::Gt(20), testing::Le(40)))));
    double total = 0;
    double sum = 0;
    double squared_weights = 0;
    for (int chain = 0; chain < summary.chains; ++chain) {
      for (std::size_t i = 0; i < squares[chain].size(); ++i) {
        const double weight = std::exp(summary.log_weights.at(chain).at(i));
        total += weight;
        squared_weights += weight * weight;
        sum += weight * squares[chain][i];
        ASSERT_EQ(squares[chain][i], square(summary["b"].draws[chain][i]));
      }
    }
    EXPECT_NEAR(std::log(total / draws / summary.chains), summary.log_evidence.value(), 1e-9);
    EXPECT_NEAR(sum / total, 1, largest_z(2) * std::sqrt(2 * squared_weights) / total);
  }
}

TEST(IndependentDraws, RaiseNoFalseAlarms) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    for (const Summary& summary :
         {monte_carlo(Tail{}, {.seed = seed}), importance(Gaussian{}, Spherical<2>{}, {.seed = seed}),
          importance(Gaussian{.rho = 0}, Spherical<2>{.sd = 1}, {.seed = seed}),
          rejection(Gaussian{}, Spherical<2>{}, kTightBound, {.seed = seed})}) {
      EXPECT_THAT(summary.problems, testing::IsEmpty()) << to_table(summary);
    }
  }
}

}  // namespace
}  // namespace manychain::test
