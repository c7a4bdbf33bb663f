// Text as factors: which codes it gets, which positions it labels, and what is refused.
#include <gmock/gmock.h>

#include "host/api/compiled.hpp"
#include "tests/reading/refusal.hpp"

namespace manychain::test::factors {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;
using testing::Not;
using Texts = std::vector<std::string>;

struct Case {
  std::string model;
  Texts files;
  categories::StatedLevels levels = {};
  Arrays arrays = {};

  [[nodiscard]] api::Problem read() const {
    api::Sources sources{
        .model = text::make_source("m.bug", "model { " + model + " }"), .arrays = arrays, .levels = levels};
    for (const std::string& content : files)
      sources.data.push_back(text::make_source(sources.data.empty() ? "d" : "e", content));
    return api::read_problem(sources);
  }
  [[nodiscard]] std::string outcome() const {
    return refusal([&] { return read(); });
  }
  [[nodiscard]] Texts notes() const { return read().warnings; }
  [[nodiscard]] std::vector<double> codes(const std::string& name = "g") const {
    return read().graph.data->at(name).values;
  }
  [[nodiscard]] Texts labels(const std::string& variable = "a", std::size_t dimension = 0) const {
    const auto all = read().labelling.by_variable;
    return all.contains(variable) ? all.at(variable).at(dimension).levels : Texts{};
  }
};

constexpr const char* kTable = "g,y\nwest,1\neast,2\nnorth,3\neast,5\n";
constexpr const char* kExchangeable = "for (k in 1:nlevels(g)) { a[k] ~ dnorm(0, 1) } ";
constexpr const char* kByHeight = "for (k in 1:nlevels(g)) { a[k] ~ dnorm(h[k], 1) } ";
constexpr const char* kResponse =
    "for (i in 1:length(g)) { g[i] ~ dcat(p[]) }  p[1:nlevels(g)] ~ ddirch(rep(1, nlevels(g)))";

std::string with_prior(const std::string& prior = kExchangeable) {
  return "for (i in 1:length(y)) { y[i] ~ dnorm(a[g[i]], 1) } " + prior;
}

TEST(Factors, GetTheSameCodesFromEveryFormat) {
  for (const char* file :
       {kTable, "g;y\r\n\"west\";1,5\r\n east ;2\r\nnorth;3\r\neast;5\r\n",
        R"({"g": ["west", "east", "north", "east"], "y": [1, 2, 3, 5]})",
        R"(g <- c("west", "east", "north", "east"); y <- 1:4)",
        R"(g <- structure(c(3L, 1L, 2L, 1L), levels = c("east", "north", "west"), class = "factor"); y <- 1:4)"}) {
    const Case given{with_prior(), {file}};
    EXPECT_THAT(given.codes(), ElementsAre(3, 1, 2, 1)) << file;
    EXPECT_THAT(given.labels(), ElementsAre("east", "north", "west")) << file;
  }
  const Case in_memory{with_prior(), {"y <- 1:2"}, {}, {{"g", {.values = {}, .text = {"b", "a"}}}}};
  EXPECT_THAT(in_memory.codes(), ElementsAre(2, 1));
  EXPECT_THAT(in_memory.notes(), ElementsAre("note: the codes of `g` are 1 = a, 2 = b"));
}

TEST(Factors, SortWithoutRegardToCaseOrLocale) {
  const Case given{with_prior(), {"g,y\nZoo,1\nplot2,2\n\u00e9te,7\nplot10,3\nant,5\n"}};
  EXPECT_THAT(given.labels(), ElementsAre("ant", "plot10", "plot2", "Zoo", "\u00e9te"));
}

TEST(Factors, FollowStatedLevels) {
  Case given{with_prior(), {kTable}, {{"g", {"north", "south", "west", "east"}}}};
  EXPECT_THAT(given.codes(), ElementsAre(3, 4, 1, 4));
  EXPECT_THAT(given.labels(), ElementsAre("north", "south", "west", "east"));
  given.levels = {{"g", {"north", "West", "east"}}};
  EXPECT_THAT(given.outcome(), HasSubstr("`g` has the label `west`, which is not among"));
  given.levels = {{"g", {"north", "north"}}};
  EXPECT_THAT(given.outcome(), HasSubstr("must differ"));
  given.levels = {{"G", {"north"}}};
  EXPECT_THAT(given.outcome(), HasSubstr("`G`, which the model does not use"));
}

TEST(Factors, WithCodesOfTheirOwnTakeFurtherStatedLevels) {
  const Case given{kResponse, {}, {{"g", {"p", "q", "r"}}}, {{"g", {.values = {2, 1}, .levels = {"p", "q"}}}}};
  EXPECT_THAT(given.labels("p"), ElementsAre("p", "q", "r"));
}

TEST(Factors, AreMadeOfNumbersOnlyOnRequest) {
  Case years{with_prior(), {"g,y\n2021,1\n2019,2\n"}};
  EXPECT_THAT(years.outcome(), HasSubstr("`g` is not a factor"));
  years.levels = {{"g", {"2019", "2021"}}};
  EXPECT_THAT(years.codes(), ElementsAre(2, 1));
  years.levels = {{"g", {"2019", "2020"}}};
  EXPECT_THAT(years.outcome(), HasSubstr("the value 2021"));
  EXPECT_THAT((Case{with_prior(), {"g,y\n1.1,1\n1.10,2\n"}, {{"g", {"1.1", "1.10"}}}}.outcome()),
              HasSubstr("two of its --levels are the number 1.1"));
  EXPECT_THAT((Case{with_prior(), {"g;y\n1,5;1\n0,5;2\n"}, {{"g", {"0,5", "1,5"}}}}.codes()), ElementsAre(2, 1));
  EXPECT_THAT((Case{with_prior(), {"g,y\n2+,1\n0,2\n1,4\n"}, {{"g", {"0", "1", "2+"}}}}.codes()), ElementsAre(3, 1, 2));
}

TEST(Factors, UnderAnotherNameAreSuggested) {
  EXPECT_THAT((Case{with_prior(), {"G,y\na,1\nb,2\n"}}.outcome()), HasSubstr("did you mean `G`?"));
}

TEST(Factors, AreNeverMistypedNumbers) {
  for (const std::string slip : {"l", "2x", "?", "n.d.", "\"1,5,\"", "2%"}) {
    const Case given{with_prior("for (k in 1:3) { a[k] ~ dnorm(0, 1) }"), {"g,y\n1,1\n" + slip + ",2\n2,4\n"}};
    EXPECT_THAT(given.outcome(), AllOf(HasSubstr("d:3:1"), HasSubstr("is not a number"))) << slip;
  }
  for (const std::string use : {"y[i] ~ dnorm(b * g[i], 1)", "g[i] ~ dnorm(b, 1)", "g[i] ~ dbern(ilogit(b))",
                                "y[i] ~ dnorm(b, 1 + (g[i] > 1))", "y[i] ~ dnorm(b, max(g))"}) {
    const Case given{"b ~ dnorm(0, 1)  for (i in 1:2) { " + use + " }", {"g,y\n10%,1\n5%,2\n"}};
    EXPECT_THAT(given.outcome(), HasSubstr("uses `g` as numbers")) << use;
  }
}

TEST(Factors, WithCodesOfTheirOwnMayServeAsNumbers) {
  const Case given{"b ~ dnorm(0, 1)  for (i in 1:2) { y[i] ~ dnorm(b * g[i], 1) }",
                   {"y <- 1:2"},
                   {},
                   {{"g", {.values = {2, 1}, .levels = {"2019", "2024"}}}}};
  EXPECT_THAT(given.notes(), ElementsAre(HasSubstr("takes its codes as numbers: 1 = 2019, 2 = 2024")));
}

TEST(Factors, KeepMissingValuesMissing) {
  Case given{kResponse, {"g,id\nEU,1\nNA,2\n,3\nn/a,4\nAS,5\n"}};
  EXPECT_THAT(given.codes(), ElementsAre(2, IsNan(), IsNan(), IsNan(), 1));
  EXPECT_THAT(given.notes(), Contains(HasSubstr("3 values are missing")));
  EXPECT_THAT(given.labels("p"), ElementsAre("AS", "EU"));
  given.levels = {{"g", {"AS", "EU", "NA"}}};
  EXPECT_THAT(given.outcome(), HasSubstr("`NA` marks a missing value"));
  given.files = {R"({"g": ["EU", "NA", "AS"]})"};
  EXPECT_THAT(given.outcome(), HasSubstr("`NA` marks a missing value"));
  given.files = {R"(g <- c("EU", "NA", NA))"};
  EXPECT_THAT(given.codes(), ElementsAre(2, 3, IsNan()));
}

TEST(Factors, WarnOfLabelsThatMayBeSlips) {
  for (const std::string rows :
       {"New York,1\nnewyork,2", "a b,1\na\u00a0b,2", "Caf\u00e9,1\nCafe\u0301,2", "\u00cele,1\n\u00eele,2"})
    EXPECT_THAT((Case{with_prior(), {"g,y\n" + rows}}.notes()), Contains(HasSubstr("kept apart"))) << rows;
  EXPECT_THAT((Case{with_prior(), {"g,y\neast,1\n?,2\n"}}.notes()), Contains(HasSubstr("`?` is a level of `g`")));
  EXPECT_THAT((Case{with_prior(), {"g,y\nA+,1\nA-,2\n\u0434\u0430,7\n\u043d\u0435,4\n"}}.notes()),
              Not(Contains(HasSubstr("warning"))));
  EXPECT_THAT((Case{with_prior(), {"g,y\na,4\nb,5\nTotal,9\n"}}.outcome()), HasSubstr("seems to hold totals"));
}

TEST(Factors, ThatIndexOneExtentShareTheirLevels) {
  const Case given{with_prior() +
                       "for (j in 1:2) { z[j] ~ dnorm(gap[other[j]], 1) }"
                       "for (k in 1:nlevels(g)) { gap[k] <- a[k] - a[1] }",
                   {kTable, "other,z\nwest,1\nalps,2\n"}};
  EXPECT_THAT(given.codes(), ElementsAre(4, 2, 3, 2));
  EXPECT_THAT(given.codes("other"), ElementsAre(4, 1));
  EXPECT_THAT(given.labels("gap"), ElementsAre("alps", "east", "north", "west"));
}

TEST(Factors, ThatAreTestedAgainstOneCounterShareTheirLevels) {
  for (const std::string likelihood :
       {"for (k in 1:3) { X[i, k] <- equals(g[i], k) - equals(f[i], k) }  y[i] ~ dnorm(inprod(X[i, ], a[]), 1)",
        "for (k in 1:3) { X[i, k] <- g[i] == k  Z[i, k] <- f[i] == k }"
        "y[i] ~ dnorm(inprod(X[i, ], a[]) - inprod(Z[i, ], a[]), 1)"}) {
    const Case given{"for (i in 1:3) { a[i] ~ dnorm(0, 1) " + likelihood + " }", {"g,f,y\nb,a,1\nc,b,2\nc,a,7\n"}};
    EXPECT_THAT(given.codes(), ElementsAre(2, 3, 3)) << likelihood;
    EXPECT_THAT(given.codes("f"), ElementsAre(1, 2, 1)) << likelihood;
  }
}

TEST(Factors, ThatShareOnlyConstantsKeepTheirOwnLevels) {
  const Case given{
      "for (i in 1:2) { y[i] ~ dnorm(a[g[i]] + b[f[i]] + c[f[i], g[i]], 1) }"
      "for (k in 1:2) { a[k] ~ dnorm(zero[k], t)  b[k] ~ dnorm(zero[k], t)"
      "                 for (j in 1:2) { c[k, j] ~ dnorm(0, t) } }  t ~ dexp(1)",
      {"g,f,y\nq,n,1\np,m,2\n", "zero <- c(0, 0)"}};
  EXPECT_THAT(given.labels("a"), ElementsAre("p", "q"));
  EXPECT_THAT(given.labels("b"), ElementsAre("m", "n"));
  EXPECT_THAT(given.labels("c", 0), ElementsAre("m", "n"));
  EXPECT_THAT(given.labels("c", 1), ElementsAre("p", "q"));
}

TEST(Factors, NeedAStatedOrderWhereTheModelLeansOnIt) {
  const std::string plain = kExchangeable;
  for (const std::string& prior :
       Texts{"a[1] ~ dnorm(0, 1)  for (k in 2:3) { a[k] ~ dnorm(a[k - 1], 1) }",
             "for (k in 1:3) { a[k] <- 2 * u[k] }  u[1] <- 0  for (k in 1:2) { u[k + 1] ~ dnorm(u[k], 1) }",
             "b ~ dnorm(0, 1)  for (k in 1:3) { a[k] ~ dnorm(b * k, 1) }",
             "for (k in 1:3) { u[k] ~ dnorm(0, 1) }  a <- sort(u)",
             "a[1:3] ~ car.normal(c(2, 1, 3, 2), c(1, 1, 1, 1), c(1, 2, 1), 1)",
             "b ~ dnorm(0, 1)  a <- b * c(-1, 0, 2)", "b ~ dnorm(0, 1)  s <- 1:3  a <- b * s",
             "for (k in 1:3) { a[k] ~ dnorm(m[k, 1], 1)  m[k, 1] <- 2 * k  m[k, 2] <- 0 }",
             plain + "for (i in 1:4) { z[i] <- a[1] * equals(g[i], 2) }",
             "for (k in 1:2) { u[k] ~ dexp(1) }  a <- c(0, cumsum(u))",
             "b ~ dnorm(0, 1)  for (k in 1:3) { u[k] ~ dexp(1) }  a <- b + cumsum(u)",
             plain + "trend <- inprod(c(-1, 0, 1), a[])", plain + "for (i in 1:4) { z[i] <- a[1] * c(1, 2, 4)[g[i]] }",
             plain + "for (i in 1:4) { z[i] <- a[max(g[i], g[1])] }",
             plain + "for (i in 1:4) { for (k in 1:3) { z[i, k] <- k * equals(g[i], k) } }",
             plain + "for (k in 1:3) { d[k] <- sum(a[1:k]) }"}) {
    Case given{with_prior(prior), {kTable}};
    EXPECT_THAT(given.outcome(), HasSubstr("depends on which level of `g` has which code")) << prior;
    given.levels = {{"g", {"west", "north", "east"}}};
    EXPECT_EQ(given.outcome(), kAccepted) << prior;
  }
  for (const std::string& prior :
       Texts{"a[1] <- 0  for (k in 2:3) { a[k] ~ dnorm(0, 1) }", "a[1:3] ~ ddirch(c(1, 1, 1))",
             "for (k in 1:2) { a[k] ~ dnorm(0, 1) }  a[3] <- -sum(a[1:2])",
             plain + "for (i in 1:4) { trend[i] <- a[g[i]] * i }  for (k in 1:3) { own[k] <- a[k] * equals(g[1], k) }"})
    EXPECT_EQ((Case{with_prior(prior), {kTable}}.outcome()), kAccepted) << prior;
}

TEST(Factors, TakeTheOrderOfATableOfTheirLevels) {
  for (const std::string& prior : Texts{kByHeight, "b ~ dnorm(0, 1)  a <- b * h", "b ~ dnorm(0, 1)  a[1:4] <- b * h[]",
                                        "for (k in 1:4) { a[k] ~ dnorm(m[k, 1], 1)  m[k, 1] <- h[k]  m[k, 2] <- 0 }",
                                        "for (k in 1:4) { a[k] ~ dnorm(0, 1) }  total <- inprod(h[], a[])",
                                        "z <- round(h)  for (k in 1:4) { a[k] ~ dnorm(z[k], 1) }",
                                        "for (k in 1:4) { a[k] ~ dnorm(0, 1) T(h[k], ) }"}) {
    Case given{with_prior(prior), {kTable, "name,h\nnorth,1\nwest,2\nsouth,7\neast,4\n"}};
    EXPECT_THAT(given.codes(), ElementsAre(2, 4, 1, 4)) << prior;
    given.levels = {{"g", {"east", "north", "south", "west"}}};
    EXPECT_THAT(given.outcome(), HasSubstr("the rows of `name` are in another order")) << prior;
  }
  EXPECT_THAT((Case{with_prior(kByHeight), {kTable, "name,h\nnorth,1\nWest,2\neast,4\n"}}.outcome()),
              HasSubstr("`west`, which is not among the rows of `name`"));
  EXPECT_THAT((Case{with_prior(kByHeight), {kTable, "g,h\nnorth,1\nwest,2\neast,4\n"}}.outcome()),
              HasSubstr("rename the column there"));
}

TEST(Factors, RefuseToGuessWhichColumnNamesTheLevels) {
  Case given{with_prior(kByHeight), {kTable, "next,name,h\nwest,north,1\neast,west,2\nnorth,east,4\n"}};
  EXPECT_THAT(given.outcome(), AllOf(HasSubstr("`next`"), HasSubstr("`name`"), HasSubstr("could each say")));
  given.levels = {{"g", {"north", "west", "east"}}};
  EXPECT_THAT(given.codes(), ElementsAre(2, 3, 1, 3));
  const Case partial{with_prior(kByHeight), {kTable, "next,name,h\nwest,north,1\neast,west,2\nsea,east,4\n"}};
  EXPECT_THAT(partial.codes(), ElementsAre(2, 3, 1, 3));
}

TEST(Factors, DoubtTheOrderOfBareDataForEachLevel) {
  EXPECT_THAT((Case{with_prior(kByHeight), {kTable, "h <- c(1, 2, 4)"}}.notes()),
              Contains(HasSubstr("`h` is taken to be in the alphabetical order")));
  EXPECT_THAT((Case{with_prior("b[1] ~ dnorm(0, 1)  b[2] ~ dnorm(0, 1)  a <- X %*% b"),
                    {kTable, R"({"X": [[1, 2], [1, 3], [1, 7]]})"}}
                   .notes()),
              Contains(HasSubstr("`X` is taken to be in the alphabetical order")));
  EXPECT_THAT((Case{with_prior(kByHeight), {kTable, "h <- c(1, 2, 4, 8)"}}.outcome()),
              HasSubstr("4 positions for 3 levels"));
}

TEST(Factors, DoubtTheOrderOfBareDataHoweverTheyAreRead) {
  const std::string plain = with_prior();
  const std::string weighted = "b ~ dnorm(0, 1)  for (i in 1:4) { g[i] ~ dcat(exp(b * h[])) }";
  for (const std::string& model :
       Texts{plain + "z <- inprod(h[], a[])", plain + "z <- inprod(a, 2 * h)", plain + "z <- sum(h * a)",
             plain + "z <- h[] %*% a", plain + "z <- h %*% a", plain + "z <- a %*% h",
             with_prior("b ~ dnorm(0, 1)  a <- b * log1p(h)"), weighted}) {
    EXPECT_THAT((Case{model, {kTable, "h <- c(1, 2, 4)"}}.notes()),
                Contains(HasSubstr("`h` is taken to be in the alphabetical order")))
        << model;
  }
  EXPECT_THAT((Case{plain + "z <- H %*% a", {kTable, R"({"H": [[1, 2, 4], [0, 3, 1]]})"}}.notes()),
              Contains(HasSubstr("`H` is taken to be in the alphabetical order")));
  EXPECT_THAT((Case{plain + "z <- sum(h) * sum(a)", {kTable, "h <- c(1, 2, 4)"}}.notes()),
              Not(Contains(HasSubstr("alphabetical"))));
}

TEST(Labels, GoOnlyWhereAPositionStandsForALevel) {
  const Case given{with_prior() +
                       "ranked <- sort(a)  twice <- 2 * a  part[1:2] <- a[2:3]"
                       "for (k in 2:3) { gap[k] <- a[k] - a[1] }  gap[1] <- mean(a)"
                       "for (k in 1:3) { spare[k] ~ dnorm(0, 1)  back[k] <- a[4 - k]  fit[k] <- a[g[k]] }",
                   {kTable},
                   {{"g", {"east", "north", "west"}}}};
  EXPECT_THAT(given.labels("twice"), ElementsAre("east", "north", "west"));
  EXPECT_THAT(given.labels("gap"), ElementsAre("", "north", "west"));
  for (const char* name : {"ranked", "part", "spare", "back", "fit", "y"})
    EXPECT_THAT(given.labels(name), IsEmpty()) << name;
  EXPECT_THAT((Case{with_prior("for (k in 1:4) { a[k] ~ dnorm(0, 1) }"), {kTable}}.labels()),
              ElementsAre("east", "north", "west", ""));
}

TEST(Labels, AreTheSameInNotesAsInTheTable) {
  Summary summary;
  summary.problems = {"a[2] and a[3] disagree, unlike beta[1], x.a[1] and a[1:2]."};
  summary.notes = {"[1] The mean of a[1] is withheld, and that of a[4]. a["};
  Case{with_prior(), {kTable}}.read().labelling.apply(summary);
  EXPECT_THAT(summary.problems, ElementsAre("a[north] and a[west] disagree, unlike beta[1], x.a[1] and a[1:2]."));
  EXPECT_THAT(summary.notes, ElementsAre("[1] The mean of a[east] is withheld, and that of a[4]. a["));
}

TEST(Labels, AreLeftOutWhereFactorsDisagree) {
  const Case given{"for (i in 1:2) { y[i] ~ dnorm(a[g[i]] - a[f[i]], 1)  a[i] ~ dnorm(0, 1) }",
                   {"y <- 1:2"},
                   {},
                   {{"g", {.values = {1, 2}, .levels = {"p", "q"}}}, {"f", {.values = {1, 2}, .levels = {"q", "r"}}}}};
  EXPECT_THAT(given.labels(), IsEmpty());
  EXPECT_THAT(given.notes(), Contains(HasSubstr("one label has two codes")));
}

}  // namespace
}  // namespace manychain::test::factors
