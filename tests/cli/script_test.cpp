// Scripts of the jags terminal.
#include <algorithm>
#include <sstream>

#include "tests/backend/environment.hpp"
#include "tests/cli/fixture.hpp"

namespace manychain::test::scripts {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Chain = std::vector<double>;

class ScriptTest : public CliTest {
 protected:
  /// Every test monitors both `p` and `twice`, so that one kernel serves all.
  [[nodiscard]] Arguments script(const std::string& commands) const {
    static_cast<void>(file("m.bug", "model { p ~ dbeta(1, 1)  y ~ dbin(p, 10)  twice <- 2 * p }"));
    static_cast<void>(file("d.R", "y <- 3"));
    return {"script", file("s.cmd", "cd \"" + path("") + "\"\nmodel in m.bug\ndata in d.R\n" + commands)};
  }

  void run(const std::string& commands) const {
    const Printed printed = call(script(commands));
    ASSERT_EQ(printed.status, 0) << printed.err;
  }

  [[nodiscard]] Chain chain(const std::string& stem) const {
    std::istringstream lines(written(stem + "chain1.txt"));
    Chain draws;
    for (double iteration = 0, draw = 0; lines >> iteration >> draw;) draws.push_back(draw);
    return draws;
  }

  void expect_new_draws(const std::string& first, const std::string& second) const {
    const Chain earlier = chain(first);
    const Chain later = chain(second);
    ASSERT_FALSE(earlier.empty() || later.empty());
    EXPECT_TRUE(std::ranges::find_first_of(earlier, later) == earlier.end()) << first << " and " << second;
  }

