#include <gmock/gmock.h>

#include "host/engine/backend/files.hpp"
#include "host/engine/run/partition.hpp"
#include "tests/backend/devices.hpp"
#include "tests/run/schools.hpp"
#include "tests/run/thread_ranks.hpp"

namespace manychain::test::sharding {
namespace {

Summary run_on(int count, const Model& model, RunOptions options, const Output& output = {}) {
  ThreadRanks ranks(count);
  options.ranks = ranks.first();
  return model.run(options, output);
}

TEST(Partition, GivesTheSamePiecesAndEvenSharesForAnyRanks) {
  for (const auto& [chains, superchains] : {std::pair{2, 2}, {39, 3}, {1000, 10}, {1009, 1009}, {1 << 24, 16}}) {
    const backend::Shape shape{{}, chains, superchains, 2};
    for (const int ranks : {2, 3, 7, 512}) {
      std::vector<int> all{0};
      for (int rank = 0; rank < ranks; ++rank) {
        const std::vector<int> cuts = run::cuts_of(shape, rank, ranks);
        ASSERT_EQ(cuts.front(), all.back());
        EXPECT_TRUE(cuts.front() % 8 == 0 || cuts.front() == chains) << "a pack is split";
        EXPECT_LE(cuts.back() - cuts.front(), run::first_chain_of(chains, 1, ranks));
        EXPECT_LE(cuts.back() - cuts.front(), 1.0 * chains / ranks + std::max(8.0, std::sqrt(chains)));
        all.insert(all.end(), cuts.begin() + 1, cuts.end());
      }
      EXPECT_EQ(all, run::cuts_of(shape, 0, 1));
      EXPECT_EQ(all.back(), chains);
    }
  }
}

using ShardingTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Devices, ShardingTest, testing::Values("portable", "cuda"), device_suffix);

TEST_P(ShardingTest, TheNumberOfRanksChangesNothing) {
  const Model model = Model::load(schools());
  RunOptions asked = options();
  asked.ess = 500;
  asked.keep = 3;
  asked.threads = 1;
  // With 12 chains some ranks have none, and 4,500 are more than the test for strays takes.
  for (const auto& [method, chains] :
       {std::pair{Method::kMcmc, 12}, {Method::kMcmc, 101}, {Method::kMcmc, 4500}, {Method::kImportance, 100}}) {
    asked.method = method;
    asked.chains = chains;
    const std::string expected = figures(model.run(asked));
    for (const int ranks : {2, 5})
      EXPECT_TRUE(figures(run_on(ranks, model, asked)) == expected) << chains << " on " << ranks;
  }
}

TEST_P(ShardingTest, ACheckpointWithDrawsAndChecksMovesBetweenRankCounts) {
  const system::TemporaryFolder folder;
  ModelFiles files = schools();
  files.criteria = true;
  const Model model = Model::load(files);
  RunOptions asked = options();
  asked.chains = 100;
  asked.threads = 1;
  const Summary expected = model.run(asked, {.draws = folder.path() / "whole.csv"});

  const Output output{.draws = folder.path() / "moved.csv", .checkpoint = folder.path() / "saved", .resume = true};
  RunOptions stopping = asked;
  stopping.on_progress = [](const Progress& progress) { return progress.sweeps < 50; };
  EXPECT_TRUE(run_on(3, model, stopping, output).interrupted);
  stopping.on_progress = [](const Progress& progress) { return progress.warming_up || progress.fraction < 0.6; };
  run_on(2, model, stopping, output);
  EXPECT_EQ(figures(run_on(4, model, asked, output)), figures(expected));
  ASSERT_TRUE(std::filesystem::exists(output.draws));
  EXPECT_TRUE(backend::read_file(output.draws) == backend::read_file(folder.path() / "whole.csv"));
}

TEST(Sharding, AFailureOfARankAtAnyMomentEndsTheRun) {
  const Model model = Model::load(schools());
  for (int sound = 0; sound < 60; sound += 1 + sound / 4) {
    ThreadRanks ranks(3);
    ranks.on_replies = [left = sound](std::vector<detail::Ranks::Reply>& replies) mutable {
      if (left-- == 0) replies[2] = {{}, "error: its GPU fell off the bus"};
    };
    const RunOptions options{.backend = Backend::kCpu, .threads = 1, .ranks = ranks.first()};
    EXPECT_THAT([&] { return model.run(options); },
                testing::ThrowsMessage<MachineError>("error: rank 2: its GPU fell off the bus"));
  }
}

TEST(Sharding, WarnsOfIdleRanks) {
  std::string said;
  RunOptions options{.backend = Backend::kCpu, .draws = 1, .warmup = 0, .chains = 16};
  options.on_message = [&](const std::string& line) { said += line; };
  run_on(2, Model::load(schools()), options);
  EXPECT_EQ(said, "");
  run_on(5, Model::load(schools()), options);
  EXPECT_THAT(said, testing::HasSubstr("3 of the 5 ranks idle"));
}

TEST(Sharding, WhatRanksSendDoesNotGrowWithTheDraws) {
  const auto numbers_sent = [](int draws) {
    ThreadRanks ranks(2);
    std::size_t numbers = 0;
    ranks.on_replies = [&](std::vector<detail::Ranks::Reply>& replies) { numbers += replies[1].numbers.size(); };
    static_cast<void>(Model::load(schools()).run(
        {.backend = Backend::kCpu, .draws = draws, .warmup = 0, .chains = 4096, .threads = 1, .ranks = ranks.first()}));
    return numbers;
  };
  const std::size_t for_few = numbers_sent(64);
  EXPECT_GT(for_few, 0U);
  EXPECT_EQ(numbers_sent(256), for_few);
}

}  // namespace
}  // namespace manychain::test::sharding
