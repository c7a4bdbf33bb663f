// The commands for simulation and cross-validation. tests/run has their answers.
#include <gmock/gmock.h>

#include "tests/cli/fixture.hpp"

namespace manychain::test::studies {
namespace {

using testing::HasSubstr;

class StudyCliTest : public CliTest {
 protected:
  [[nodiscard]] Arguments on_rows(const std::string& command, Arguments flags) const {
    flags.insert(flags.begin(), {command, model_});
    if (command != "simulate")
      flags.insert(flags.end(), {"--backend", "cpu", "--execute", "interpret", "--ess", "400"});
    return flags;
  }

  std::string model_ = file("<b>.bug", R"(model {
    for (i in 1:2) { for (j in 1:3) { y[i, j] ~ dnorm(b[i, 1] + x[j], 1e8) }  b[i, 1] ~ dnorm(0, 1) } })");
  std::string design_ = file("design.json", R"({"x": [10, 20, 30], "y": [[0, 0, 0], [0, null, 0]]})");
};

TEST_F(StudyCliTest, WritesFilesThatRunReads) {
  const auto simulate = [&](const std::string& folder, const std::string& sets) {
    return on_rows("simulate", {"--data", design_, "--at", "b[1,1]=0.25", "--sets", sets, "--output", path(folder)});
  };
  ASSERT_EQ(call(simulate("few", "2")).status, 0);
  ASSERT_EQ(call(simulate("more/sets", "3")).status, 0);
  EXPECT_EQ(written("few/data-0002.json"), written("more/sets/data-0002.json"));
  EXPECT_TRUE(nlohmann::json::parse(written("few/data-0002.json"))["y"][1][1].is_null());
  const std::string truth = written("few/truth.csv");
  EXPECT_THAT(truth, testing::StartsWith("data,\"b[1,1]\",\"b[2,1]\"\ndata-0001.json,0.25,"));
  const nlohmann::json fit = result_of(on_rows("run", {"--data", path("few/data-0002.json"), "--monitor", "b"}));
  EXPECT_NEAR(fit["parameters"][1]["mean"], std::stod(truth.substr(truth.rfind(',') + 1)), 1e-3);
  expect_refusal(simulate("few", "1"), "is not empty");
  expect_refusal(simulate("none", "0"), "must be from 1");
}

TEST_F(StudyCliTest, AStudyResumesAndWritesItsPage) {
  const auto study = [&](const std::string& sets, Arguments more) {
    more.insert(more.end(), {"--data", design_, "--simulate", sets, "--json"});
    return on_rows("batch", more);
  };
  const Arguments resumed{"--checkpoint", path("saved"), "--resume", "--report", path("page.html")};
  EXPECT_EQ(call(study("5", resumed)).status, 0);
  const Printed printed = call(study("12", resumed));
  EXPECT_THAT(printed.err, HasSubstr("which has 5 fits"));
  EXPECT_EQ(without_seconds(printed.out), without_seconds(call(study("12", {})).out));
  EXPECT_EQ(without_seconds(printed.out)["parameters"][1]["fits"], 12);
  EXPECT_THAT(written("page.html"), testing::AllOf(HasSubstr("<h2>Ranks</h2>"), HasSubstr("&#60;b&#62;.bug")));
  expect_refusal(study("2", {"--report", design_}), "would be overwritten");
  expect_refusal(study("2", {"--criteria"}), "excludes");
  expect_refusal(on_rows("batch", {design_, "--at", "b=1"}), "requires --simulate");
}

TEST_F(StudyCliTest, ComparesByCrossValidationOfTheSameFolds) {
  const std::string data = file("rows.csv", "y,plot\n1.2,1\n0.8,1\n1.9,2\n1.1,2\n0.4,3\n1.5,3\n");
  const auto saved = [&](const std::string& name, const std::string& mean, Arguments flags) {
    const std::string text = "model { for (i in 1:6) { y[i] ~ dnorm(m, 1) }  m ~ dnorm(" + mean + ", 4) }";
    flags.insert(flags.begin(), {"run", file("m.bug", text), "--data", data, "--execute", "interpret"});
    return file(name, result_of(flags).dump());
  };
  const std::string far = saved("far", "-1", {"--leave-out", "plot"});
  const std::string near = saved("near", "1", {"--leave-out", "plot", "--seed", "2"});
  const nlohmann::json best = result_of({"compare", far, near})["models"][0];
  EXPECT_EQ(best["file"], near);
  EXPECT_DOUBLE_EQ(best["elpd_cv"], nlohmann::json::parse(written("near"))["cross_validation"]["elpd"]);
  expect_refusal({"compare", saved("two", "1", {"--folds", "2"}), saved("three", "1", {"--folds", "3"})},
                 "other folds");
}

}  // namespace
}  // namespace manychain::test::studies
