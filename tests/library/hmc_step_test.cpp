// The Hamiltonian step and its tuning, without the driver.
#include <algorithm>
#include <random>

#include "host/engine/run/hmc_tuning.hpp"
#include "manychain/manychain.hpp"
#include "tests/library/checks.hpp"

namespace manychain::test {
namespace {

struct Independent {
  static constexpr int kDimension = 2;
  double shape;  // of a gamma whose logarithm each coordinate is, or 0 for a standard normal

  template <class Real>
  Real operator()(const Vector<Real, 2>& x) const {
    return shape == 0 ? -0.5 * (square(x[0]) + square(x[1])) : shape * (x[0] + x[1]) - exp(x[0]) - exp(x[1]);
  }
};

/// Its chains, outside the driver.
struct Ensemble {
  using Point = kernels::Point<double, 2>;
  using Program = detail::Hamiltonian<Independent>;
  static constexpr run::Hmc kHmc{.layout = {2, 2}, .is_alone = false};
  static constexpr int kWidth = kHmc.layout.width();

  std::vector<double> settings = [] {
    std::vector<double> first(kWidth);
    run::begin_hmc_settings(kHmc, first);
    first[kernels::HmcLayout::kMoving] = first[kernels::HmcLayout::kSurveying] = 1;
    first[kernels::HmcLayout::kMostSteps] = 100;
    return first;
  }();
  std::vector<Point> points;
  kernels::Word sweeps = 0;

  /// Returns the mean tallies.
  std::vector<double> sweep(const Independent& target) {
    const kernels::Rows rows{Program::kHmcRow + 2 * kernels::kHmcVectors + 1, kWidth};
    const int count = static_cast<int>(points.size());
    std::vector<double> state(points.size() * rows.count());
    const kernels::Launch launch{
        .state = state.data(), .settings = settings.data(), .rows = rows, .chains = count, .seed = 1};
    std::vector<double> tallies(kWidth);
    for (int k = 0; k < count; ++k) {
      kernels::Chain<double> chain(launch, k);
      chain.begin_sweep(sweeps);
      for (int i = 0; i < 2; ++i) chain.store(Program::kLineRow + i, points[k].at[i]);
      Program{{{target}}}.sweep(chain);
      points[k] = Program::position(chain);
      for (int i = 0; i < kWidth; ++i) tallies[i] += chain.load(rows.first_tally() + i) / count;
    }
    ++sweeps;
    return tallies;
  }
};

// The logarithm of an exponential is skewed, and the step is so coarse that only the acceptance test keeps it exact.
TEST(HamiltonianStep, KeepsExactDrawsExact) {
  constexpr int kChains = 1 << 16;
  std::mt19937_64 engine(1);
  std::exponential_distribution<double> exponential;
  Ensemble ensemble;
  for (int i = 0; i < kChains; ++i)
    ensemble.points.push_back({{std::log(exponential(engine)), std::log(exponential(engine))}});
  ensemble.settings[kernels::HmcLayout::kStep] = 1;
  ensemble.settings[kernels::HmcLayout::kLength] = 4;
  ensemble.settings[Ensemble::kHmc.layout.scale(1)] = 1.3;
  for (int sweep = 0; sweep < 10; ++sweep) {
    const double acceptance = ensemble.sweep({1})[kernels::HmcLayout::kAcceptance];
    EXPECT_THAT(acceptance, testing::AllOf(testing::Gt(0.3), testing::Lt(0.9)));
  }
  const double bound = std::sqrt(std::log(4 / kFalseAlarm) / (2 * kChains));  // DKW inequality, for two coordinates
  for (int i = 0; i < 2; ++i) {
    std::ranges::sort(ensemble.points, {}, [&](const Ensemble::Point& point) { return point.at[i]; });
    const auto distance_at = [&](double rate) {
      double distance = 0;
      for (int k = 0; k < kChains; ++k)
        distance =
            std::max(distance, std::abs(-std::expm1(-rate * std::exp(ensemble.points[k].at[i])) - (k + 0.5) / kChains));
      return distance;
    };
    EXPECT_LT(distance_at(1), bound);
    EXPECT_GT(distance_at(1.05), bound) << "a 5% error must be visible";
  }
}

// Few trajectories are stable at this step, so exactness rests on the shorter ones and their check.
TEST(HamiltonianStep, KeepsExactDrawsExactAtAnUnstableStep) {
  constexpr int kChains = 1 << 15;
  std::mt19937_64 engine(1);
  std::gamma_distribution<double> gamma(3);
  Ensemble ensemble;
  for (int i = 0; i < kChains; ++i) ensemble.points.push_back({{std::log(gamma(engine)), std::log(gamma(engine))}});
  const std::vector<Ensemble::Point> starts = ensemble.points;
  ensemble.settings[kernels::HmcLayout::kStep] = 1.5;
  ensemble.settings[kernels::HmcLayout::kLength] = 3;
  const double by_longest_step = ensemble.sweep({3})[kernels::HmcLayout::kAcceptance];
  double moved = 0;
  for (int i = 0; i < kChains; ++i) moved += ensemble.points[i].at[0] != starts[i].at[0] ? 1.0 / kChains : 0;
  for (int sweep = 0; sweep < 4; ++sweep) EXPECT_EQ(ensemble.sweep({3})[kernels::HmcLayout::kDivergences], 0);
  double mean = 0;
  for (const Ensemble::Point& point : ensemble.points)
    mean += (std::exp(point.at[0]) + std::exp(point.at[1])) / (2 * kChains);
  EXPECT_NEAR(mean, 3, largest_z(1) * std::sqrt(1.5 / kChains));
  EXPECT_GT(moved, by_longest_step + 0.1) << "the shorter steps must move chains";
}

// Each trajectory's time t is uniform from half the length up, and the mean of sin^2 t is greatest at a length of 2.01.
TEST(HamiltonianStep, FindsTheBestLengthForAStandardNormal) {
  Ensemble ensemble;
  ensemble.points.resize(1024);
  ensemble.settings[kernels::HmcLayout::kLength] = 0.5;
  for (int round = 0; round < 30; ++round) {
    ensemble.settings[kernels::HmcLayout::kStep] = 0.05;
    std::vector<double> tallies(Ensemble::kWidth);
    for (int sweep = 0; sweep < 16; ++sweep) {
      const std::vector<double> latest = ensemble.sweep({0});
      for (int i = 0; i < Ensemble::kWidth; ++i) tallies[i] += latest[i] / 16;
    }
    run::retune_hmc(Ensemble::kHmc, {.draws = 16 * 1024}, tallies, ensemble.settings);
  }
  EXPECT_NEAR(ensemble.settings[kernels::HmcLayout::kLength], 2.01, 0.15);
}

}  // namespace
}  // namespace manychain::test
