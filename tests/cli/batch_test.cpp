// The command `batch`. tests/run has its answers and its checkpoint.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cmath>
#include <sstream>

#include "tests/cli/fixture.hpp"

namespace manychain::test::batch {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Lines = std::vector<nlohmann::json>;

class BatchCliTest : public CliTest {
 protected:
  [[nodiscard]] Arguments batch(Arguments more) const {
    const std::string model = file("model.bug", "model { for (i in 1:N) { y[i] ~ dpois(r) }  r ~ dgamma(2, 0.5) }");
    more.insert(more.begin(), {"batch", model, "--backend", "cpu", "--execute", "interpret"});
    return more;
  }

  static Lines lines_of(const Printed& printed) {
    Lines lines;
    std::istringstream stream(printed.out);
    for (std::string line; std::getline(stream, line);) lines.push_back(without_seconds(line));
    return lines;
  }

  std::string first_ = file("first.R", "N <- 2; y <- c(3, 5)");
  std::string second_ = file("second.json", R"({"N": 3, "y": [0, null, 1]})");
};

TEST_F(BatchCliTest, PrintsALineForEachFileAndTheWorstStatus) {
  const Printed printed =
      call(batch({first_, file("bad.R", "N <- 2; y <- c(-1, 2)"), path("lost"), second_, "--json"}));
  EXPECT_EQ(printed.status, 2);
  Lines lines = lines_of(printed);
  ASSERT_EQ(lines.size(), 4);
  EXPECT_THAT(lines[1].dump(), AllOf(HasSubstr("y[1]"), Not(HasSubstr("parameters"))));
  EXPECT_EQ(lines[2]["data"], path("lost"));
  EXPECT_THAT(printed.err, HasSubstr(lines[2]["error"].get<std::string>()));

  const std::string list = file("list", "\xEF\xBB\xBF" + second_ + "\r\n\r\n" + first_);
  const Printed listed = call(batch({"--files-from", list, "--json"}));
  EXPECT_EQ(listed.status, 0);
  EXPECT_EQ(lines_of(listed), (Lines{lines[3], lines[0]}));

  lines[0].erase("data");
  const Printed alone = call(
      {"run", path("model.bug"), "--data", first_, "--backend", "cpu", "--json", "--seed", lines[0]["seed"].dump()});
  EXPECT_EQ(without_seconds(alone.out), lines[0]);

  const Printed brief = call(batch({first_, "--warmup", "0", "--draws", "1", "--chains", "2"}));
  EXPECT_EQ(brief.status, 3);
  EXPECT_THAT(brief.out, AllOf(HasSubstr("first.R: not converged"), HasSubstr("0 converged, 1 not converged")));
}

TEST_F(BatchCliTest, SplitsATableHoweverItIsSaved) {
  const auto split = [&](const std::string& text) {
    return call(batch({file("t.csv", text), "--split", "kind", "--rows", "N", "--json", "--table", path("all.csv")}));
  };
  const Printed clean = split("kind,y\nwren,3\n\"=a,\"\"b\"\"\",1\nwren,5\n7,NA\n7,2\nowl,many\n");
  EXPECT_EQ(clean.status, 2);
  const Lines lines = lines_of(clean);
  ASSERT_EQ(lines.size(), 4);
  EXPECT_EQ(lines[0]["parameters"], lines_of(call(batch({first_, "--json"}))).at(0)["parameters"]);
  EXPECT_EQ(lines[1]["data"], "=a,\"b\"");
  EXPECT_THAT(lines[3]["error"], HasSubstr("t.csv:7:5: error: `many`"));
  EXPECT_THAT(
      written("all.csv"),
      AllOf(testing::StartsWith("data,variable,label,mean,sd,q2.5,q25,q50,q75,q97.5,mcse,ess,rhat,verdict,message\n"
                                "\"wren\",\"r\",," +
                                lines[0]["parameters"][0]["mean"].dump().substr(0, 12)),
            HasSubstr(",converged,\n\"'=a,\"\"b\"\"\",\"r\","), HasSubstr("\n\"owl\",,,NA,NA,"),
            HasSubstr("NA,refused,\"")));
  const Printed saved = split(
      "\xEF\xBB\xBF"
      "Birds of the marsh\r\ny;kind\r\n3,0;wren \r\n\r\n2;7\r\n5,0;\"wren\"\r\n");
  EXPECT_EQ(lines_of(saved).at(0), lines[0]);
}

TEST_F(BatchCliTest, RefusesWhatCannotBeDoneBeforeAnyFit) {
  const std::string table = file("t.csv", "kind,y\na,1\nb,2\n");
  expect_refusal(batch({}), "no data set");
  expect_refusal(batch({table, "--split", "Kind"}), "did you mean `kind`");
  expect_refusal(batch({first_, "--method", "smc", "--report", path("{}.html")}), "has particles");
  expect_refusal(batch({first_, "--split", "kind"}), "not a table");
  expect_refusal(batch({file("gap.csv", "kind,y\na,1\n,2\n"), "--split", "kind"}), "gap.csv:3");
  expect_refusal(batch({file("sum.csv", "kind,y\na,1\nb,2\nb,4\nTotal,7\n"), "--split", "kind"}), "sum.csv:5");
  expect_refusal(batch({table, "--split", "kind", "--table", table}), "would be overwritten");
  expect_refusal(batch({first_, table, "--output", path("{}.csv")}), "t.csv is an input");
  expect_refusal(batch({first_, file("other/first.R", ""), "--report", path("{}.html")}), "written twice");
  expect_refusal(batch({first_, "--output", path("draws.csv")}), "every fit would write");
  expect_refusal(batch({first_, "--coda", path("{}")}), "CODA");
  expect_refusal(batch({first_, "--thin", "2"}), "--thin");
  expect_refusal(batch({first_, "--data", file("cut.json", "{")}), "cut.json");
}

TEST_F(BatchCliTest, SetsThatAllLackOneNameGetALineEach) {
  const Printed printed = call(batch({file("t.csv", "kind,y\na,1\nb,2\n"), "--split", "kind", "--json"}));
  EXPECT_EQ(printed.status, 2);
  const Lines lines = lines_of(printed);
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[1]["data"], "b");
  EXPECT_THAT(lines[1]["error"], AllOf(HasSubstr("`N`"), HasSubstr("with --rows")));
}

