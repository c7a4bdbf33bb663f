#include "manychain/chains.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <numeric>

#include "host/engine/backend/files.hpp"
#include "manychain/errors.hpp"
#include "tests/backend/devices.hpp"
#include "tests/run/schools.hpp"
#include "tests/support/statistics.hpp"

namespace manychain::test::lasting {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class LastingChainsTest : public DeviceTest {
 protected:
  [[nodiscard]] RunOptions usual() const { return {.backend = options().backend, .ess = 500, .chains = 32}; }
  [[nodiscard]] Chains warm() const {
    Chains chains(model_, usual());
    EXPECT_TRUE(chains.warm_up());
    return chains;
  }

  Model model_ = Model::load(schools());
  system::TemporaryFolder folder_;
};
INSTANTIATE_TEST_SUITE_P(Devices, LastingChainsTest, testing::Values(device_names().front(), "cuda"), device_suffix);

TEST_P(LastingChainsTest, StepsAndStopsChangeNothing) {
  const std::string whole = figures(model_.run(usual()));
  Chains stepped = warm();
  EXPECT_TRUE(stepped.sample());
  EXPECT_EQ(figures(stepped.summary()), whole);

  RunOptions stopping = usual();
  stopping.on_progress = [](const Progress& /*progress*/) { return false; };
  Chains stopped(model_, stopping);
  int stops = 0;
  while (!stopped.sample()) ++stops;
  EXPECT_GT(stops, 10);
  EXPECT_EQ(figures(stopped.summary()), whole);
}

TEST_P(LastingChainsTest, TheDrawsHandedOutAreThoseSummarised) {
  Chains chains = warm();
  const std::int64_t warmup = chains.sweeps();
  const Draws draws = chains.draw(60);
  ASSERT_EQ(draws.values.size(), 60 * 32 * 2);
  EXPECT_EQ(draws.first_sweep, warmup + 1);
  double sum = 0;
  for (std::size_t i = 1; i < draws.values.size(); i += 2) sum += draws.values[i];
  EXPECT_NEAR(chains.summary()["sigma"].mean, sum / 60 / 32, 1e-12);

  Chains other = warm();
  other.advance(30);
  const Draws thinned = other.draw(10, 3, 4);
  for (int draw = 0; draw < 10; ++draw) EXPECT_EQ(thinned.at(draw, 3, 0), draws.at(32 + 3 * draw, 6, 0));
  EXPECT_EQ(other.draws(), 60);
}

TEST_P(LastingChainsTest, GoOnToAHigherEss) {
  Chains chains = warm();
  chains.sample();
  const Summary first = chains.summary();
  chains.sample(20'000);
  const Summary second = chains.summary();
  EXPECT_TRUE(second.converged);
  EXPECT_EQ(second.warmup, first.warmup);
  EXPECT_GE(second["mu"].ess, 20'000);
  EXPECT_NEAR(second["mu"].mean, first["mu"].mean, largest_z(1) * first["mu"].mcse);
}

TEST_P(LastingChainsTest, OtherMonitorsChangeNoDraw) {
  Chains plain = warm();
  plain.advance(10);
  plain.forget_draws();
  const Draws before = plain.draw(10);
  Chains chains = warm();
  chains.advance(10);
  chains.monitor({"theta[2]", "deviance", "sigma"});
  EXPECT_EQ(chains.draws(), 0);
  const Draws after = chains.draw(10);
  EXPECT_THAT(after.names, testing::ElementsAre("theta[2]", "deviance", "sigma"));
  for (int chain = 0; chain < 32; ++chain) EXPECT_EQ(after.at(9, chain, 2), before.at(9, chain, 1));
  EXPECT_THAT([&] { chains.monitor({"nothing"}); }, ThrowsMessage<InputError>(HasSubstr("nothing")));
  EXPECT_EQ(chains.draws(), 10);
}

// Each raw value is as likely to be the one near -5 as the one near 5.
TEST_P(LastingChainsTest, SortedUnknownsThatGetAMonitorShowEveryOrder) {
  model_ = Model::load({.text = "model { for (k in 1:2) { raw[k] ~ dnorm(0, 0.01)  y[k] ~ dnorm(cut[k], 100) } "
                                "cut <- sort(raw) }",
                        .monitors = {"cut[1]"},
                        .arrays = {{"y", {{-5, 5}}}}});
  Chains chains = warm();
  chains.monitor({"raw[1]"});
  const Summary summary = chains.finish();
  EXPECT_TRUE(summary.converged);
  EXPECT_NEAR(summary["raw[1]"].mean, 0, largest_z(1) * summary["raw[1]"].mcse);
}

// The components start close together, and part in either direction.
TEST_P(LastingChainsTest, SortedUnknownsEndWarmUpInOneOrder) {
  std::vector<double> y(100);
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = 5.0 * static_cast<double>(i % 2) + 0.03 * static_cast<double>(i);
  model_ = Model::load({.text = "model { for (i in 1:100) { g[i] ~ dcat(w)  y[i] ~ dnorm(m[g[i]], 1 / s^2) } "
                                "for (k in 1:2) { raw[k] ~ dnorm(0, 0.01) }  m <- sort(raw)  w ~ ddirch(c(1, 1)) "
                                "s ~ dunif(0, 10) }",
                        .monitors = {"m"},
                        .arrays = {{"y", {y}}}});
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    RunOptions seeded = usual();
    seeded.seed = seed;
    Chains chains(model_, seeded);
    ASSERT_TRUE(chains.warm_up());
    for (const Arrays& state : chains.states()) EXPECT_TRUE(std::ranges::is_sorted(state.at("raw").values)) << seed;
  }
}

TEST_P(LastingChainsTest, HandOutAndTakeStates) {
  Chains chains = warm();
  const Draws last = chains.draw(1);
  const std::vector<Arrays> states = chains.states();
  ASSERT_EQ(states.size(), 32);
  EXPECT_EQ(states[5].at("sigma").values[0], last.at(0, 5, 1));
  EXPECT_EQ(states[5].at("theta").values.size(), 4);

  EXPECT_THAT(([&] { chains.set_states({{{"sigma", {{4}}}}}); }), ThrowsMessage<InputError>(HasSubstr("sigma")));
  EXPECT_EQ(chains.draws(), 1);
  chains.set_states({{{"mu", {{-7}}}}, {{"mu", {{7}}}}});
  EXPECT_EQ(chains.draws(), 0);
  EXPECT_EQ(chains.states()[15].at("mu").values[0], -7);
  EXPECT_EQ(chains.states()[16].at("mu").values[0], 7);
  EXPECT_EQ(chains.states()[16].at("theta").values, states[16].at("theta").values);
}

TEST_P(LastingChainsTest, StatesOfMultivariateNodesComeBack) {
  model_ = Model::load(
      {.text = "model { p ~ ddirch(a)  n ~ dmulti(p, 6)  R ~ dwish(S, 3)  m ~ dmnorm(z, S) "
               "y ~ dmnorm(m, R) }",
       .monitors = {"p[3],R[1,2],m[2]"},
       .arrays = {
           {"a", {{1, 2, 3}}}, {"n", {{3, 2, 1}}}, {"S", {{2, 1, 1, 2}, {2, 2}}}, {"z", {{0, 0}}}, {"y", {{1, -1}}}}});
  Chains chains = warm();
  const Draws last = chains.draw(1);
  const std::vector<Arrays> states = chains.states();
  EXPECT_NEAR(states[7].at("p").values[2], last.at(0, 7, 0), 1e-12);
  EXPECT_NEAR(states[7].at("R").values[2], last.at(0, 7, 1), 1e-12);
  chains.advance(3);
  chains.set_states(states);
  for (const auto& [name, array] : states[7])
    EXPECT_THAT(chains.states()[7].at(name).values, testing::Pointwise(testing::DoubleNear(1e-9), array.values));
}

TEST_P(LastingChainsTest, AreSavedAndRestoredWithTheirMonitors) {
  const std::filesystem::path file = folder_.path() / "chains.checkpoint";
  Chains chains = warm();
  chains.monitor({"theta"});
  chains.advance(40);
  chains.save(file);
  Chains restored = Chains::restore(model_, file, usual());
  EXPECT_EQ(restored.draw(25).values, chains.draw(25).values);
  EXPECT_EQ(figures(restored.summary()), figures(chains.summary()));

  backend::write_file(file, "y <- 3");
  EXPECT_THAT([&] { chains.save(file); }, ThrowsMessage<InputError>(HasSubstr("is not a checkpoint")));
}

TEST_P(LastingChainsTest, SaveTheirChecksWithTheSameDraws) {
  const Model model = Model::load({.text = "model { for (i in 1:2) { y[i] ~ dnorm(mu, 1) }  mu ~ dnorm(0, 1) }",
                                   .arrays = {{"y", {{1, 2}}}},
                                   .predict = Predict::kPosterior,
                                   .criteria = true});
  Chains chains(model, usual(), {.in_memory = true});
  const Summary summary = chains.finish();
  const auto [monitors, predictions, likelihoods] = chains.saved_draws();
  EXPECT_EQ(monitors.first_sweep, summary.warmup + 1);
  EXPECT_THAT(predictions.names, testing::ElementsAre("y[1]", "y[2]"));
  ASSERT_GE(likelihoods.count * likelihoods.chains, 4000);
  for (std::int64_t draw = 0; draw < likelihoods.count; ++draw)
    ASSERT_NEAR(likelihoods.at(draw, 3, 1), -0.918938533205 - 0.5 * std::pow(2 - monitors.at(draw, 3, 0), 2), 1e-9);

  Chains without(model, usual(), {.in_memory = true, .pointwise = false});
  EXPECT_TRUE(without.finish().converged);
  EXPECT_TRUE(without.saved_draws().log_likelihoods.names.empty());
}

TEST_P(LastingChainsTest, SaveDrawsInMemoryLongBeforeTheirGoal) {
  RunOptions options = usual();
  options.ess = 1e10;
  std::optional<std::int64_t> first;
  options.on_progress = [&](const Progress& now) {
    if (!now.warming_up && !first) first = now.sweeps;
    return !first || now.sweeps < *first + 800;
  };
  Chains chains(model_, options, {.in_memory = true});
  EXPECT_TRUE(chains.finish().interrupted);
  EXPECT_GE(chains.saved_draws().monitors.count, 100);
}

TEST_P(LastingChainsTest, NodeFitsMakeUpTheDeviance) {
  const Model model = Model::load({.text = R"(model {
    for (i in 1:2) { v[i, ] ~ dmnorm(m, P)  m[i] ~ dnorm(0, 1) }
    n ~ dmulti(p, 3)  p ~ ddirch(c(1, 1))  t ~ dnorm(m[1], 1) T(0, )  fixed ~ dpois(2)  later ~ dnorm(2 * m[1], 1e6)
  })",
                                   .monitors = {"deviance"},
                                   .arrays = {{"v", {{1, 2, 3, NAN}, {2, 2}}},
                                              {"P", {{2, 1, 1, 2}, {2, 2}}},
                                              {"n", {{1, 2}}},
                                              {"t", {{0.5}}},
                                              {"fixed", {{3}}}}});
  ASSERT_THAT(model.observed_nodes(), testing::UnorderedElementsAre("v[1,1:2]", "v[2,1:2]", "n[1:2]", "t", "fixed"));
  Chains chains(model, {.backend = options().backend, .warmup = 10, .chains = 16});
  const Draws draws = chains.draw(1, 1, 2);
  const std::vector<double> fits = chains.node_fits(2, false).log_likelihoods;
  EXPECT_NEAR(-2 * std::reduce(fits.begin() + 5, fits.end()), draws.at(0, 1, 0), 1e-9);
  const Arrays state = chains.full_states(2).at(1);
  EXPECT_NEAR(state.at("later").values[0], 2 * state.at("m").values[0], 0.01);
}

