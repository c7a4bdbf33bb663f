// Teams on the host and on a GPU must follow a single thread.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "host/engine/tempering/ladder.hpp"
#include "host/engine/tempering/rung_tuning.hpp"
#include "tests/backend/devices.hpp"
#include "tests/sampling/expectations.hpp"
#include "tests/sampling/hidden_models.hpp"
#include "tests/sampling/host_team.hpp"
#include "tests/sampling/matrix_model.hpp"
#include "tests/sampling/spatial_model.hpp"
#include "tests/support/bare_chains.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test {
namespace {

/// Shared effects, a list, stored nodes, a recursion, neighbours that depend on each other and nodes that are summed
/// out.
const TextModel& team_model() {
  static const TextModel model{
      "for (k in 1:2) { b[k] ~ dnorm(0, 1) }  s ~ dunif(0, 3)  for (j in 1:6) { u[j] ~ dnorm(0, 1 / s^2) }"
      "for (i in 1:13) { y[i] ~ dbern(ilogit(inprod(x[i, ], b) + u[g[i]])) }"
      "m[1] <- s  for (t in 1:5) { e[t] ~ dnorm(0, 1)  m[t + 1] <- m[t] / 2 + e[t]  w[t] ~ dnorm(m[t + 1], 1) }"
      "for (i in 1:5) { z[i] ~ dbern(0.5)  v[i] ~ dnorm(z[i] * b[1], 1) }",
      "y <- c(1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 1, 0, 1); g <- c(1, 1, 2, 1, 3, 3, 3, 3, 4, 5, 6, 5, 2); w <- 1:5; v <- "
      "-1:3\n"
      "x <- structure(c(-6:6, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1), .Dim = c(13, 2))"};
  return model;
}

/// Its loops are longer than a block, and no size of team divides them. Its rows share effects at random and in runs,
/// and some updates are few but long.
const TextModel& wide_team_model() {
  static const TextModel model = [] {
    std::vector<int> counts;
    std::vector<int> groups;
    for (int i = 0; i < 601; ++i) {
      counts.push_back(i * i % 3);
      groups.push_back(1 + i * i % 293);
    }
    return TextModel{
        "s ~ dunif(0.2, 1)  for (j in 1:293) { u[j] ~ dnorm(0, 1 / s^2) }  for (k in 1:13) { a[k] ~ dlogis(0, 9) }"
        "for (i in 1:601) { y[i] ~ dpois(exp((u[g[i]] + a[1 + trunc(i / 47)]) / 4)) }"
        "for (i in 1:77) { z[i] ~ dbern(0.5)  v[i] ~ dnorm(z[i] * s, 1 / 400) }"
        "for (j in 1:293) { r[j] ~ dnorm(u[j], 1)  q[j] <- exp(r[j]) + r[294 - j] }  all <- sum(q)",
        fmt::format("y <- c({}); g <- c({}); v <- -38:38", fmt::join(counts, ", "), fmt::join(groups, ", ")),
        {"s", "all"}};
  }();
  return model;
}

using TeamTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Teams, TeamTest, testing::Values("scalar", "cuda"),
                         [](const auto& test) { return test.param; });

void expect_team_to_follow(const TextModel& model, const std::string& device_name, int largest = kernels::kLargestTeam,
                           kernels::Path path = kernels::Path::kNone) {
  constexpr int kChains = 2;
  const OpenedDevice opened = open_named(device_name);
  if (!opened.device) GTEST_SKIP() << opened.why_not;
  const api::Problem problem = model.read();
  const api::Compiled compiled = api::compile(problem, {});
  run::Job job = api::make_job(problem, compiled);
  if (path != kernels::Path::kNone) job = job.on_path(path).value();
  if (!job.hmc) FAIL() << "the model has no HMC";

  std::vector<double> settings = hmc_settings(job);
  settings[job.hmc->first + kernels::HmcLayout::kStep] = 0.1;
  settings[job.hmc->first + kernels::HmcLayout::kLength] = 0.4;
  settings[job.hmc->first + kernels::HmcLayout::kPeriod] = 2;
  settings[job.hmc->first + kernels::HmcLayout::kSurveying] = 1;
  const int rows_of_rung = job.rows.values;
  if (path == kernels::Path::kFromFitted) settings[job.rung.first + kernels::RungLayout::kPower] = 0.5;
  if (path == kernels::Path::kFromPrior) {
    const std::vector<double> cold = settings;
    for (const double power : {0.5, 0.0}) {
      settings.insert(settings.end(), cold.begin(), cold.end());
      run::set_power(job, power, std::span(settings).last(cold.size()));
    }
    settings[job.rung.first + kernels::RungLayout::kRungs] = 3;
    job = run::with_rungs(job, 3);
  }

  const auto outcome = [&](const std::shared_ptr<backend::Device>& device, const backend::Program& program, int team) {
    run::Job variant = job;
    variant.program = program;
    run::Ensemble chains({device, {}}, variant, {job.rows, kChains, 1, 2, team}, 1);
    chains.start(job.starts(kChains, 1));
    chains.tune(settings);
    chains.advance(6, true);
    std::vector<double> numbers = chains.mean_tallies();
    EXPECT_GT(numbers[job.hmc->first + kernels::HmcLayout::kAcceptance], 0.3);
    for (std::vector<double>& rows : values_of(chains)) {
      // What nothing reads stays in the copies.
      for (int rung = 0; rung < job.rungs; ++rung)
        std::fill_n(rows.begin() + rung * rows_of_rung + job.rows.first_adjoint, job.rows.adjoints, 0);
      numbers.insert(numbers.end(), rows.begin(), rows.end());
    }
    for (const auto& quantity : chains.moments(0, chains.shape().rows.watched)) numbers.push_back(quantity[0].mean);
    for (int i = 0; i < job.rows.watched; ++i) std::ranges::copy(chains.kept(i, 1), std::back_inserter(numbers));
    return numbers;
  };
  const auto interpreted = backend::open_cpu(backend::cpu_targets().front(), 1, nullptr, Execution::kInterpret);
  const std::vector<double> alone = outcome(interpreted, job.program, 1);
  const backend::Program program =
      device_name == "cuda" ? job.program : backend::Program{kHostTeam + job.program.source};
  for (const int team : {kernels::kWarpSize, largest}) {
    SCOPED_TRACE(team);
    const std::vector<double> shared = outcome(opened.device, program, team);
    EXPECT_THAT(shared, testing::Pointwise(testing::DoubleNear(1e-6), alone));
    const ScopedVariable order("TEAM_IN_REVERSE", "1");
    EXPECT_EQ(outcome(opened.device, program, team), shared) << "whichever thread runs first";
  }
}