TEST_F(BatchCliTest, TextNamesTheGroupsThatAreLeftOut) {
  const auto points = [&](const std::string& text, Arguments more) {
    more.insert(more.end(), {file("t.csv", text), "--rows", "N", "--leave-out", "site", "--ess", "400", "--json"});
    const Lines lines = lines_of(call(batch(more)));
    return lines.at(0).at("cross_validation").at("pointwise");
  };
  const nlohmann::json whole = points("y,site\n3,wood\n1,\"a \"\"b\"\"\"\n5,wood \n2,NA\n", {});
  ASSERT_EQ(whole.size(), 2);
  EXPECT_EQ(whole[0]["name"], "site = a \"b\"");
  EXPECT_EQ(whole[1]["name"], "site = wood");
  EXPECT_EQ(whole[1]["observed"], "y[1] = 3; y[3] = 5");
  // The counts 3 and 5 under the gamma(5, 2.5) that the others leave.
  const double exact = 5 * std::log(2.5) - 13 * std::log(4.5) + std::log(479001600.0 / (24 * 6 * 120));
  EXPECT_NEAR(whole[1]["elpd"], exact, 5 * whole[1]["mcse"].get<double>());
  EXPECT_EQ(points("\xEF\xBB\xBF"
                   "Survey\r\nsite;kind;y\r\nwood;x;3\r\nfen;z;9\r\n\"a \"\"b\"\"\";x;1\r\nwood;x;5\r\n;x;2\r\n",
                   {"--split", "kind"}),
            whole);
}

