// Simulated finite chains against their exact answers.
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "host/engine/backend/nvrtc.hpp"
#include "host/markov/simulation.hpp"
#include "tests/backend/devices.hpp"
#include "tests/backend/ptxas.hpp"
#include "tests/reading/refusal.hpp"

namespace manychain::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

MarkovChain weather() { return MarkovChain::from_rows({{0.5, 0.5}, {0.35, 0.65}}, {"sun", "rain"}); }

/// A gambler who wins a third of the games, and stops with 0 or 3 coins.
MarkovChain ruin() {
  return MarkovChain::from_rows({{1, 0, 0, 0}, {2.0 / 3, 0, 1.0 / 3, 0}, {0, 2.0 / 3, 0, 1.0 / 3}, {0, 0, 0, 1}},
                                {"0", "1", "2", "3"});
}

RunOptions on_cpu(std::vector<std::string>* messages = nullptr) {
  RunOptions options;
  options.backend = Backend::kCpu;
  if (messages != nullptr) options.on_message = [messages](const std::string& line) { messages->push_back(line); };
  return options;
}

void expect_frequencies(const MarkovSummary& summary, const std::vector<double>& exact) {
  ASSERT_EQ(summary.states.size(), exact.size());
  EXPECT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const MarkovState& state = summary.states[i];
    EXPECT_NEAR(state.limit, exact[i], 1e-14) << state.name;
    EXPECT_NEAR(state.frequency, exact[i], 5 * state.mcse + 1e-14) << state.name;
    EXPECT_LT(state.mcse, 0.01) << state.name;
  }
}

using MarkovOnDevice = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Devices, MarkovOnDevice, testing::ValuesIn(device_names()), device_suffix);

TEST_P(MarkovOnDevice, FindsTheStationaryDistribution) {
  RunOptions precise = options();
  precise.ess = 1e6;
  const MarkovSummary summary = weather().run(precise);
  expect_frequencies(summary, {7.0 / 17, 10.0 / 17});
  EXPECT_DOUBLE_EQ(summary.states[0].stationary, 7.0 / 17);
  EXPECT_FALSE(summary.reducible);
  EXPECT_EQ(summary.period, 1);

  // The autocorrelation at lag k is 0.15^k, and the MCSE is itself estimated from the chains.
  const double draws = static_cast<double>(summary.draws) * summary.chains;
  const double mcse = std::sqrt(70.0 / 289 * 1.15 / 0.85 / draws);
  EXPECT_NEAR(summary.states[0].mcse / mcse, 1, 5 / std::sqrt(2.0 * summary.chains) + 0.01);
}

