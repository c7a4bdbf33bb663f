// Faults of the machine end in the right answer or in a clear message.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <list>

#include "tests/backend/environment.hpp"
#include "tests/cli/fixture.hpp"

namespace manychain::test::faults {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class FaultTest : public CliTest {
 protected:
  [[nodiscard]] std::vector<fs::path> cache() const { return {fs::directory_iterator(path("cache/manychain")), {}}; }

  void expect_the_answer(const Printed& printed) const {
    EXPECT_EQ(printed.status, 0) << printed.err;
    EXPECT_EQ(without_seconds(printed.out), expected_);
  }

  Arguments run_ = on_model("run", {"--backend", "cpu", "--threads", "1", "--execute", "compile", "--json"});
  nlohmann::json expected_ = without_seconds(call(run_).out);
};

TEST_F(FaultTest, ProcessesFillOneCacheAtOnceAndMendItWhenDamaged) {
  const ScopedVariable home("XDG_CACHE_HOME", path("cache"));
  std::list<Child> children;
  for (const std::string name : {"1", "2"}) children.emplace_back(run_, path(name + ".out"), path(name + ".err"));
  for (const std::string name : {"1", "2"}) {
    expect_the_answer({children.front().wait(), written(name + ".out"), written(name + ".err")});
    children.pop_front();
  }
  ASSERT_EQ(cache().size(), 1);

  fs::resize_file(cache()[0], 1000);
  const Printed mended = call(run_);
  expect_the_answer(mended);
  EXPECT_THAT(mended.err, HasSubstr("is damaged, and is compiled again"));
  EXPECT_THAT(call(run_).err, testing::Not(HasSubstr("damaged")));
}

TEST_F(FaultTest, AReadOnlyCacheOnlyCostsTime) {
  const ScopedVariable home("XDG_CACHE_HOME", path("cache"));
  fs::create_directories(path("cache/manychain"));
  fs::permissions(path("cache/manychain"), fs::perms::owner_read | fs::perms::owner_exec);
  Arguments program{built("manychain")};
  if (geteuid() == 0) program.insert(program.begin(), {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"});
  if (call({"--version"}, program).status != 0) GTEST_SKIP() << "root cannot give up its right to write anywhere";
  const Printed printed = call(run_, program);
  expect_the_answer(printed);
  EXPECT_THAT(printed.err, HasSubstr("warning: the kernel cache is not used"));
}

TEST_F(FaultTest, WithoutACompilerItSaysWhatToInstall) {
  const ScopedVariable nowhere("PATH", path("nowhere"));
  const ScopedVariable unnamed("MANYCHAIN_CXX", std::nullopt);
  const Printed printed = call(run_);
  EXPECT_EQ(printed.status, 1);
  EXPECT_THAT(printed.err, testing::AllOf(HasSubstr("needs a C++20 compiler"), HasSubstr("install g++")));
}

TEST_F(FaultTest, AClosedOutputIsAnErrorButTheFilesAreSaved) {
  run_.insert(run_.end(), {"--output", path("draws.csv")});
  EXPECT_EQ(Child(run_, "", path("err")).wait().status, 1);
  EXPECT_THAT(written("err"), HasSubstr("error: cannot write to standard output"));
  EXPECT_EQ(call({"summary", path("draws.csv")}).status, 0);
}

TEST_F(FaultTest, SoIsAPipeWhoseReaderHasLeft) {
  // It waits for its data, which come only after the reader has gone.
  ASSERT_EQ(mkfifo(path("pipe").c_str(), S_IRWXU), 0);
  ASSERT_EQ(mkfifo(path("late.R").c_str(), S_IRWXU), 0);
  run_.insert(run_.end(), {"--data", path("late.R")});
  const int reader = open(path("pipe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  Child child(run_, path("pipe"), path("err"));
  close(reader);
  backend::write_file(path("late.R"), "late <- 1");
  EXPECT_EQ(child.wait().status, 1);
  EXPECT_THAT(written("err"), HasSubstr("error: cannot write to standard output"));
}

TEST_F(FaultTest, RunningOutOfMemoryIsAnErrorAtAnyStage) {
  const Arguments capped{"prlimit", "--as=200000000", built("manychain")};
  Arguments many_chains = run_;
  many_chains.insert(many_chains.end(), {"--chains", "4000000"});
  const Arguments many_nodes{"check", file("large.bug", "model { for (i in 1:2e7) { x[i] ~ dexp(1) } }")};
  for (const Arguments& arguments : {many_chains, many_nodes}) {
    const Printed printed = call(arguments, capped);
    EXPECT_EQ(printed.status, 1);
    EXPECT_THAT(printed.err, HasSubstr("error: out of memory"));
  }
}

}  // namespace
}  // namespace manychain::test::faults
