// Saved draws and model checks. tests/tools opens the files in other programs.
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "tests/backend/environment.hpp"
#include "tests/cli/fixture.hpp"

namespace manychain::test {
namespace {

using testing::HasSubstr;

class WorkflowTest : public CliTest {};

TEST_F(WorkflowTest, SavingChangesNoResultAndKeepsFilesSmall) {
  const nlohmann::json plain = result_of(on_model("run", {"--chains", "2048", "--draws", "3000"}));
  const nlohmann::json saved = result_of(
      on_model("run", {"--chains", "2048", "--draws", "3000", "--output", path("d.CSV"), "--report", path("r.html")}));
  EXPECT_EQ(plain.at("parameters"), saved.at("parameters"));
  EXPECT_THAT(written("d.CSV"), testing::AllOf(testing::StartsWith("# format: 1\n"), HasSubstr("# seed: 1\n")));
  const nlohmann::json read = result_of({"summary", path("d.CSV")});
  EXPECT_EQ(read.at("chains"), 8);
  EXPECT_EQ(read.at("draws"), 1000);
  const nlohmann::json& p = read.at("parameters").at(0);
  EXPECT_NEAR(p.at("mean").get<double>(), 1.0 / 3, 4.5 * p.at("mcse").get<double>());
  EXPECT_EQ(read.at("parameters").at(1).at("mean"), 10);
}

TEST_F(WorkflowTest, OpensDrawsOfFormat1) {
  const std::string rows = ".chain,.iteration,.draw,\"y[1,2]\"\n1,1,1,0.5\n1,2,2,1\n2,1,3,2\n2,2,4,4.5\n";
  const nlohmann::json read =
      result_of({"summary", file("d.csv", "# format: 1\n# seed: 1\n" + rows)}).at("parameters").at(0);
  EXPECT_EQ(read.at("name"), "y[1,2]");
  EXPECT_EQ(read.at("mean"), 2);
  expect_refusal({"summary", file("d.csv", "# format: 2\n" + rows)}, "a later manychain");
  expect_refusal({"summary", file("d.csv", rows + "2,3,5,1\n")}, "d.csv:6:1: error: chain 2 has 3 draws");
  expect_refusal({"summary", file("d.csv", rows + "1,3,5,one\n2,3,6,1\n")}, "d.csv:6:7: error: expected a number");
  expect_refusal({"summary", file("d.csv", "")}, "holds no draws");
}

TEST_F(WorkflowTest, RefusesABadOutputBeforeSampling) {
  expect_refusal(on_model("run", {"--output", path("absent/d.csv"), "--ess", "1e11"}), "cannot write");
  expect_refusal(on_model("run", {"--report", path(""), "--ess", "1e11"}), "not a regular file");
  expect_refusal(on_model("run", {"--output", path("d.txt")}), "end it in .csv or .nc");
  expect_refusal(on_model("run", {"--report", path("y.R")}), "would be overwritten");
  expect_refusal(on_model("run", {"--thin", "2"}), "add --output");
  expect_refusal(on_model("run", {"--coda", path("c"), "--method", "importance"}), "need MCMC");
}

TEST_F(WorkflowTest, LeavesTheOldFileWholeWhenTheDiskFills) {
  ASSERT_EQ(call(on_model("run", {})).status, 0);  // the compiler writes files too
  const Arguments arguments = on_model("run", {"--output", file("d.csv", "old")});
  // The first limit stops the spool, and the second the file itself.
  for (const rlim_t bytes : {20'000, 200'000}) {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{bytes, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    Arguments sized = arguments;
    sized.insert(sized.end(), {"--draws", "1000"});
    Child child(sized, path("out"), path("err"));
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_EQ(child.wait().status, 1);
    EXPECT_THAT(written("out"), HasSubstr("Converged."));
    EXPECT_THAT(written("err"), HasSubstr("d.csv is not saved"));
    EXPECT_EQ(written("d.csv"), "old");
  }
}

// The sample behind a prediction has at least 4,000 independent draws.
TEST_F(WorkflowTest, PredictsFromThePriorAndThePosterior) {
  for (const auto& [kind, mean, sd] :
       {std::tuple{"prior", 5.0, std::sqrt(10.0)}, {"posterior", 10.0 / 3, std::sqrt(440.0 / 117)}}) {
    const nlohmann::json predicted = result_of(on_model("run", {"--predict", kind})).at("predictions");
    ASSERT_EQ(predicted.size(), 1);
    EXPECT_EQ(predicted[0].at("name"), "y");
    EXPECT_EQ(predicted[0].at("observed"), 3);
    EXPECT_NEAR(predicted[0].at("mean").get<double>(), mean, 4.5 * sd / std::sqrt(4000));
    EXPECT_NEAR(predicted[0].at("sd").get<double>(), sd, 4.5 * sd / std::sqrt(8000));
  }
}

// With known parameters an observation's elpd is its log density.
TEST_F(WorkflowTest, GivesEachObservationItsWholeDensity) {
  const nlohmann::json result = result_of(
      {"run",
       file("m.bug",
            "model { u ~ dnorm(0, 1)  for (i in 1:2) { v[i, 1:2] ~ dmnorm(c(0, 0), I)  h[i] ~ dnorm(0, 1) T(0, ) }"
            "k ~ dpois(2) T(1, )  one ~ dinterval(u, 0)  far ~ dexp(1) T(50, 51)  w ~ dmnorm(c(0, 0), I) }"),
       "--data",
       file("d.R",
            "v <- structure(c(1, 0, 2, 0), .Dim = c(2, 2)); I <- structure(c(1, 0, 0, 1), .Dim = c(2, 2))\n"
            "h <- c(1, NA); k <- 1; one <- 1; far <- 50.5; w <- c(NA, 1)"),
       "--criteria", "--predict", "posterior"});
  const double log_2pi = std::log(2 * std::numbers::pi);
  const std::map<std::string, double> exact{{"v[1,1]", -log_2pi - 2.5},
                                            {"v[2,1]", -log_2pi},
                                            {"h[1]", std::numbers::ln2 - log_2pi / 2 - 0.5},
                                            {"k", std::log(2 / std::expm1(2))},
                                            {"one", -std::numbers::ln2},
                                            {"w[2]", -log_2pi / 2 - 0.5},
                                            {"far", -0.5 - std::log(-std::expm1(-1))}};
  ASSERT_EQ(result.at("criteria").at("pointwise").size(), exact.size());
  for (const nlohmann::json& point : result.at("criteria").at("pointwise"))
    EXPECT_NEAR(point.at("elpd_loo").get<double>(), exact.at(point.at("name").get<std::string>()), 1e-9) << point;
  EXPECT_EQ(result.at("criteria").at("warnings").dump(), "[]");
  EXPECT_EQ(result.at("predictions").size(), 9);

  const std::string other = file("b.json", result_of(on_model("run", {"--criteria"})).dump());
  expect_refusal({"compare", file("a.json", result.dump()), other}, "different observations");
  nlohmann::json older = result;
  for (nlohmann::json& point : older["criteria"]["pointwise"]) point.erase("observed");
  expect_refusal({"compare", file("a.json", older.dump()), other}, "of an earlier manychain");
  expect_refusal({"compare", file("a.json", "{}"), other}, "holds no criteria");
}

TEST_F(WorkflowTest, DescribesTheDevicesAndClearsTheCache) {
  const ScopedVariable cache("XDG_CACHE_HOME", path("cache"));
  ASSERT_EQ(call(on_model("run", {"--execute", "compile"})).status, 0);
  EXPECT_THAT(call({"devices"}).out, testing::AllOf(HasSubstr("CPU "), HasSubstr("with 1 compiled model\n")));
  EXPECT_THAT(call({"clear-cache"}).out, HasSubstr("removed: 1"));
  const ScopedVariable compiler("MANYCHAIN_CXX", "no-such-compiler");
  EXPECT_THAT(call({"devices"}).out, testing::AllOf(HasSubstr("Compiler  missing"), HasSubstr("with 0 compiled")));
}

}  // namespace
}  // namespace manychain::test
