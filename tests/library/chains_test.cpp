// The Markov chain methods against exact answers, and their warnings.
#include "tests/library/checks.hpp"
#include "tests/library/targets.hpp"

namespace manychain::test {
namespace {

/// A gamma(3, 2), 5 minus an exponential, 2 + 4 beta(2, 3), and the mean of some normal data under a flat prior.
struct Bounded {
  static constexpr int kDimension = 4;
  Data y = std::vector<double>{1, 2, 6};  // which is gone before any run

  template <class Real>
  Real operator()(const Vector<Real, 4>& x) const {
    Real sum = dgamma(3, 2).log_density(x[0]) + x[1] + log(x[2] - 2) + 2 * log(6 - x[2]);
    for (const double value : y) sum -= 0.5 * square(value - x[3]);
    return sum;
  }
  [[nodiscard]] static Bounds bounds(int i) {
    return i == 0 ? Bounds{.lower = 0} : i == 1 ? Bounds{.upper = 5} : i == 2 ? Bounds{2, 6} : Bounds{};
  }
  template <class Real>
  Real expectations(const Vector<Real, 4>& x) const {
    return square(x[3]);
  }
  [[nodiscard]] static std::vector<double> means() { return {1.5, 4, 3.6, 3, 9 + 1.0 / 3}; }
};

struct BoundedWithGradient : Bounded {
  template <class Real>
  Vector<Real, 4> gradient(const Vector<Real, 4>& x) const {
    return {2 / x[0] - 2, 1, 1 / (x[2] - 2) - 2 / (6 - x[2]), 9 - 3 * x[3]};
  }
};

/// A random walk that leans to the right.
struct Leaning {
  bool corrected = true;
  double precision = 1;
  double second_step = 1;

  template <class Real>
  Vector<Real, 2> draw(const Vector<Real, 2>& from, Random<Real>& random) const {
    return {random.draw(dnorm(from[0] + 0.3, precision)), from[1] + second_step * random.normal()};
  }
  template <class Real>
  Real log_density(const Vector<Real, 2>& to, const Vector<Real, 2>& from) const {
    return corrected ? dnorm(from[0] + 0.3, precision).log_density(to[0]) : Real(0);
  }
};

struct SameStart : Gaussian {
  template <class Real>
  Vector<Real, 2> start(Random<Real>& /*random*/) const {
    return {1, 1};
  }
};

/// A label with probabilities 0.2, 0.3 and 0.5, a normal around its centre, and a gamma(2, 1) with a Poisson count.
struct Labelled {
  static constexpr int kDimension = 4;
  Data centres{-1, 0, 2};

  template <class Real>
  Real conditional(int i, const Vector<Real, 4>& x, Random<Real>& random) const {
    if (i == 1) return centres[x[0]] + random.normal();
    if (i == 2) return random.draw(dgamma(2 + x[3], 2));
    if (i == 3) return random.draw(dpois(x[2]));
    Vector<Real, 3> weights{0.2, 0.3, 0.5};
    for (int k = 0; k < 3; ++k) weights[k] *= exp(-0.5 * square(x[1] - centres[k]));
    return random.categorical(weights);
  }
  [[nodiscard]] static Bounds bounds(int i) { return i == 0 ? Bounds{0, 2} : i == 1 ? Bounds{} : Bounds{.lower = 0}; }
};

/// Chain 0 falls into a mode of negligible mass, and no chain ever changes mode.
struct Trap {
  static constexpr int kDimension = 1;

  template <class Real>
  Real operator()(const Vector<Real, 1>& x) const {
    return select(x[0] > 0, 0, -50) - abs(x[0]);
  }
  template <class Real>
  Real conditional(int /*i*/, const Vector<Real, 1>& /*x*/, Random<Real>& random) const {
    const auto is_first = Real::of(kernels::open_unit(random.next_stream().chain)) < 0x1p-32;
    return select(is_first, 1, -1) * log(random.uniform());
  }
};

/// A banana, or else a funnel whose log variance x[0] has that standard deviation. The expectation is of the
/// lowest 2.5% of x[0].
struct Curved {
  static constexpr int kDimension = 2;
  double funnel = 0;