TEST(ForkedChainsTest, GoOnAndEndWithoutTheirThreads) {
  std::optional<Chains> chains(std::in_place, Model::load(schools()),
                               RunOptions{.backend = Backend::kCpu, .warmup = 20, .chains = 256, .threads = 4});
  chains->advance(10);
  const auto go_on = [&] {
    alarm(60);
    const bool has_advanced = chains->advance(100) && chains->draws() == 110;
    chains.reset();
    _exit(has_advanced ? 0 : 1);
  };
  EXPECT_EXIT(go_on(), testing::ExitedWithCode(0), "");
}

TEST_P(LastingChainsTest, RefuseWhatMakesNoSense) {
  Chains chains(model_, usual());
  EXPECT_THAT([&] { return chains.summary(); }, ThrowsMessage<InputError>(HasSubstr("no draws")));
  EXPECT_THAT([&] { chains.advance(0); }, ThrowsMessage<InputError>(HasSubstr("advance by 1 to")));
  EXPECT_THAT([&] { return chains.draw(1, 1, 33); }, ThrowsMessage<InputError>(HasSubstr("33 chains")));
  Chains weighted(model_, {.method = Method::kImportance});
  EXPECT_THAT([&] { weighted.advance(1); }, ThrowsMessage<InputError>(HasSubstr("weighted draws")));
}

}  // namespace
}  // namespace manychain::test::lasting
