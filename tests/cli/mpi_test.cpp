// manychain-mpi under a real launcher. tests/run has the sharding itself.
#include <gmock/gmock.h>

#include "host/system/process.hpp"
#include "tests/backend/environment.hpp"
#include "tests/cli/fixture.hpp"

namespace manychain::test::mpi {
namespace {

using testing::HasSubstr;

int occurrences(const std::string& text, const std::string& word) {
  int count = 0;
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

class MpiTest : public CliTest {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(program_) || !system::find_program("mpirun"))
      GTEST_SKIP() << "MPI is missing; scripts/setup --mpi installs it";
  }

  [[nodiscard]] Arguments on_ranks(int count) const { return {"mpirun", "-n", std::to_string(count), program_}; }

  std::string program_ = built("manychain-mpi");
  // Open MPI's leave to run in a container, and with more ranks than cores.
  std::array<ScopedVariable, 4> leave_{{{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                        {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"}}};
};

TEST_F(MpiTest, AnyNumberOfRanksPrintsWhatOneProcessDoes) {
  const Arguments run =
      on_model("run", {"--backend", "cpu", "--json", "--chains", "64", "--output", path("draws.csv")});
  const Printed alone = call(run);
  const std::string draws = written("draws.csv");
  for (const int count : {1, 2, 3}) {
    ASSERT_TRUE(std::filesystem::remove(path("draws.csv")));
    const Printed shared = call(run, on_ranks(count));
    ASSERT_EQ(shared.status, 0) << shared.err;
    EXPECT_EQ(without_seconds(shared.out), without_seconds(alone.out));
    EXPECT_EQ(occurrences(shared.err, "warning: "), occurrences(alone.err, "warning: "));
    EXPECT_TRUE(written("draws.csv") == draws);
  }
}

TEST_F(MpiTest, RanksShareABatch) {
  Arguments batch{"batch",   file("model.bug", "model { p ~ dbeta(1, 1)  y ~ dbin(p, 30) }"),
                  "--split", "y",
                  "--table", path("all.csv")};
  std::string table = "y\n";
  for (int y = 0; y <= 31; ++y) table += std::to_string(y) + "\n";
  batch.push_back(file("y.csv", table));
  EXPECT_EQ(call(batch).status, 2) << "31 of 30 is refused";
  const std::string alone = written("all.csv");
  std::filesystem::remove(path("all.csv"));
  EXPECT_EQ(call(batch, on_ranks(3)).status, 2);
  EXPECT_EQ(written("all.csv"), alone);
  EXPECT_EQ(occurrences(alone, ",converged,"), 31);
}

// Under Slurm's default of --mpi=none, each task would be a whole run.
TEST_F(MpiTest, ALoneRankAmongSeveralTasksIsRefused) {
  const Arguments run = on_model("run", {"--backend", "cpu", "--checkpoint", path("saved")});
  const ScopedVariable job("SLURM_NTASKS", "8");
  {
    const ScopedVariable step("SLURM_STEP_NUM_TASKS", "8");
    const Printed printed = call(run, {program_});
    EXPECT_EQ(printed.status, 1);
    EXPECT_THAT(printed.err, HasSubstr("--mpi=pmix"));
    EXPECT_FALSE(std::filesystem::exists(path("saved")));
    EXPECT_EQ(call(run, on_ranks(1)).status, 0) << "mpirun has its own count";
  }
  EXPECT_EQ(call(run, {program_}).status, 0) << "the batch script itself is one task";
}

TEST_F(MpiTest, BadInputIsReportedOnce) {
  for (const Arguments& arguments : {Arguments{"run", file("bad.bug", "model { x ~ }")}, Arguments{"run", "--no"}}) {
    const Printed printed = call(arguments, on_ranks(3));
    EXPECT_EQ(printed.status, 2);
    EXPECT_EQ(occurrences(printed.err, "error: "), 1) << printed.err;
  }
}

TEST_F(MpiTest, AFailureOfOneRankEndsTheJob) {
  Arguments run = on_model("run", {"--backend", "cpu", "--execute", "compile", "--chains", "64"});
  run.insert(run.end(), {":", "-n", "1", "env", "MANYCHAIN_CXX=nonesuch", program_});
  const Printed printed = call(run, on_ranks(2));
  EXPECT_EQ(printed.status, 1);
  EXPECT_EQ(occurrences(printed.err, "error: "), 1);
  EXPECT_THAT(printed.err, HasSubstr("error: rank 2: MANYCHAIN_CXX is `nonesuch`"));
}

TEST_F(MpiTest, SigtermSavesTheChainsOfAllRanks) {
  const auto run = [&](const std::string& draws, const Arguments& more) {
    Arguments flags{"--backend", "cpu", "--json", "--warmup", "0", "--draws", draws};
    flags.insert(flags.end(), more.begin(), more.end());
    return on_model("run", flags);
  };
  const Arguments saving{"--checkpoint", path("saved"), "--resume", "--checkpoint-every", "1000", "--progress"};
  Child job(run("1e9", saving), path("out"), path("err"), on_ranks(2));
  ASSERT_TRUE(eventually([&] { return written("err").find("progress") != std::string::npos; }));
  job.interrupt(SIGTERM);
  job.wait();

  const Printed saved = call(run("1", saving));
  ASSERT_THAT(saved.err, HasSubstr("resuming from"));
  const std::string draws = without_seconds(saved.out)["draws"].dump();
  EXPECT_EQ(without_seconds(saved.out)["parameters"], without_seconds(call(run(draws, {})).out)["parameters"]);
}

}  // namespace
}  // namespace manychain::test::mpi
