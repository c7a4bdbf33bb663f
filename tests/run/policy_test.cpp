#include "host/engine/run/policy.hpp"

#include <gmock/gmock.h>

#include <random>

#include "host/engine/diagnostics/critical_values.hpp"
#include "host/engine/diagnostics/diagnostics.hpp"
#include "host/engine/run/sampler_selection.hpp"

namespace manychain::test::policy {
namespace {

constexpr run::Workload kSmall{.cost = 1e4, .rows = 100};

TEST(PolicyTest, AddsChainsOnlyWhenMuchSamplingIsLeft) {
  EXPECT_EQ(run::chains_for_sampling(kSmall, 1000, 5), run::kExplorers);
  EXPECT_EQ(run::chains_for_sampling(kSmall, 1000, 5000), run::kExplorers) << "slow copies are slow to part";
  EXPECT_EQ(run::chains_for_sampling(kSmall, 1e7, 5), 1024);
  EXPECT_EQ(run::chains_for_sampling({.cost = 1e4, .rows = 1 << 24}, 1e7, 5), run::kExplorers);
  for (int doublings = 0, before = 0; doublings < 30; ++doublings) {
    const double ess = 1 << doublings;
    const int chains = run::chains_for_sampling(kSmall, ess, 5);
    EXPECT_GE(chains, std::exchange(before, chains)) << ess;
    EXPECT_EQ(chains % run::kExplorers, 0);
    const auto [rest, window] = run::parting(chains / run::kExplorers, 5);
    EXPECT_TRUE(chains == run::kExplorers || 5 * (rest + window) < run::planned_draws(ess, chains, 5)) << ess;
  }
}

TEST(PolicyTest, GoesOnWhileAnyTestFails) {
  const auto next = [](run::Look look, double ess = 1000) { return run::next_look(look, ess).value_or(0); };
  EXPECT_EQ(next({.draws = 100, .ess_bound = 1000, .ess_of_all = 400, .tail_ess = 400, .rhat = 1.01}), 0);
  EXPECT_GT(next({.draws = 100, .ess_bound = 999}), 100);
  EXPECT_GT(next({.draws = 100, .ess_bound = 1e4, .ess_of_all = 200}), 200);
  EXPECT_GT(next({.draws = 100, .ess_bound = 1e4, .tail_ess = 200}), 200);
  EXPECT_GT(next({.draws = 100, .ess_bound = 1e4, .rhat = 1.011}), 100);
  EXPECT_EQ(next({.draws = 100, .ess_bound = 100, .tail_ess = 100}, 100), 0);
  EXPECT_GT(next({.draws = 100, .ess_bound = 0}), 100);
}

// Warm-up's guess is off by up to a factor of two, and each look's estimate is as noisy as batches leave it.
TEST(PolicyTest, StopsNearTheEssThatIsWanted) {
  constexpr double kEss = 4000;
  constexpr double kSweepsPerDraw = 10;
  constexpr double kFreedom = 150;
  std::mt19937_64 engine(1);
  int too_few = 0;
  int too_many = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const double guess = kSweepsPerDraw * std::exp2(std::uniform_real_distribution(-1.0, 1.0)(engine));
    double ess = 0;
    for (std::optional draws = run::first_look(run::planned_draws(kEss, run::kExplorers, guess)); draws;) {
      ess = static_cast<double>(*draws) * run::kExplorers / kSweepsPerDraw;
      const double estimate = ess * kFreedom / std::chi_squared_distribution(kFreedom)(engine);
      draws = run::next_look({.draws = *draws, .ess_bound = estimate * run::ess_confidence_factor(kFreedom)}, kEss);
    }
    too_few += ess < kEss ? 1 : 0;
    too_many += ess > 1.4 * kEss ? 1 : 0;
  }
  EXPECT_LE(too_few, 50);
  EXPECT_LT(too_many, 500);
}

TEST(PolicyTest, SavesMoreWhereMoreValuesCouldFail) {
  EXPECT_GE(run::ess_to_save(run::kSavedChains, 1), 1500);
  EXPECT_GT(run::ess_to_save(run::kSavedChains, 1000), run::ess_to_save(run::kSavedChains, 10));
}

class SelectionTest : public testing::Test {
 protected:
  /// The first of three candidates has settled in 100 sweeps.
  SelectionTest() { measure(0, 100, 1, 20); }

  void measure(int candidate, std::int64_t sweeps, double work, double sweeps_per_draw) {
    selection_.choose(candidate);
    selection_.spend(sweeps, work);
    selection_.observe(sweeps_per_draw, true);
  }

  run::SamplerSelection::State state_;
  run::SamplerSelection selection_{{{}, {.work = 8, .sweeps_per_draw = 1.5}, {.work = 4, .sweeps_per_draw = 1}},
                                   state_};
};

TEST_F(SelectionTest, ATrialMustFitInAShareOfTheBestOnesCost) {
  EXPECT_EQ(selection_.best(30), 0) << "the third promises to end sooner, but its trial is too great a stake";
  EXPECT_EQ(selection_.best(3000), 2);
}

TEST_F(SelectionTest, TriesEachCandidateThatPromisesMoreAndKeepsTheBest) {
  measure(2, 100, 4, 10);
  EXPECT_EQ(selection_.best(3000), 1);
  measure(1, 100, 8, 4);
  EXPECT_EQ(selection_.best(3000), 0);
}

}  // namespace
}  // namespace manychain::test::policy
