// The tests of convergence, on made-up moments.
#include "host/engine/diagnostics/diagnostics.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "host/engine/diagnostics/strays.hpp"

namespace manychain::test {
namespace {

using kernels::SuperchainMoments;

// Two superchains of two chains, whose draws are (0 2) (2 4) and (3 5) (7 9).
TEST(DiagnosticsTest, MatchesValuesWorkedOutFromTheDraws) {
  const std::vector<SuperchainMoments> moments{{2, 2, 2}, {6, 2, 8}};
  const run::Estimate found = run::estimate({moments, 2, 2});
  EXPECT_DOUBLE_EQ(found.mean, 4);
  EXPECT_DOUBLE_EQ(found.sd, std::sqrt(60.0 / 7));
  EXPECT_DOUBLE_EQ(found.mcse, std::sqrt(26.0 / 3 / 4));  // the chains' means are 1, 3, 4 and 8
  EXPECT_DOUBLE_EQ(found.ess, 60.0 / 7 / (26.0 / 12));
  EXPECT_DOUBLE_EQ(found.superchain_mcse, 2);
  EXPECT_DOUBLE_EQ(found.rhat, std::sqrt(1 + 8.0 / (5 + 2)));
}

TEST(DiagnosticsTest, TellsMemoryOfStartsFromDrift) {
  constexpr int kEach = 16;
  constexpr int kDraws = 100;
  // As for independent draws of variance 1, with superchains that lie `apart` either side of `centre`.
  const auto moments = [](double centre, double apart, double variance = 1) {
    std::vector<SuperchainMoments> result(8);
    for (int k = 0; k < 8; ++k)
      result[k] = {centre + (k % 2 == 0 ? apart : -apart), variance * (kDraws - 1), 0.15, 0.3, 0};
    return result;
  };
  const auto verdict = [](const auto& earlier, const auto& whole) {
    const run::Disagreement found =
        run::AgreementTests(8, kEach, 1, 1e-4)({earlier, kEach, kDraws / 2}, {whole, kEach, kDraws}, /*ess=*/1e4);
    return std::pair(found.remembers_starts, found.drifts);
  };
  EXPECT_EQ(verdict(moments(0, -0.03, 0.5), moments(0, 0.02)), std::pair(false, false));
  EXPECT_EQ(verdict(moments(0, 0.2, 0.5), moments(0, 0.15)).first, true);
  EXPECT_EQ(verdict(moments(0.5, -0.03, 0.5), moments(0, 0.02)), std::pair(false, true));
  EXPECT_EQ(verdict(moments(0, -0.03, 1), moments(0, 0.02)), std::pair(false, true)) << "the spread has halved";
}

TEST(DiagnosticsTest, SeesAnyShareOfStrayChains) {
  for (const int strays : {0, 1, 10, 64, 100}) {
    std::vector<double> log_densities(128);
    for (int chain = 0; chain < 128; ++chain) log_densities[chain] = std::sin(chain) - (chain < strays ? 300 : 0);
    EXPECT_EQ(run::has_stray_chain(log_densities, {}), strays > 0) << strays;
  }
}

TEST(DiagnosticsTest, JudgesFewChainsByTheSpreadWithinThem) {
  constexpr int kDraws = 1000;
  const auto has_stray = [](double variance) {
    const std::vector<SuperchainMoments> moments(4, {0, variance * kDraws, 0});
    return run::has_stray_chain({0, 0.1, -0.1, -100}, {moments, 1, kDraws});
  };
  EXPECT_TRUE(has_stray(1));
  EXPECT_FALSE(has_stray(100 * 100));
}

}  // namespace
}  // namespace manychain::test
