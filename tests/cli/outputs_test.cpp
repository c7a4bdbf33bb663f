// Where outputs land, and what they leave alone.
#include "tests/cli/fixture.hpp"

namespace manychain::test::outputs {
namespace {

namespace fs = std::filesystem;
using testing::StartsWith;

class OutputTest : public CliTest {
 protected:
  void expect_clash(const Arguments& flags) const { expect_refusal(on_model("run", flags), "would be overwritten"); }
};

TEST_F(OutputTest, LandsOnNoInputByAnyPath) {
  for (const std::string name : {"fitindex.txt", "fitabout.txt", "fitchain1.txt", "fitchain12.txt"}) {
    expect_clash({"--inits", file(name, "p <- 0.5"), "--coda", path("fit")});
    EXPECT_EQ(written(name), "p <- 0.5");
    fs::remove(path(name));
  }
  fs::create_hard_link(path("y.R"), path("hard.csv"));
  fs::create_symlink("n.R", path("softchain3.txt"));
  fs::create_directory_symlink(".", path("here"));
  expect_clash({"--output", path("hard.csv")});
  expect_clash({"--coda", path("soft")});
  expect_clash({"--checkpoint", path("here/my model.bug")});
}

TEST_F(OutputTest, LandsOnNoOtherOutput) {
  fs::create_symlink("fitchain2.txt", path("dangling"));
  fs::create_directory_symlink(".", path("here"));
  for (const char* name : {"fitabout.txt", "fitchain1.txt", "dangling", "here/fitchain5.txt"}) {
    expect_clash({"--coda", path("fit"), "--report", path(name)});
    expect_clash({"--coda", path("here/fit"), "--checkpoint", path(name)});
  }
  expect_clash({"--checkpoint", file("c", "manychain checkpoint 1\n"), "--report", path("c.previous")});
  for (const std::string& stream : {std::string("/dev/stdout"), path("out"), path("err")})
    expect_refusal(on_model("run", {"--report", stream}), "a stream that this run prints to");
}

TEST_F(OutputTest, FollowsLinksAndKeepsPermissions) {
  fs::create_directory(path("store"));
  const std::map<std::string, std::string> links{
      {"d.csv", "draws"}, {"r.html", "report"}, {"c", "checkpoint"}, {"fitchain1.txt", "chain"}};
  fs::create_symlink("draws", path("store/next"));
  for (const auto& [link, target] : links)
    fs::create_symlink("store/" + (link == "d.csv" ? "next" : target), path(link));
  const Arguments run = on_model(
      "run", {"--output", path("d.csv"), "--report", path("r.html"), "--checkpoint", path("c"), "--coda", path("fit")});
  ASSERT_EQ(call(run).status, 0);
  constexpr fs::perms kMode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  for (const auto& [link, target] : links) {
    ASSERT_TRUE(fs::is_regular_file(path("store/" + target))) << link;
    fs::permissions(path(link), kMode);
  }
  static_cast<void>(file("store/draws", "old"));
  ASSERT_EQ(call(run).status, 0);
  EXPECT_THAT(written("store/draws"), StartsWith("# format"));
  for (const auto& [link, target] : links) {
    EXPECT_TRUE(fs::is_symlink(path(link))) << link;
    EXPECT_EQ(fs::status(path(link)).permissions(), kMode) << link;
  }
  fs::create_symlink("loop.csv", path("loop.csv"));
  expect_refusal(on_model("run", {"--output", path("loop.csv")}), "cannot write");
}

TEST_F(OutputTest, LeavesNoChainOfAnEarlierRun) {
  ASSERT_EQ(call(on_model("run", {"--coda", path("fit"), "--keep-chains", "8"})).status, 0);
  ASSERT_TRUE(fs::exists(path("fitchain8.txt")));
  static_cast<void>(file("fitchain20.txt", "my notes"));
  ASSERT_EQ(call(on_model("run", {"--coda", path("fit"), "--keep-chains", "3"})).status, 0);
  for (int chain = 4; chain <= 8; ++chain) EXPECT_FALSE(fs::exists(path("fitchain" + std::to_string(chain) + ".txt")));
  EXPECT_EQ(written("fitchain20.txt"), "my notes");
  EXPECT_EQ(result_of({"summary", path("fitindex.txt")}).at("chains"), 3);
}

TEST_F(OutputTest, IsWrittenWhenTheDataComeThroughAPipe) {
  const Arguments piped{"sh", "-c", R"(echo 'p <- 0.5' | "$0" "$@")", built("manychain")};
  const Printed printed = call(on_model("run", {"--inits", "/dev/stdin", "--output", path("d.csv")}), piped);
  EXPECT_EQ(printed.status, 0) << printed.err;
  EXPECT_THAT(written("d.csv"), StartsWith("# format"));
}

}  // namespace
}  // namespace manychain::test::outputs
