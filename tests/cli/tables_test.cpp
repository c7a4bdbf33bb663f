// Labels and chosen quantiles in every kind of table, and the scripts for shells.
#include <boost/math/distributions/gamma.hpp>

#include "tests/cli/fixture.hpp"

namespace manychain::test::tables {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Tables : public CliTest {
 protected:
  /// With n counts of the sum s at a level, its rate has the posterior gamma(1 + s, 1 + n).
  [[nodiscard]] Arguments on_rates(const std::string& command, Arguments flags) const {
    flags.insert(flags.begin(), {command, file("rates.bug",
                                               "model { for (i in 1:length(y)) { y[i] ~ dpois(rate[site[i]]) }"
                                               "        for (k in 1:nlevels(site)) { rate[k] ~ dgamma(1, 1) } }")});
    return flags;
  }
  [[nodiscard]] Arguments run_on(const std::string& table, Arguments flags) const {
    flags.insert(flags.end(), {"--data", file("sites.csv", table)});
    return on_rates("run", flags);
  }

  static constexpr const char* kSites = "site,y\nwood,9\nmarsh,0\nwood,12\nmarsh,2\nmarsh,1\n";
};

TEST_F(Tables, HaveTheExactQuantilesUnderTheRightLabels) {
  // The draws of a conjugate update are independent, so the DKW inequality bounds all quantiles at once.
  constexpr double kFalseAlarm = 1e-6;
  const double bound = std::sqrt(std::log(2 / kFalseAlarm) / (2 * 64 * 1024));
  const nlohmann::json fit =
      result_of(run_on(kSites, {"--chains", "64", "--draws", "1024", "--quantiles", "90,5,33.3%"}));
  EXPECT_EQ(fit["factors"]["site"], nlohmann::json::array({"marsh", "wood"}));
  const std::map<std::string, boost::math::gamma_distribution<>> exact{
      {"marsh", boost::math::gamma_distribution<>(4, 1.0 / 4)},
      {"wood", boost::math::gamma_distribution<>(22, 1.0 / 3)}};
  ASSERT_EQ(fit["parameters"].size(), 2U);
  for (const nlohmann::json& row : fit["parameters"]) {
    for (const std::string per_cent : {"5", "33.3", "90", "2.5"}) {
      EXPECT_NEAR(cdf(exact.at(row.at("label")), row.at("q" + per_cent).get<double>()), std::stod(per_cent) / 100,
                  bound)
          << row;
    }
  }
}

TEST_F(Tables, HaveChosenQuantilesFromEveryMethodThatChangeNothingElse) {
  for (const std::string method : {"mcmc", "importance", "smc"}) {
    const nlohmann::json plain = result_of(on_model("run", {"--method", method}))["parameters"][0];
    nlohmann::json chosen = result_of(on_model("run", {"--method", method, "--quantiles", "24,26"}))["parameters"][0];
    EXPECT_LT(chosen["q24"], plain["q25"]) << method;
    EXPECT_GT(chosen["q26"], plain["q25"]) << method;
    chosen.erase("q24");
    chosen.erase("q26");
    EXPECT_EQ(chosen, plain) << method;
  }
}

TEST_F(Tables, KeepLabelsAsText) {
  const Printed printed = call(run_on("site,y\n\"=a|b, \"\"c\"\"\",1\n\\x{_$&%#},4\n<i>](u),2\n",
                                      {"--quantiles", "50", "--summary", path("t.csv"), "--summary", path("t.md"),
                                       "--summary", path("t.TEX"), "--report", path("t.html")}));
  ASSERT_EQ(printed.status, 0) << printed.err;
  EXPECT_THAT(printed.out, AllOf(HasSubstr("rate[\\x{_$&%#}]"), HasSubstr("50%"), Not(HasSubstr("25%"))));
  EXPECT_THAT(written("t.csv"), AllOf(StartsWith("variable,label,mean,sd,q50,mcse,ess,rhat,verdict\n"),
                                      HasSubstr("\n\"rate[2]\",\"'=a|b, \"\"c\"\"\","), HasSubstr(",converged\n")));
  EXPECT_THAT(written("t.md"), AllOf(StartsWith("| variable | mean | sd | 50% |"), HasSubstr(R"(| rate[=a\|b, "c"] |)"),
                                     HasSubstr(R"(| rate[\<i\>]&#40;u)] |)")));
  EXPECT_THAT(written("t.TEX"),
              AllOf(HasSubstr(R"(& 50\% &)"), HasSubstr(R"(rate[\textbackslash{}x\{\_\$\&\%\#\}] & $)")));
  EXPECT_THAT(written("t.html"), AllOf(HasSubstr("rate[&#60;i&#62;](u)]"), Not(HasSubstr("<i>]"))));
}

TEST_F(Tables, SayThatARunHasNotConverged) {
  const Arguments files{"--summary", path("t.csv"), "--summary", path("t.md"), "--summary", path("t.tex")};
  const std::string model = file("m.bug", "model { x ~ dnorm(0, 0.01)  y ~ dnorm(x * x, 100) }");
  for (Arguments arguments :
       {Arguments{"run", model, "--set", "y=25", "--warmup", "0", "--draws", "20", "--output", path("d.csv")},
        Arguments{"summary", path("d.csv")}}) {
    arguments.insert(arguments.end(), files.begin(), files.end());
    EXPECT_EQ(call(arguments).status, arguments[0] == "run" ? 3 : 0);
    EXPECT_THAT(written("t.csv"), HasSubstr(",not converged\n"));
    for (const char* name : {"t.md", "t.tex"}) {
      EXPECT_THAT(written(name), HasSubstr("Not converged"));
      std::filesystem::remove(path(name));
    }
  }
}

TEST_F(Tables, OfSavedDrawsHaveTheirLabels) {
  ASSERT_EQ(call(run_on(kSites, {"--output", path("d.csv"), "--coda", path("c")})).status, 0);
  for (const char* name : {"d.csv", "cindex.txt"})
    EXPECT_EQ(result_of({"summary", path(name)})["parameters"][1]["label"], "wood") << name;
  const std::string draws = file("own.csv", "x\n5\n1\n4\n2\n3\n");
  EXPECT_DOUBLE_EQ(result_of({"summary", draws, "--quantiles", "10"})["parameters"][0]["q10"].get<double>(), 1.4);
}

TEST_F(Tables, OfSavedDrawsWarnByLabel) {
  const std::string draws = file("own.csv", "# labels: {\"x[1]\": [\"wood\"]}\nx[1]\n1\n2\n3\n4\n5\n6\n7\n8\n");
  EXPECT_THAT(call({"summary", draws}).out, HasSubstr("R-hat is above 1.01 for x[wood]"));
}

TEST_F(Tables, OfABatchKeepLevelsThatAreNumbersInEveryPart) {
  const std::string model = file("m.bug", "model { p ~ ddirch(c(1, 1, 1))  for (j in 1:2) { g[1, j] ~ dcat(p[]) } }");
  const std::string table = file("all.csv", "part,g[,1],g[,2]\na,0,2+\nb,0,1\n");
  const Printed printed =
      call({"batch", model, table, "--split", "part", "--levels", "g=0,1,2+", "--table", path("t.csv")});
  EXPECT_EQ(printed.status, 0) << printed.err;
  EXPECT_THAT(written("t.csv"), HasSubstr(R"("b","p[3]","2+",)"));
  EXPECT_THAT(printed.err, Not(HasSubstr("missing")));
}

TEST_F(Tables, OfAComparisonLeaveOutWarningsOnWaic) {
  const std::string model = file("m.bug", "model { mu ~ dnorm(0, 0.01)  for (i in 1:20) { y[i] ~ dnorm(mu, 1) } }");
  const std::string data = file("y.R", "y <- c(numeric(19), 3.6)");
  const std::string fit = call({"run", model, "--data", data, "--criteria", "--json"}).out;
  ASSERT_THAT(fit, HasSubstr("WAIC is a poor guide"));
  EXPECT_THAT(call({"compare", file("a.json", fit), file("b.json", fit)}).out,
              AllOf(HasSubstr("elpd_loo"), Not(HasSubstr("WAIC"))));
}

TEST_F(Tables, OfABatchShareTheCodesOfASplitTableAndWarnOfOthers) {
  const std::string table = file("all.csv", "year,site,y\nold,wood,9\nold,marsh,0\nnew,wood,12\n");
  const Printed split =
      call(on_rates("batch", {table, "--split", "year", "--table", path("t.csv"), "--summary", path("{}.md")}));
  ASSERT_EQ(split.status, 0) << split.err;
  EXPECT_THAT(written("t.csv"), HasSubstr(R"("new","rate[2]","wood",)"));
  EXPECT_THAT(written("new.md"), HasSubstr("| rate[wood] |"));
  EXPECT_THAT(split.err, Not(HasSubstr("warning")));

  const Printed apart = call(on_rates("batch", {file("a.csv", kSites), file("b.csv", "site,y\nwood,3\nwood,4\n")}));
  EXPECT_THAT(apart.err, HasSubstr("the code 1 of `site` is `wood` in"));
}

TEST_F(Tables, OfSimulatedSetsKeepTheCodesAndTheNumberOfLevels) {
  const Printed printed = call(on_rates(
      "simulate", {"--data", file("s.csv", kSites), "--levels", "site=wood,marsh,dune", "--output", path("sets")}));
  ASSERT_EQ(printed.status, 0) << printed.err;
  EXPECT_EQ(nlohmann::json::parse(written("sets/data-0001.json"))["site"], nlohmann::json::array({1, 2, 1, 2, 2}));
  const Printed fitted = call(on_rates("run", {"--data", path("sets/data-0001.json")}));
  EXPECT_THAT(fitted.out, HasSubstr("rate[3]"));
  EXPECT_THAT(fitted.err, Not(HasSubstr("warning")));
}

TEST_F(Tables, TakeLevelsWithCommasAndNumbers) {
  const Printed printed = call(run_on("site,y\n7,1\n\"a, b\",4\n", {"--levels", "site=\"a, b\", 7"}));
  EXPECT_THAT(printed.out, AllOf(HasSubstr("rate[a, b]"), HasSubstr("rate[\"7\"]"))) << printed.err;
}

TEST_F(Tables, RefuseBadFlagsBeforeTheRun) {
  for (const char* list : {"0,50", "100", "5,,95", "half"})
    expect_refusal(run_on(kSites, {"--quantiles", list}), "between 0 and 100");
  expect_refusal(run_on(kSites, {"--quantiles", "0.025,0.975"}), "looks like probabilities");
  expect_refusal(run_on(kSites, {"--summary", path("t.docx")}), "end it in .csv, .md or .tex");
  expect_refusal(run_on(kSites, {"--summary", path("sites.csv")}), "sites.csv");
  EXPECT_EQ(written("sites.csv"), kSites);
  expect_refusal(run_on(kSites, {"--monitor", "rate[wood]"}), "write 2, its code in `site`");
  expect_refusal(run_on(kSites, {"--levels", "site"}), "a name and its labels");
  expect_refusal(on_rates("batch", {path("sites.csv"), "--summary", path("t.md")}), "every fit would write");
}

class Completion : public CliTest {
 protected:
  [[nodiscard]] std::string script(const std::string& shell) const {
    return file(shell, call({"completion", shell}).out);
  }
  [[nodiscard]] bool has(const std::string& shell) const {
    return call({"-c", "command -v \"$0\"", shell}, {"sh"}).status == 0;
  }
};

TEST_F(Completion, InBashOffersCommandsFlagsAndChoices) {
  const auto offers = [&, own = script("bash")](Arguments words) {
    words.insert(
        words.begin(),
        {"-c", R"(. "$0"; COMP_WORDS=(manychain "$@"); COMP_CWORD=$#; _manychain; echo "${COMPREPLY[*]}")", own});
    return call(words, {"bash"}).out;
  };
  EXPECT_EQ(offers({"com"}), "compile compare completion\n");
  EXPECT_EQ(offers({"run", "m.bug", "--sum"}), "--summed-criteria --summary\n");
  EXPECT_EQ(offers({"run", "--backend", "c"}), "cuda cpu\n");
  EXPECT_EQ(offers({"batch", "--dialect", "=", "w"}), "winbugs\n");
  EXPECT_EQ(offers({"run", "--seed", ""}), "\n");
  EXPECT_EQ(offers({"completion", ""}), "bash zsh fish\n");
}

TEST_F(Completion, InFishOffersCommandsFlagsAndChoices) {
  if (!has("fish")) GTEST_SKIP() << "fish is missing";
  const auto offers = [&, own = script("fish")](const std::string& line) {
    return call({"--no-config", "-c", "source $argv[1]; complete -C $argv[2] | cut -f1", own, line}, {"fish"}).out;
  };
  EXPECT_EQ(offers("manychain mark"), "markov\n");
  EXPECT_EQ(offers("manychain run m.bug --quan"), "--quantiles\n");
  EXPECT_EQ(offers("manychain run --dialect w"), "winbugs\n");
}

TEST_F(Completion, InZshDefinesItself) {
  if (!has("zsh")) GTEST_SKIP() << "zsh is missing";
  // Its completion runs only in a terminal, so two functions stand in for that.
  const Printed printed = call(
      {"-fc",
       R"(compdef() { }; _arguments() { print -rl -- "$@" }; . $1; words=(manychain run -); CURRENT=3; _manychain)",
       "zsh", script("zsh")},
      {"zsh"});
  EXPECT_THAT(printed.out, HasSubstr(":value:(auto cuda cpu)\n")) << printed.err;
}

}  // namespace
}  // namespace manychain::test::tables