TEST_F(BatchCliTest, WarnsOfLabelsThatAreNearlyOne) {
  const std::string table = file("t.csv", "kind,site,y\nwren,fen,1\nwren,Fen,2\nwren.,1.5,3\nwren.,15,1\n");
  const Printed printed = call(batch({table, "--split", "kind", "--rows", "N", "--leave-out", "site", "--ess", "100"}));
  EXPECT_THAT(printed.err,
              AllOf(HasSubstr("both `wren` and `wren.`"), HasSubstr("both `Fen` and `fen`"), Not(HasSubstr("`15`"))));
}

TEST_F(BatchCliTest, TheTableSaysWhyAFigureIsWithheld) {
  const std::string model =
      file("own.bug", "model { for (i in 1:N) { y[i] ~ dnorm(u[i], 1)  u[i] ~ dnorm(0, 1e-14) } }");
  static_cast<void>(call({"batch", model, first_, "--backend", "cpu", "--execute", "interpret", "--ess", "400",
                          "--folds", "2", "--table", path("all.csv")}));
  EXPECT_THAT(written("all.csv"),
              AllOf(HasSubstr("se_elpd_loo,elpd_cv"), HasSubstr("Pareto k"), HasSubstr("elpd is withheld")));
}

TEST_F(BatchCliTest, EachFitWritesItsOwnFiles) {
  const Printed printed = call(batch({first_, second_, "--output", path("{}.csv"), "--report", path("{}.html"),
                                      "--criteria", "--table", path("all.csv")}));
  EXPECT_EQ(printed.status, 0) << printed.err;
  EXPECT_THAT(written("first.csv"), HasSubstr(".draw,\"r\"\n"));
  EXPECT_THAT(written("second.csv"), HasSubstr("y[2]"));
  EXPECT_THAT(written("second.html"), HasSubstr("<svg"));
  EXPECT_THAT(written("all.csv"), HasSubstr("rhat,dic,waic,elpd_loo,se_elpd_loo,verdict"));
}

TEST_F(BatchCliTest, TheTableHasEachFitsEvidence) {
  const Printed printed = call(batch({first_, "--evidence", "--json", "--table", path("all.csv")}));
  const nlohmann::json fit = lines_of(printed).at(0);
  // The counts 3 and 5 under a gamma(2, 0.5) prior.
  const double exact = std::log(0.25 * 362880 / (6 * 120)) - 10 * std::log(2.5);
  EXPECT_NEAR(fit["log_evidence"], exact, 5 * fit["log_evidence_mcse"].get<double>());
  EXPECT_THAT(written("all.csv"), AllOf(HasSubstr("rhat,log_evidence,log_evidence_mcse,verdict"),
                                        HasSubstr(fit["log_evidence"].dump().substr(0, 12))));
}

TEST_F(BatchCliTest, GoesOnAfterASignal) {
  // The batch cannot end while this pipe is not written to.
  ASSERT_EQ(mkfifo(path("pipe").c_str(), S_IRUSR | S_IWUSR), 0);
  const Arguments arguments = batch({first_, path("pipe"), "--json", "--checkpoint", path("saved"), "--resume"});
  {
    Child child(arguments, path("killed"), path("err"));
    ASSERT_TRUE(eventually([&] { return written("killed").ends_with("}\n"); }));
    expect_refusal(arguments, "still running");
    child.interrupt(SIGKILL);
    child.wait();
  }
  std::filesystem::rename(second_, path("pipe"));
  const Printed resumed = call(arguments);
  EXPECT_EQ(resumed.status, 0);
  EXPECT_THAT(resumed.out, testing::StartsWith(written("killed"))) << "with the seconds of the first time";
  EXPECT_EQ(lines_of(resumed), lines_of(call(batch({first_, path("pipe"), "--json"}))));

  Child endless(batch({first_, "--ess", "1e11", "--progress"}), path("out"), path("progress"));
  ASSERT_TRUE(eventually([&] { return written("progress").find("0 of 1") != std::string::npos; }));
  endless.interrupt();
  EXPECT_EQ(endless.wait().status, 3);
  EXPECT_THAT(written("progress"), HasSubstr("lacks the last 1 of 1"));
}

}  // namespace
}  // namespace manychain::test::batch
