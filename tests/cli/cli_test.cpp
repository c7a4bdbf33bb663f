#include <gmock/gmock.h>
#include <poll.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "host/engine/backend/files.hpp"
#include "manychain/summary.hpp"
#include "tests/backend/environment.hpp"
#include "tests/cli/fixture.hpp"

namespace manychain::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> keys_of(const json& object) {
  std::vector<std::string> keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

TEST_F(CliTest, PrintsOneJsonObjectAndNothingElse) {
  const Printed result = call(on_model(
      "run", {"--json", "--chains", "300", "--warmup", "010", "--draws", "1e2", "--seed", "18446744073709551615"}));
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, AllOf(HasSubstr("does not use `spare`"), HasSubstr("note: using the")));
  const json object = json::parse(result.out);
  EXPECT_EQ(object.at("converged"), true);
  EXPECT_THAT(object.at("backend").get<std::string>(), testing::AnyOf("cpu", "cuda"));
  EXPECT_EQ(object.at("chains"), 300);
  EXPECT_EQ(object.at("warmup"), 10);
  EXPECT_EQ(object.at("draws"), 100);
  EXPECT_EQ(object.at("seed").get<std::uint64_t>(), ~std::uint64_t{0});
  EXPECT_THAT(keys_of(object.at("seconds")), testing::IsSupersetOf({"compile", "warmup", "sampling", "total"}));
  const json& p = object.at("parameters").at(0);
  EXPECT_THAT(keys_of(p), testing::IsSupersetOf(
                              {"name", "mean", "sd", "mcse", "ess", "rhat", "q2.5", "q25", "q50", "q75", "q97.5"}));
  EXPECT_NEAR(p.at("mean").get<double>(), 1.0 / 3, 4 * std::sqrt(2.0 / 9 / 13 / 30000));
  const json& n = object.at("parameters").at(1);
  EXPECT_EQ(n.at("mean"), 10);
  EXPECT_TRUE(n.at("ess").is_null() && n.at("rhat").is_null());
}