TEST_P(TeamTest, FollowsASingleThreadOnBothPaths) {
  const TextModel model{"m ~ dnorm(0, 1)  for (i in 1:40) { u[i] ~ dlogis(m, 4)  y[i] ~ dlogis(u[i], 0.2) }",
                        "y <- -20:19"};
  for (const kernels::Path path : {kernels::Path::kFromPrior, kernels::Path::kFromFitted})
    expect_team_to_follow(model, GetParam(), 64, path);
}

TEST_P(TeamTest, FollowsASingleThread) { expect_team_to_follow(team_model(), GetParam(), 128); }
TEST_P(TeamTest, SharesLoopsThatItDoesNotDivide) { expect_team_to_follow(wide_team_model(), GetParam()); }
TEST_P(TeamTest, SharesWholeMatrices) { expect_team_to_follow(matrix_model(), GetParam(), 64); }
TEST_P(TeamTest, SharesSquareMatrices) { expect_team_to_follow(square_model(), GetParam(), 64); }
TEST_P(TeamTest, SharesHiddenStates) { expect_team_to_follow(model_with_all_hidden_states(), GetParam(), 64); }
TEST_P(TeamTest, SharesSpatialPriors) { expect_team_to_follow(spatial_model(), GetParam(), 64); }

TEST(Teams, StayInRegisters) { expect_to_stay_in_registers(team_model(), {}, /*has_teams=*/true); }

// gpu_code_test.cpp compiles the same models without teams.
TEST(SlowTeams, StayInRegistersWithHiddenStatesAndSpatialPriors) {
  expect_to_stay_in_registers(model_with_all_hidden_states(), {}, /*has_teams=*/true);
  expect_to_stay_in_registers(spatial_model(), {}, /*has_teams=*/true);
}

TEST(Teams, StayInRegistersWithWholeMatrices) {
  const TextModel model{
      "l ~ dunif(1, 3)  for (i in 1:6) { for (j in 1:6) { S[i, j] <- exp(-abs(i - j) / l) } }"
      "Q <- inverse(S)  y ~ dnorm(Q[1, 1], 1)",
      "y <- 1"};
  expect_to_stay_in_registers(model, {}, /*has_teams=*/true);
}

TEST(Teams, StayInRegistersWithSquareMatrices) {
  const TextModel model{
      "a ~ dunif(1, 2)  A <- matrix(c(a, 1, 1, 3), 2, 2)  y ~ dnorm(det(mexp(A)) + sum(eigen.vals(A)), 1)", "y <- 60"};
  expect_to_stay_in_registers(model, {}, /*has_teams=*/true);
}

TEST(Teams, OfALargeModelLeaveRoomFor16WarpsWhateverIsMonitored) {
  TextModel model{
      "s ~ dunif(0, 3)  for (j in 1:700) { u[j] ~ dnorm(0, 1 / s^2) }  for (k in 1:2) { b[k] ~ dnorm(0, 1) }"
      "for (i in 1:66000) { p[i] <- ilogit(b[1] + b[2] * sin(i) + u[1 + trunc(i / 100)])  y[i] ~ dbern(p[i])"
      "r[i] ~ dbern(p[i]) }",
      fmt::format("y <- c({})", fmt::join(std::vector(66'000, 1), ", ")),
      {"s"}};
  const api::Problem problem = model.read();
  const api::Compiled compiled = api::compile(problem, {});
  EXPECT_TRUE(api::make_job(problem, compiled).has_teams);
  if (const auto why_not = backend::why_no_nvrtc()) GTEST_SKIP() << *why_not;
  backend::Program program = compiled.code.program;
  program.has_teams = true;
  EXPECT_LE(backend::GpuProgram(program, 90, 1, nullptr).compile_all().kernels.back().registers, 128);
  model.monitors.emplace_back("r");
  const api::Problem more = model.read();
  const api::Compiled with_more = api::compile(more, {});
  EXPECT_TRUE(api::make_job(more, with_more).has_teams);
  EXPECT_TRUE(with_more.code.program.source == program.source);
}

TEST(Teams, AreOfNoUseToARecursion) {
  const auto serial_share_of = [](const std::string& mean) {
    const api::Problem problem = TextModel{"r ~ dunif(0, 1)  m[1] <- 0  for (t in 1:999) { m[t + 1] <- " + mean +
                                               "  y[t] ~ dlogis(m[t + 1], 1) }",
                                           "y <- 1:999"}
                                     .read();
    return api::make_job(problem, api::compile(problem, {})).serial_share;
  };
  EXPECT_LT(serial_share_of("r * t"), 0.01);
  EXPECT_GT(serial_share_of("r * m[t] + t"), 0.125);
}

}  // namespace
}  // namespace manychain::test