  template <class Real>
  Real operator()(const Vector<Real, 2>& x) const {
    if (funnel == 0) return -square(x[0]) - square(x[1] - square(x[0]));
    return -0.5 * (square(x[0] / funnel) + x[0] + square(x[1]) * exp(-x[0]));
  }
  template <class Real>
  Real expectations(const Vector<Real, 2>& x) const {
    return select(x[0] < -1.959963985 * (funnel == 0 ? std::sqrt(0.5) : funnel), 1, 0);
  }
};

std::vector<double> means_of(const Ladder& ladder) {
  std::vector<double> means{ladder.first};
  while (means.size() < Ladder::kDimension) means.push_back(means.back() * ladder.ratio);
  return means;
}

TEST(Metropolis, FitsACorrelatedAndBadlyScaledTarget) {
  const Gaussian target{.rho = 0.999, .scale = 1e4};
  const Summary summary = metropolis(target, kManyChains);
  expect_means(summary, target.means());
  EXPECT_NEAR(summary.acceptance.value(), 0.33, 0.1);
  EXPECT_EQ(&summary["ab"], &summary.parameters[2]);
}

TEST(Metropolis, RespectsEveryKindOfBound) {
  const Summary summary = metropolis(Bounded{}, kManyChains);
  expect_means(summary, Bounded::means());
  EXPECT_EQ(summary.parameters[3].name, "x[3]");
  EXPECT_EQ(summary.parameters[4].name, "f[0]");
}

TEST(Metropolis, ReportsSeparatedModes) {
  expect_problem(metropolis(Awkward{Awkward::kTwoModes}, {.draws = 100, .warmup = 500, .chains = 256}),
                 "R-hat is above");
}

TEST(Metropolis, ReportsChainsThatNeverMove) {
  expect_problem(metropolis(Awkward{Awkward::kOnePoint}), "No chain ever moved in x[0]");
  // By then the steps are so short that they round to nothing, and are accepted.
  expect_problem(metropolis(Awkward{Awkward::kOnePoint}, {.warmup = 2000}), "No chain ever moved in x[0]");
}

TEST(Metropolis, RefusesATargetWithNoStart) {
  expect_error([] { return metropolis(Awkward{Awkward::kNowhere}); }, "none of 1000 starts");
}

TEST(Hastings, CorrectsForAnAsymmetricProposal) {
  expect_means(metropolis_hastings(SameStart{}, Leaning{}, kManyChains), Gaussian{}.means());
  const Parameter biased = metropolis_hastings(SameStart{}, Leaning{.corrected = false}, kManyChains)["a"];
  EXPECT_GT(biased.mean, 10 * largest_z(4) * biased.mcse) << "a missing correction must be visible";
}

TEST(Hastings, ReportsACoordinateThatTheProposalLeavesAlone) {
  expect_problem(metropolis_hastings(SameStart{}, Leaning{.second_step = 0}), "No chain ever moved in b.");
}

TEST(Hastings, RefusesAProposalOfNaN) {
  expect_error([] { return metropolis_hastings(SameStart{}, Leaning{.precision = -1}); }, "the proposal drew NaN");
}

TEST(Gibbs, MixesConditionalsWithMetropolisStepsInEitherScan) {
  for (const Scan scan : {Scan::kFixed, Scan::kRandom}) {
    RunOptions options = kManyChains;
    options.scan = scan;
    for (const int walking : {0, 1}) {
      const Gaussian target{.rho = 0.8, .scale = 30, .walking = walking};
      expect_means(gibbs(target, options), target.means());
    }
    expect_means(gibbs(Labelled{}, options), {1.3, 0.8, 2, 2});
  }
}

TEST(Gibbs, WalksWithinBounds) {
  const double half_normal = std::sqrt(2 / kernels::kPi);
  expect_means(gibbs(Gaussian{.walking = 2, .second = {.lower = 0}}, kManyChains),
               {0.5 * half_normal, half_normal, 0.5, 1});
}

TEST(Gibbs, RefusesAFaultyConditional) {
  expect_error([] { return gibbs(Gaussian{.second = {.lower = -2}}); }, "the conditional of b drew");
  expect_error([] { return gibbs(Gaussian{.rho = 2}); }, "the conditional of a drew");
}

TEST(Gibbs, ReportsAChainInAMinorMode) { expect_problem(gibbs(Trap{}, {.chains = 64}), "Some chains are stuck"); }

TEST(Hamiltonian, FitsACorrelatedAndBadlyScaledTarget) {
  const Gaussian target{.rho = 0.99, .scale = 1e3};
  const Summary summary = hamiltonian(target, kManyChains);
  expect_means(summary, target.means());
  EXPECT_EQ(summary.divergences, 0);
  EXPECT_GT(summary.acceptance.value(), 0.7);
}

TEST(Hamiltonian, DifferentiatesInSeveralPasses) {
  const Ladder ladder{.first = 1e-3, .ratio = 3};
  const Summary summary = hamiltonian(ladder, kManyChains);
  expect_means(summary, means_of(ladder));
  EXPECT_LT(summary.draws, 4 * kManyChains.ess / summary.chains) << "a wrong slope would only slow the chains";
}

TEST(Hamiltonian, TakesTheSamePathWithTheTargetsOwnGradient) {
  expect_means(hamiltonian(Bounded{}, kManyChains), Bounded::means());
  expect_means(hamiltonian(BoundedWithGradient{}, kManyChains), Bounded::means());
  const RunOptions brief{.draws = 4, .warmup = 0};
  const Summary automatic = hamiltonian(Bounded{}, brief);
  const Summary given = hamiltonian(BoundedWithGradient{}, brief);
  for (int i = 0; i < Bounded::kDimension; ++i)
    EXPECT_NEAR(given.parameters[i].mean, automatic.parameters[i].mean, 1e-9);
}

TEST(Hamiltonian, ReportsDivergences) {
  const Summary summary = hamiltonian(Awkward{Awkward::kWall}, {.draws = 50, .warmup = 50});
  expect_problem(summary, "diverged");
  EXPECT_GT(summary.divergences.value(), 0);
}

// Its sides curve too much for the step that suits its middle.
TEST(Hamiltonian, ShortensItsStepsWhereTheyAreUnstable) {
  const Summary summary = hamiltonian(Curved{}, {.ess = 3e5, .chains = 512});
  expect_means(summary, {0, 0.5, 0.025});
  EXPECT_EQ(summary.divergences, 0);
}

TEST(Hamiltonian, ReachesTheNeckOfAFunnelOrReportsIt) {
  const Summary shallow = hamiltonian(Curved{.funnel = 1.5}, kManyChains);
  expect_means(shallow, {0, 0, 0.025});
  const Summary deep = hamiltonian(Curved{.funnel = 9}, {.draws = 40, .warmup = 100, .chains = 32});
  EXPECT_THAT(deep.problems, testing::Contains(testing::HasSubstr("diverged")));
}

TEST(MarkovChains, RaiseNoFalseAlarms) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    for (const Summary& summary :
         {metropolis(Bounded{}, {.seed = seed}), hamiltonian(Bounded{}, {.seed = seed}),
          hamiltonian(Gaussian{.rho = 0.95}, {.seed = seed}), hamiltonian(Curved{}, {.seed = seed}),
          gibbs(Labelled{}, {.seed = seed}), metropolis_hastings(SameStart{}, Leaning{}, {.seed = seed})}) {
      EXPECT_THAT(summary.problems, testing::IsEmpty()) << to_table(summary);
    }
  }
}

}  // namespace
}  // namespace manychain::test
