// Runs with a checkpoint survive what ends a job.
#include <gmock/gmock.h>

#include <random>

#include "tests/cli/fixture.hpp"

namespace manychain::test::signals {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class SignalTest : public CliTest {
 protected:
  [[nodiscard]] Arguments long_run(const Arguments& more) const {
    Arguments flags{"--backend", "cpu", "--json", "--warmup", "20000", "--draws", "20000"};
    flags.insert(flags.end(), more.begin(), more.end());
    return on_model("run", flags);
  }

  std::string saved_ = path("saved/run");
  bool has_folder_ = fs::create_directory(path("saved"));
};

TEST_F(SignalTest, SigtermAndSigintSaveTheRun) {
  const Arguments run = long_run({"--checkpoint", saved_, "--resume", "--progress", "--checkpoint-every", "1000"});
  for (const int signal : {SIGTERM, SIGINT}) {
    // No end can come before the signal does.
    Arguments endless = run;
    *(std::ranges::find(endless, "--draws") + 1) = "1e9";
    Child child(endless, path("out"), path("err"));
    ASSERT_TRUE(eventually([&] { return written("err").find("progress") != std::string::npos; }));
    child.interrupt(signal);
    EXPECT_EQ(child.wait().status, 3);
    EXPECT_THAT(written("err"), HasSubstr("with --resume"));
  }
  EXPECT_THAT(written("err"), HasSubstr("resuming from"));

  const nlohmann::json stopped = without_seconds(written("out"));
  const std::string draws = std::to_string(stopped["draws"].get<int>() + 20'000);
  const Arguments rest{"--backend", "cpu", "--json", "--warmup", "20000", "--draws", draws};
  Arguments resumed = on_model("run", rest);
  resumed.insert(resumed.end(), {"--checkpoint", saved_, "--resume"});
  EXPECT_EQ(without_seconds(call(resumed).out), without_seconds(call(on_model("run", rest)).out));
}

// Saving all the time, it is often killed in the midst of that.
TEST_F(SignalTest, SigkillLosesOnlyTime) {
  const Arguments run = long_run({"--checkpoint", saved_, "--resume", "--checkpoint-every", "0"});
  const Printed whole = call(long_run({}));
  const double seconds = nlohmann::json::parse(whole.out)["seconds"]["total"];
  std::mt19937 random(1);
  for (int trial = 0; trial < 5; ++trial) {
    fs::remove(saved_);
    for (int kills = 0; kills < 2; ++kills) {
      const Child killed_on_leaving(run, path("out"), path("err"));
      ASSERT_TRUE(eventually([&] { return fs::exists(saved_); }));
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::uniform_real_distribution(0.0, 0.5)(random) * std::min(seconds, 0.5)));
    }
    const Printed resumed = call(run);
    EXPECT_THAT(resumed.err, HasSubstr("resuming from"));
    EXPECT_EQ(without_seconds(resumed.out), without_seconds(whole.out));
    EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(path("saved")), {}), testing::ElementsAre(saved_));
  }
}

TEST_F(SignalTest, BadCheckpointFlagsAreRefused) {
  for (const auto& [flags, message] : std::vector<std::pair<Arguments, std::string>>{
           {{"--resume"}, "add --checkpoint FILE"},
           {{"--checkpoint", saved_, "--checkpoint-every", "-1"}, "0 or more seconds"},
           {{"--checkpoint", path("no/folder")}, "cannot write"},
           {{"--checkpoint", path("y.R")}, "would be overwritten"},
           {{"--checkpoint", file("notes", "mine"), "--resume"}, "not a manychain checkpoint"},
       }) {
    expect_refusal(long_run(flags), message);
  }
}

}  // namespace
}  // namespace manychain::test::signals
