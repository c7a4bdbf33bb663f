// Values on a bound, near one and very far from one, under every method.
#include <limits>

#include "manychain/manychain.hpp"
#include "tests/library/checks.hpp"

namespace manychain::test {
namespace {

/// A Poisson(1) count and a binomial one of 2, which start on their bounds. As a proposal it is wider.
struct Counts {
  static constexpr int kDimension = 2;
  double mean = 1;
  double chance = 0.7;

  template <class Real>
  Real operator()(const Vector<Real, 2>& x) const {
    return dpois(mean).log_density(x[0]) + dbin(chance, 2).log_density(x[1]);
  }
  template <class Real>
  Real conditional(int i, const Vector<Real, 2>& /*x*/, Random<Real>& random) const {
    return draw(random)[i];
  }
  template <class Real>
  Vector<Real, 2> start(Random<Real>& /*random*/) const {
    return {0, 2};
  }
  [[nodiscard]] static Bounds bounds(int i) { return i == 0 ? Bounds{.lower = 0} : Bounds{0, 2}; }

  template <class Real>
  Vector<Real, 2> draw(Random<Real>& random) const {
    return {random.draw(dpois(mean)), random.draw(dbin(chance, 2))};
  }
  template <class Real>
  Vector<Real, 2> draw(const Vector<Real, 2>& /*from*/, Random<Real>& random) const {
    return draw(random);
  }
  template <class Real>
  Real log_density(const Vector<Real, 2>& x, const Vector<Real, 2>& /*from*/ = {}) const {
    return (*this)(x);
  }
};

/// A standard normal, and one with that mean and standard deviation, within the bounds.
struct Confined {
  static constexpr int kDimension = 2;
  Bounds first;
  double mean = 5;
  double sd = 1;

  template <class Real>
  Real operator()(const Vector<Real, 2>& x) const {
    return -0.5 * (square((x[0] - mean) / sd) + square(x[1]));
  }
  template <class Real>
  Real conditional(int /*i*/, const Vector<Real, 2>& /*x*/, Random<Real>& random) const {
    return random.normal();
  }
  template <class Real>
  Real expectations(const Vector<Real, 2>& x) const {
    return square((x[0] - mean) / sd);
  }
  [[nodiscard]] static bool has_conditional(int i) { return i == 1; }
  [[nodiscard]] Bounds bounds(int i) const { return i == 0 ? first : Bounds{}; }
};

/// A beta(a, b) between the bounds, which starts on one of them. As a proposal it is itself.
struct Share {
  static constexpr int kDimension = 1;
  double a;
  double b;
  Bounds ends = {0, 1};

  template <class Real>
  Real operator()(const Vector<Real, 1>& x) const {
    return (a - 1) * log(x[0] - ends.lower) + (b - 1) * log(ends.upper - x[0]);
  }
  template <class Real>
  Real start(Random<Real>& random) const {
    return select(random.uniform() < 0.5, ends.lower, ends.upper);
  }
  template <class Real>
  Real expectations(const Vector<Real, 1>& x) const {
    return (x[0] - ends.lower) / (ends.upper - ends.lower);
  }
  [[nodiscard]] Bounds bounds(int /*i*/) const { return ends; }

  template <class Real>
  Real draw(Random<Real>& random) const {
    return random.draw(dbeta(a, b));
  }
  template <class Real>
  Real log_density(const Vector<Real, 1>& x) const {
    return (*this)(x);
  }
};

TEST(Bounds, BelongToTheTarget) {
  const Counts proposal{.mean = 2, .chance = 0.5};
  const Summary weighted = importance(Counts{}, proposal, kManyChains);
  const Summary accepted = rejection(Counts{}, proposal, 1 + std::log(0.49 / 0.25), kManyChains);
  for (const Summary& summary :
       {weighted, accepted, metropolis_hastings(Counts{}, proposal, kManyChains), gibbs(Counts{}, kManyChains)})
    expect_means(summary, {1, 1.4});
  expect_log_evidence(weighted, 0);
  expect_log_evidence(accepted, 0);
}

TEST(Bounds, CostNoPrecisionWhenFar) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  for (const Confined& target :
       {Confined{{-1e15, 1e15}}, Confined{{-1e17, 3e18}}, Confined{{.lower = -1e17}}, Confined{{.upper = 1e17}},
        Confined{{-kLargest, kLargest}}, Confined{{-100, 1e29}}, Confined{{0, kLargest}, 50}, Confined{{-1e20, 0}, -50},
        Confined{{-1e9, 1e9}, 5e8, 1e7}}) {
    SCOPED_TRACE(testing::Message() << target.first.lower << " to " << target.first.upper);
    for (const Summary& summary :
         {metropolis(target, kManyChains), hamiltonian(target, kManyChains), gibbs(target, kManyChains)})
      expect_means(summary, {target.mean, 0, 1});
  }
}

TEST(Hamiltonian, FindsANarrowOrDistantTarget) {
  for (const Confined& target :
       {Confined{{}, 0, 1e-8}, Confined{{}, 1e6}, Confined{{.lower = 0}, 1e3}, Confined{{.lower = 0}, 1e4}}) {
    SCOPED_TRACE(testing::Message() << target.mean << " with sd " << target.sd);
    expect_means(hamiltonian(target, {.ess = kManyChains.ess}), {target.mean, 0, 1});
  }
}

TEST(Bounds, CostNoPrecisionWhenTight) {
  for (const Bounds ends : {Bounds{1, 1 + 1e-11}, Bounds{-1e-20, 3e-20}, Bounds{-1e9 - 0.01, -1e9}, Bounds{-3, 1e-9}}) {
    SCOPED_TRACE(testing::Message() << ends.lower << " to " << ends.upper);
    for (const Summary& summary :
         {metropolis(Share{1, 3, ends}, kManyChains), hamiltonian(Share{1, 3, ends}, kManyChains)}) {
      EXPECT_THAT(summary.problems, testing::IsEmpty());
      EXPECT_NEAR(summary["f[0]"].mean, 0.25, largest_z(8) * summary["f[0]"].mcse);
    }
  }
}

TEST(Bounds, KeepAPoleOrReportTheMassThatIsLost) {
  for (const Share& target : {Share{0.5, 0.5}, Share{0.05, 2}}) {
    const double mean = target.a / (target.a + target.b);
    expect_means(metropolis(target, kManyChains), {mean, mean});
  }
  // A double cannot tell 1% of the first from 1, nor half of the second from 0.
  for (const Share& target : {Share{0.1, 0.1}, Share{0.001, 1}})
    expect_problem(metropolis(target), "Some of the mass of x[0] lies closer to a bound");
  expect_problem(hamiltonian(Share{0.1, 0.1}), "Some of the mass of x[0] lies closer to a bound");
  expect_error([] { return importance(Share{0.1, 0.1}, Share{0.1, 0.1}); }, "an infinite weight");
}

}  // namespace
}  // namespace manychain::test