TEST_F(CliTest, ChecksAModelWithoutACompiler) {
  const ScopedVariable compiler("MANYCHAIN_CXX", path("no-such-compiler"));
  const std::string model = file("m.bug", "model { p ~ dbeta(1, 1)  y ~ dbin(p, n) }");
  const auto check = [&](Arguments flags) {
    flags.insert(flags.begin(), {"check", model, "--data", file("y.json", R"({"y": 3})")});
    return call(flags);
  };
  const Printed good = check({"--set", "n=10", "--inits", file("i.csv", "p\n0.5\n"), "--monitor", "p"});
  EXPECT_EQ(good.status, 0) << good.err;
  EXPECT_THAT(good.out, HasSubstr("No faults"));
  const std::vector<std::pair<Arguments, std::string>> faults{
      {{"--set", "n=2"}, "`y`"},
      {{"--set", "n=10", "--monitor", "q"}, "`q`"},
      {{"--set", "n=10", "--inits", file("bad.csv", "p\nhalf\n")}, "bad.csv:2:1: error: `half`"},
      {{"--set", "n=10", "--set", "y=1"}, "`y` is given twice"},
      {{"--set", "n=1,5"}, "not `n=1,5`"},
      {{"--set", "n"}, "not `n`"},
      {{"--set", "n[1]=3"}, "not `n[1]=3`"},
      {{"--set", "n=10", "--set", "n=9"}, "`n` is given twice"},
  };
  for (const auto& [flags, message] : faults) {
    const Printed result = check(flags);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST_F(CliTest, SaysInWhichOrderItReadAnArrayAndLetsAFlagChangeIt) {
  // Only an index of 2 is valid, and m[1, 2] is that when the matrix is filled by rows.
  Arguments arguments{"check", file("m.bug", "model { a[2] ~ dnorm(0, 1)  b ~ dnorm(a[m[1, 2]], 1) }"), "--data",
                      file("d.txt", "list(m = structure(.Data = c(1, 2, 3, 4), .Dim = c(2, 2)))")};
  const Printed by_rows = call(arguments);
  EXPECT_EQ(by_rows.status, 0) << by_rows.err;
  EXPECT_THAT(by_rows.err, HasSubstr("read `m` row by row"));
  arguments.insert(arguments.end(), {"--array-order", "column"});
  EXPECT_EQ(call(arguments).status, 2);
}

TEST_F(CliTest, RunsAFiniteChain) {
  const std::string weather = file("p.csv", "sun,rain\n0.5,0.5\n0.35,0.65\n");
  const Printed result = call({"markov", weather, "--json", "--start", "rain", "--steps", "3", "--backend", "cpu"});
  ASSERT_EQ(result.status, 0) << result.err;
  const json object = json::parse(result.out);
  const json& sun = object.at("states").at(0);
  EXPECT_NEAR(sun.at("frequency").get<double>(), 7.0 / 17, 5 * sun.at("mcse").get<double>());
  EXPECT_EQ(object.at("start"), "rain");
  EXPECT_EQ(object.at("distances").size(), 4);
  EXPECT_EQ(call({"markov", file("apart.csv", "1,0\n0,1\n"), "--backend", "cpu"}).status, 3);
  EXPECT_EQ(call({"markov", file("bad.csv", "1,1\n0,1\n")}).status, 2);
}

TEST_F(CliTest, PrintsATableByDefault) {
  const Printed result = call(on_model("run", {"--backend", "cpu", "--ess", "1e5"}));
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, AllOf(testing::ContainsRegex("mean +sd +2.5%.* ess +rhat\np +0.33[0-9]+ +0.13[0-9]+ .*█"),
                                testing::ContainsRegex("\nn +10 +0 .* - +-\n"), HasSubstr("Converged.")));
}

TEST(TableTest, RoundsToTheErrorAndShowsNoNegativeZero) {
  Summary summary;
  summary.parameters = {{"a", 1234.56789, 0.0123456, 0.000123, 9999.6, 1.0004, {-0.0, 1, 2, 3, 4}}};
  EXPECT_THAT(to_table(summary),
              AllOf(testing::ContainsRegex("\na +1234.5679 +0.0123 +0 +1.0000 .* 0.00012 +10000 +1.000\n"),
                    HasSubstr("NOT CONVERGED")));
}

TEST(TableTest, ShowsFewDigitsOfAHeavyTail) {
  Summary summary;
  summary.parameters = {{"a", 0.617145, 49.0737, NAN, NAN, 1.0004, {-1, 1, 2, 3, 1.780109514358601e43}}};
  EXPECT_THAT(to_table(summary), testing::ContainsRegex("\na +0.6 +49.1 +-1.0 +1.0 +2.0 +3.0 +1.78011e.43 "));
}

TEST_F(CliTest, PrintsResultsWithStatus3WhenNotConverged) {
  const Printed result = call({"run", file("m.bug", "model { x ~ dnorm(0, 1)  root <- sqrt(x) }"), "--json"});
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(json::parse(result.out).at("converged"), false);
  EXPECT_THAT(result.err, AllOf(HasSubstr("not converged"), HasSubstr("root")));
}

TEST_F(CliTest, RefusesBadFlagsAndFilesWithStatus2) {
  const auto expect_refusal = [&](const Arguments& arguments, const std::string& message) {
    const Printed result = call(arguments);
    EXPECT_EQ(result.status, 2) << testing::PrintToString(arguments);
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, AllOf(HasSubstr("error: "), HasSubstr(message)));
  };
  const std::vector<Arguments> bad_flags{
      {"--chains", "0"},  {"--chains", "2.5"}, {"--chains", "1e10"}, {"--chains", ""},
      {"--draws", "0"},   {"--draws", "nan"},  {"--warmup", "-1"},   {"--seed", "18446744073709551616"},
      {"--seed", "inf"},  {"--threads", "0"},  {"--ess", "0"},       {"--ess", "nan"},
      {"--ess", "many"},  {"--ess", ""},       {"--backend", "tpu"}, {"--sampler", "gibbs"},
      {"--scan", "1"},    {"--source"},        {"--chains"},         {"--draws", "5", "--ess", "5"},
      {"--monitor", "q"}, {"--monitor", "p,,"}};
  for (const Arguments& flags : bad_flags) expect_refusal(on_model("run", flags), flags[0]);
  expect_refusal({}, "`run`");
  expect_refusal({"run"}, "model");
  expect_refusal({"run", path("absent.bug")}, "absent.bug");
  expect_refusal(on_model("run", {"--data", path("y.R")}), "given twice");
  expect_refusal(on_model("run", {"--inits", file("inits.R", "y <- 1")}), "inits.R:1:1: error: `y` is data");
  expect_refusal({"run", file("bad.bug", "model {\n  x ~ dnorm(0 1)\n}"), "--json"}, "bad.bug:2:");
}