  static constexpr const char* kBatch = "monitor p\nmonitor twice\nupdate 300\n";
  const std::string compiled_ = std::string("compile\n") + kBatch;
};

TEST_F(ScriptTest, WritesWhatJagsWould) {
  static_cast<void>(
      file("a model.bug", "model { for (i in 1:2) { for (j in 1:2) { x[i, j] ~ dnorm(m * i, j) } }  s ~ dexp(1) }"));
  static_cast<void>(file("my-data.R", "m <- 100"));
  const std::string start = "/* two\nlines */ cd \"" + path("") +
                            "\"\nload glm # a note\r\nmodel in \"a model.bug\"\ndata in my-data.R\ncompile, "
                            "nchains(2)\ninitialize\nupdate 10, by(5)\n";
  const Printed printed =
      call({"script", file("s.cmd", start + "monitor x[2, 1:2], thin(2)\nmonitor absent\nupdate 300\nmonitor set s, "
                                            "thin(3)\nupdate 300\ncoda *\ncoda s, stem(\"one\")\nexit\nsystem ls")});
  EXPECT_EQ(printed.status, 0) << printed.err;
  EXPECT_THAT(printed.err, HasSubstr("s.cmd:10:1: warning: this is skipped: the model has no variable `absent`"));
  EXPECT_EQ(written("CODAindex.txt"), "x[2,1] 1 300\nx[2,2] 301 600\ns 601 700\n");
  EXPECT_THAT(written("CODAchain2.txt"), testing::ContainsRegex("^11  (19|20)[0-9.]*\n13  "));
  EXPECT_THAT(written("onechain1.txt"), testing::ContainsRegex("^311  [^\n]*\n314  "));
  EXPECT_THAT(written("CODAchain1.txt"), testing::EndsWith(written("onechain1.txt")));
  EXPECT_EQ(written("CODAchain3.txt"), "(missing)");

  expect_refusal({"script", file("s.cmd", start + "system \"touch x\"")},
                 "s.cmd:9:1: error: the command `system` is not");
  expect_refusal({"script", file("s.cmd", start + "parameters to p.R")}, "the command `parameters to` is not");
  expect_refusal({"script", file("s.cmd", start + "monitor s, thin(0)")}, "a whole number from 1");
  expect_refusal({"script", file("s.cmd", "load wiener")}, "standard modules");
  expect_refusal({"script", file("s.cmd", "update 5")}, "needs a compiled model");
  expect_refusal({"script", file("s.cmd", "update /* 5")}, "never closed");
}

TEST_F(ScriptTest, GivesAnIterationOneJointDrawAndLaterOnesNewDraws) {
  run("compile\nmonitor p\nupdate 300\ncoda p, stem(first)\nmonitor twice, thin(3)\nupdate 300\ncoda p, stem(both)\n"
      "monitor clear p\nupdate 30\ncoda twice, stem(twice)\nmonitor p\nupdate 300\ncoda p, stem(last)\n");
  const Chain both = chain("both");
  const Chain twice = chain("twice");
  ASSERT_EQ(both.size(), 600);
  ASSERT_EQ(twice.size(), 110);
  EXPECT_EQ(chain("first"), Chain(both.begin(), both.begin() + 300));
  for (int i = 0; i < 100; ++i) EXPECT_EQ(twice[i], 2 * both[300 + 3 * i]);
  EXPECT_THAT(written("lastchain1.txt"), testing::StartsWith("631  "));
  expect_new_draws("both", "last");
}

TEST_F(ScriptTest, RepeatsItsDrawsOnlyUnderTheSameSeeds) {
  run(compiled_ + "coda *, stem(a)\n" + compiled_ + "coda *, stem(b)\nset seed 1\n" + compiled_ + "coda *, stem(c)\n");
  expect_new_draws("a", "b");
  EXPECT_EQ(chain("a"), chain("c"));
  const auto run_with = [&](const std::string& seed) {
    static_cast<void>(file("i.R", ".RNG.seed <- " + seed));
    run(std::string("compile\nparameters in i.R\n") + kBatch + "coda *, stem(s" + seed + ")");
  };
  run_with("5");
  run_with("6");
  expect_new_draws("s5", "s6");
}

TEST_F(ScriptTest, TakesTheSpellingsOfJags) {
  const ScopedVariable home("HOME", path("home"));
  static_cast<void>(file("home/new data.R", "y <- 10"));
  static_cast<void>(file("home/more.cmd", "monitor set p, type(trace) thin(1)\nmonitor p, thin(2)\nmonitor <twice>\n"));
  run("data in'~/new data.R'\nload \"glm\"\nlist modules\npwd\ncompile, nchains (1)\nautoadapt 5\nforceadapt 5, by(1)\n"
      "run \"~/more.cmd\"\nupdate 300/* draws */\nmonitor clear twice, type(trace)\nmonitor twice [1]\nupdate 1\n"
      "coda*, stem('~/q')\ncd ~\ncoda p, stem(\"\")\nexit, clear\n'");
  EXPECT_EQ(written("home/qindex.txt"), "p 1 301\ntwice 302 302\n");
  EXPECT_EQ(written("home/index.txt"), "p 1 301\n");
  EXPECT_THAT(written("home/chain1.txt"), testing::StartsWith("11  "));
  const nlohmann::json p = result_of({"summary", path("home/index.txt")}).at("parameters").at(0);
  EXPECT_NEAR(p.at("mean").get<double>(), 11.0 / 12, 5 * p.at("mcse").get<double>()) << "the later data count";
  expect_refusal(script("run s.cmd"), "without end");
}

TEST_F(ScriptTest, KeepsTheDrawsBeforeACommandThatFails) {
  run(compiled_ + "coda *, stem(whole)");
  const Printed printed = call(script(compiled_ + "coda *\ndata in nofile.R\n"));
  EXPECT_EQ(printed.status, 2);
  EXPECT_THAT(printed.err, testing::AllOf(HasSubstr("nofile.R"), HasSubstr("twice")));
  ASSERT_EQ(chain("whole").size(), 600);
  EXPECT_EQ(chain("CODA"), chain("whole"));
}

TEST_F(ScriptTest, WritesOverNoInputAndNoOtherDraws) {
  static_cast<void>(file("inchain2.txt", "p <- 0.5"));
  expect_refusal(script(compiled_ + "coda *, stem(in)\nparameters in inchain2.txt"), "s.cmd:8: error: ");
  fs::create_symlink("s.cmd", path("selfindex.txt"));
  expect_refusal(script(compiled_ + "coda *, stem(self)"), "would be overwritten");
  fs::create_symlink("achain1.txt", path("bchain1.txt"));
  expect_refusal(script(compiled_ + "coda *, stem(a)\ncoda *, stem(b)"), "would be overwritten");
  expect_refusal(script(compiled_ + "coda p\ncoda twice, stem(./CODA)"), "would overwrite the draws of");
  run(compiled_ + "coda *\nupdate 1\ncoda *");
  EXPECT_EQ(written("CODAindex.txt"), "p 1 301\ntwice 302 602\n");
}

}  // namespace
}  // namespace manychain::test::scripts