TEST_P(MarkovOnDevice, APeriodicChainIsNotBiasedByAShortRun) {
  RunOptions brief = options();
  brief.chains = 4096;
  brief.warmup = 1;
  brief.draws = 4;  // from one phase, this would give one state half of the visits
  const MarkovSummary summary = MarkovChain::from_rows({{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}).run(brief, {.start = "1"});
  expect_frequencies(summary, {1.0 / 3, 1.0 / 3, 1.0 / 3});
}

TEST(Markov, DrawsEveryMoveOfALongRowAndNoImpossibleOne) {
  const std::vector<double> row{0, 0.05, 0.2, 0, 0, 0.1, 0.3, 0.01, 0.04, 0.3, 0};
  RunOptions options = on_cpu();
  options.ess = 2e5;
  expect_frequencies(MarkovChain::from_rows(markov::Rows(row.size(), row)).run(options), row);
}

TEST(Markov, GivesTheDistanceStepByStepFromTheChosenStart) {
  const MarkovSummary summary = weather().run(on_cpu(), {.start = "rain", .steps = 6});
  ASSERT_EQ(summary.distances.size(), 7);
  for (int step = 0; step <= 6; ++step) EXPECT_NEAR(summary.distances[step], 7.0 / 17 * std::pow(0.15, step), 1e-15);
  EXPECT_DOUBLE_EQ(weather().run(on_cpu()).distances[0], 10.0 / 17);
}

TEST(Markov, SaysThatAChainIsPeriodic) {
  std::vector<std::string> messages;
  const MarkovSummary flip = MarkovChain::from_rows({{0, 1}, {1, 0}}).run(on_cpu(&messages));
  expect_frequencies(flip, {0.5, 0.5});
  EXPECT_EQ(flip.period, 2);
  EXPECT_THAT(flip.distances, AllOf(testing::SizeIs(51), testing::Each(0.5)));
  EXPECT_THAT(messages, Contains(HasSubstr("periodic, with period 2")));
  EXPECT_THAT(to_table(flip), HasSubstr("irreducible and periodic"));
  expect_frequencies(MarkovChain::from_rows({{0, 1, 0}, {0.2, 0, 0.8}, {0, 1, 0}}).run(on_cpu()), {0.1, 0.5, 0.4});
}

TEST(Markov, OneAbsorbingStateTakesEverything) {
  std::vector<std::string> messages;
  const MarkovSummary summary = MarkovChain::from_rows({{0.9, 0.1}, {0, 1}}).run(on_cpu(&messages));
  expect_frequencies(summary, {0, 1});
  EXPECT_EQ(summary.states[1].stationary, 1);
  EXPECT_THAT(messages, Contains(HasSubstr("is reducible: it leaves some states for good")));
  expect_frequencies(MarkovChain::from_rows({{1}}).run(on_cpu()), {1});
}

TEST(Markov, SeveralClosedClassesNeedAStart) {
  const MarkovSummary chosen = ruin().run(on_cpu(), {.start = "2"});
  expect_frequencies(chosen, {4.0 / 7, 0, 0, 3.0 / 7});
  EXPECT_TRUE(std::isnan(chosen.states[0].stationary));
  EXPECT_THAT(to_table(chosen), AllOf(HasSubstr("reducible, with 2 closed classes"), HasSubstr("3 (absorbing)")));

  const MarkovSummary unchosen = ruin().run(on_cpu());
  EXPECT_FALSE(unchosen.converged);
  EXPECT_THAT(unchosen.problems, testing::ElementsAre(HasSubstr("depend on where it starts")));
}

TEST(Markov, AChainThatHardlyMixesHasNotConverged) {
  const MarkovChain sticky = MarkovChain::from_rows({{1, 1e-15}, {1e-15, 1}});
  const MarkovSummary spread = sticky.run(on_cpu());
  EXPECT_FALSE(spread.converged);
  EXPECT_THAT(spread.problems, AllOf(Contains(HasSubstr("disagree")), testing::Not(Contains(HasSubstr("posterior")))));

  const MarkovSummary trapped = sticky.run(on_cpu(), {.start = "1"});
  EXPECT_FALSE(trapped.converged);
  EXPECT_THAT(trapped.problems, Contains(HasSubstr("further from its exact limit")));
  EXPECT_DOUBLE_EQ(trapped.states[0].stationary, 0.5);
}

TEST(Markov, SaysWhyARareStateHasNoErrorBar) {
  const MarkovSummary summary = MarkovChain::from_rows({{0.9999, 0.0001}, {0.9, 0.1}}, {"a", "b"}).run(on_cpu());
  EXPECT_TRUE(summary.converged);
  EXPECT_TRUE(std::isnan(summary.states[1].mcse));
  EXPECT_THAT(to_table(summary), AllOf(HasSubstr("No error bar for state"), testing::Not(HasSubstr("nan"))));
  EXPECT_EQ(nlohmann::json::parse(to_json(summary))["notes"].size(), 1);
}

// Only a few chains leave the first state, so it has no error bar, while its limit is a half.
TEST(Markov, HoldsAStateWithoutAnErrorBarToItsLimit) {
  RunOptions options = on_cpu();
  options.chains = 1024;
  options.warmup = 1;
  options.draws = 1000;
  const MarkovSummary summary =
      MarkovChain::from_rows({{1 - 1e-5, 1e-5}, {1e-5, 1 - 1e-5}}).run(options, {.start = "1"});
  EXPECT_TRUE(std::isnan(summary.states[0].mcse));
  EXPECT_THAT(summary.problems, Contains(HasSubstr("further from its exact limit")));
}

TEST(Markov, RefusesBadOptions) {
  EXPECT_THAT(refusal([] { return weather().run({}, {.start = "fog"}); }), HasSubstr("its states are sun, rain"));
  EXPECT_THAT(refusal([] { return weather().run({}, {.steps = -1}); }), HasSubstr("--steps is -1"));
}

TEST(Markov, WritesJsonWithNullForAStationaryDistributionThatIsNotUnique) {
  const MarkovChain chain = MarkovChain::from_rows({{1, 0}, {0, 1}}, {"a", "Latin-1 \xE9"});
  const auto json = nlohmann::json::parse(to_json(chain.run(on_cpu(), {.start = "a", .steps = 1})));
  EXPECT_EQ(json["states"][0],
            nlohmann::json::parse(R"({"name": "a", "frequency": 1, "mcse": 0, "stationary": null, "limit": 1})"));
  EXPECT_EQ(json["closed_classes"][0], nlohmann::json::parse(R"({"states": ["a"], "period": 1})"));
  EXPECT_EQ(json["distances"].size(), 2);
  EXPECT_EQ(json["reducible"], true);
  EXPECT_EQ(json["converged"], true);
}

TEST(Markov, CompilesForAGpuAndStaysInRegisters) {
  if (const auto why_not = backend::why_no_nvrtc()) GTEST_SKIP() << *why_not;
  const backend::GpuCode code = backend::compile_for_gpu(markov::program_source(), 90, /*with_report=*/true);
  EXPECT_THAT(code.cubin, testing::StartsWith("\177ELF"));
  EXPECT_THAT(code.log, testing::Not(HasSubstr("warning")));
  EXPECT_EQ(parse_ptxas(code.log).stack_frame_bytes, 0);
}

}  // namespace
}  // namespace manychain::test