TEST_F(CliTest, ReportsAFailureOfTheMachineWithStatus1) {
  EXPECT_EQ(Child(on_model("explain", {}), "/dev/full", path("err")).wait().status, 1);
  EXPECT_THAT(written("err"), HasSubstr("cannot write"));

  const ScopedVariable no_gpu("CUDA_VISIBLE_DEVICES", "");
  const Printed result = call(on_model("run", {"--backend", "cuda"}));
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, testing::ContainsRegex("error: .*(CUDA|GPU|driver)"));
}

TEST_F(CliTest, ExplainsAndHelps) {
  for (const auto& [arguments, text] :
       {std::pair{on_model("explain", {"--chains", "8"}), "conjugate beta"},
        {on_model("explain", {"--sampler", "slice", "--scan", "random"}), "slice sampling"},
        {on_model("explain", {"--source"}), "MC_ENTRY_POINT"},
        {{"--help"}, "explain"},
        {{"run", "--help"}, "--monitor"},
        {{"--version"}, "manychain "}}) {
    const Printed result = call(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, HasSubstr(text));
  }
}

class Terminal {
 public:
  Terminal() : master_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
    if (master_ < 0 || grantpt(master_) != 0 || unlockpt(master_) != 0) throw std::runtime_error("no terminal");
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { close(master_); }

  [[nodiscard]] std::string path() const { return ptsname(master_); }

  /// What is shown until `wanted` appears, the program ends or it falls silent for a minute.
  [[nodiscard]] std::string read_until(const std::string& wanted) const {
    std::string shown;
    std::array<char, 4096> chunk{};
    for (pollfd ready{master_, POLLIN, 0}; shown.find(wanted) == std::string::npos && poll(&ready, 1, 60'000) > 0;) {
      const ssize_t size = read(master_, chunk.data(), chunk.size());
      if (size <= 0) break;
      shown.append(chunk.data(), size);
    }
    return shown;
  }

 private:
  int master_;
};

TEST_F(CliTest, ShowsProgressOnATerminalAndPrintsResultsOnInterrupt) {
  const Terminal terminal;
  Child child(on_model("run", {"--json", "--draws", "1e9"}), path("out"), terminal.path());
  ASSERT_THAT(terminal.read_until("sampling   ["), HasSubstr("sampling   ["));
  child.interrupt();
  EXPECT_THAT(terminal.read_until("so far"), AllOf(HasSubstr("\r\033[Kwarning: "), HasSubstr("interrupted")));
  EXPECT_EQ(child.wait().status, 3);
  const json object = json::parse(written("out"));
  EXPECT_EQ(object.at("converged"), false);
  EXPECT_LT(object.at("draws").get<double>(), 1e9);
  const json& p = object.at("parameters").at(0);
  EXPECT_NEAR(p.at("mean").get<double>(), 1.0 / 3, 6 * p.at("mcse").get<double>());
}

TEST_F(CliTest, ALongRunTakesNoMoreMemoryAndDrawsNoBarInAFile) {
  const auto with_draws = [&](const std::string& draws) {
    return call(on_model("run", {"--backend", "cpu", "--chains", "128", "--draws", draws}));
  };
  ASSERT_EQ(call(on_model("run", {"--execute", "compile"})).status, 0);  // the compiler's memory would count too
  const Printed brief = with_draws("5000");
  const Printed lengthy = with_draws("100000");  // its draws would take 100 MB
  EXPECT_EQ(lengthy.status, 0);
  EXPECT_LT(lengthy.peak_kilobytes, brief.peak_kilobytes + 4096);
  EXPECT_THAT(lengthy.err + lengthy.out, Not(HasSubstr("\r")));
}

}  // namespace
}  // namespace manychain::test
