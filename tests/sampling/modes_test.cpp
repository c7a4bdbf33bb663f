// Runs whose chains start in several modes.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tests/backend/devices.hpp"
#include "tests/support/statistics.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::modes {
namespace {

using testing::Contains;
using testing::HasSubstr;

class ModesTest : public DeviceTest {
 protected:
  [[nodiscard]] Summary run(const TextModel& model) const { return model.run(options_, device()); }

  /// The modes have one shape, so their masses are as the prior's densities at -3 and 3.
  TextModel two_modes_{
      "x ~ dnorm(0.1, 1)  w ~ dnorm(0.1, 1)  y ~ dnorm(x * w, 100)  d ~ dnorm(x - w, 100)  up <- step(x)",
      "y <- 9; d <- 0",
      {"up"}};
  RunOptions options_{.execution = Execution::kInterpret};
};
INSTANTIATE_TEST_SUITE_P(Devices, ModesTest, testing::Values(device_names().front(), "cuda"), device_suffix);

TEST_P(ModesTest, AreWeighedByAnyNumberOfChains) {
  for (const int chains : {1, 3, 16, 20, 37, 64, 1000}) {
    options_.chains = chains;
    const Summary summary = run(two_modes_);
    EXPECT_TRUE(summary.converged) << chains << testing::PrintToString(summary.problems);
    EXPECT_EQ(summary.chains, chains);
    EXPECT_NEAR(summary["up"].mean, 1 / (1 + std::exp(-1.2)), largest_z(7) * summary["up"].mcse) << chains;
  }
}

TEST_P(ModesTest, AFixedWarmUpThatLeavesChainsApartEndsSoon) {
  options_.warmup = 200;
  for (const int chains : {1, 16}) {
    options_.chains = chains;
    const Summary summary = run(two_modes_);
    EXPECT_FALSE(summary.converged);
    EXPECT_LT(summary.draws, 50'000);
  }
}

// Each whole number has a mode of the same mass, and starts find some of them seldom.
TEST_P(ModesTest, ManyAreAllFoundOrTheRunSaysSo) {
  std::string places = "c <- c(0.5";
  for (int k = 1; k < 24; ++k) places += fmt::format(", {}.5", 7 * k % 24);
  const TextModel model{
      "x ~ dunif(0, 24)  z ~ dunif(0, 24)  k <- trunc(x) + 1  o ~ dnorm(x - k + 0.5, 400)  p ~ dnorm(z - c[k], 400)",
      places + "); o <- 0; p <- 0",
      {"x"}};
  const api::Problem problem = model.read();
  const api::Compiled compiled = api::compile(problem, options_);
  run::Job job = api::make_job(problem, compiled);
  job.cost = 1e5;  // which lowers the cap
  for (options_.seed = 1; options_.seed <= 4; ++options_.seed) {
    options_.chains = options_.seed % 2 == 0 ? 16 : 20;
    const Summary summary = run::drive(job, options_, device());
    if (summary.converged) {
      EXPECT_NEAR(summary["x"].mean, 12, largest_z(4) * summary["x"].mcse) << options_.seed;
    } else {
      // The advice that follows any failure speaks of "several modes".
      EXPECT_THAT(summary.problems, Contains(testing::ContainsRegex("many modes|another mode"))) << options_.seed;
    }
  }
}

// The sign of `a[2]`, which is not among the 16 that are judged, sets only the scale of the monitor.
TEST_P(ModesTest, ChainsThatDifferInSpreadAloneDisagree) {
  const TextModel model{
      "m ~ dnorm(0, 1)  for (i in 1:40) { a[i] ~ dnorm(m / 100, 1)  b[i] ~ dnorm(m / 100, 1)"
      "  t[i] <- ifelse(i == 2, 100, 0.001) "
      "y[i] ~ dnorm(a[i] * b[i], t[i])  w[i] ~ dnorm(a[i] * a[i], t[i]) }  e ~ dnorm(0, 1)  q <- e * exp(0.7 * a[2])",
      fmt::format("y <- c({0}); w <- c({0})", fmt::join(std::vector(40, 2), ",")),
      {"q"}};
  options_ = {.draws = 500, .warmup = 100, .chains = 16};
  EXPECT_THAT(run(model).problems, Contains(HasSubstr("remember their starts in q")));
}

}  // namespace
}  // namespace manychain::test::modes
