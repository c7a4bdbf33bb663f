#include "manychain/chains.hpp"

#include <gmock/gmock.h>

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
  backend::TemporaryFolder folder_;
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
