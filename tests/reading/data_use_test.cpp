// Data beside their model: a response that goes unread, and counts that are off by round-off.
#include <gmock/gmock.h>

#include "host/api/compiled.hpp"
#include "tests/reading/refusal.hpp"

namespace manychain::test::data_use {
namespace {

using testing::HasSubstr;

api::Problem problem_of(const std::string& model, const std::vector<std::string>& files) {
  api::Sources sources{text::make_source("m.bug", "model { " + model + " }")};
  for (const std::string& content : files) sources.data.push_back(text::make_source("d", content));
  return api::read_problem(sources);
}

std::string outcome(const std::string& model, const std::vector<std::string>& files) {
  return refusal([&] { return problem_of(model, files); });
}

constexpr const char* kMean = "mu ~ dnorm(0, tau)  for (i in 1:2) { weight[i] ~ dnorm(mu, 1)  r[i] <- weight[i] - mu }";

TEST(Response, IsNeverLeftUnread) {
  for (const char* file : {"Weight,site\n1,a\n<0.5,b\n", "weight (kg)\n1\n2\n", "WEIGHT\nlow\nhigh\n", "mass\n1\n2\n",
                           "mass\n1\n<2\n3\n", "a,1\nb,2\n", "", "mass <- 1:2", "Weight <- rep(1, 2)",
                           "d <- list(weight = 1:2); n <- 2", R"({"data": {"weight": [1, 2]}})"})
    EXPECT_THAT(outcome(kMean, {"tau <- 1", file}), HasSubstr("has no data for `weight`")) << file;
  for (const char* beside : {"mass <- 1:2", "d <- list(weight = 1:2)"})
    EXPECT_THAT(outcome(kMean, {std::string("tau <- 1\n") + beside}), HasSubstr("has no data for `weight`")) << beside;
}

TEST(Response, IsMissedBesideAnotherThatIsRead) {
  const std::string model = std::string(kMean) + " z ~ dnorm(mu, 1)";
  for (const std::string name : {"Weight", "weight_"})
    EXPECT_THAT(outcome(model, {"tau <- 1; z <- 1; " + name + " <- 1:2"}), HasSubstr("does not use `" + name + "`"));
  for (const std::string name : {"wieght", "weights"}) {
    EXPECT_THAT(problem_of(model, {"tau <- 1; z <- 1; " + name + " <- 1:2"}).warnings,
                testing::Contains(HasSubstr("if `" + name + "` holds its values")));
  }
  EXPECT_EQ(outcome(model, {"tau <- 1; z <- 1; height <- 1:2; weight2 <- 1:2"}), kAccepted);
}

TEST(Response, IsMissedWhenSpreadOverSeveralNames) {
  const char* model = "mu ~ dnorm(0, 1)  for (i in 1:3) { for (j in 1:2) { y[i, j] ~ dnorm(mu + x[i], 1) } }";
  for (const char* file : {"x,y.1,y.2\n0,50,51\n0,49,50\n0,50,50\n", "x,first\n0,50\n0,49\n0,50\n",
                           "x <- c(0, 0, 0); a <- 1:2; b <- 3:4; c <- 5:6"})
    EXPECT_THAT(outcome(model, {file}), HasSubstr("has no data for `y`")) << file;
  for (const char* file : {"id,x\n11,0\n25,0\n31,0\n", "X,plot_id,x\n1,1,0\n2,2,0\n3,3,0\n"})
    EXPECT_EQ(outcome(model, {file}), kAccepted) << file;
}

TEST(Predictions, MayResembleAnUnusedColumn) {
  const char* model =
      "mu ~ dnorm(0, 1)  x ~ dnorm(mu, 1)  for (i in 1:2) { y[i] ~ dnorm(mu, 1)  y.pred[i] ~ dnorm(mu, 1) }";
  for (const char* file : {"X,y\n1,4\n2,7\n", "X,y\na,4\nb,7\n", "y,y_prev\n4,3\n7,4\n"})
    EXPECT_EQ(outcome(model, {file}), kAccepted) << file;
  EXPECT_EQ(
      outcome("mu ~ dnorm(0, 1)  for (i in 1:2) { y[i] ~ dnorm(mu, 1)  x[i] ~ dnorm(mu, 1) }", {"X,y\n1,4\n2,7\n"}),
      kAccepted);
}

TEST(Counters, DoNotCountAsAUseOfDataOfTheirName) {
  EXPECT_THAT(outcome(kMean, {"tau <- 1", "weight\ti\n1,234\t1.1\n2,345\t1.2\n"}), HasSubstr("either three decimals"));
  EXPECT_TRUE(problem_of("for (n in 1:n) { x[n] ~ dexp(1) }", {"n <- 2"}).graph.data->contains("n"));
}

TEST(Frames, AreMatricesWhereTheModelUsesTheirName) {
  const char* model =
      "for (i in 1:3) { class[i] ~ dexp(1)  P[i] ~ dexp(1)  for (t in 1:2) { Y[i, t] ~ dnorm(class[i], P[i]) } }";
  for (const std::string columns :
       {"t = 1:3, w = 4:6",
        "a = 1:3, b = structure(4:6, levels = c('u', 'v', 'w', 'x', 'y', 'z'), class = 'factor')"}) {
    const api::Problem problem = problem_of(model, {"Y <- structure(list(" + columns + "), class = 'data.frame')"});
    ASSERT_THAT(*problem.graph.data, testing::ElementsAre(testing::Key("Y"))) << columns;
    EXPECT_THAT(problem.graph.data->at("Y").values, testing::ElementsAre(1, 2, 3, 4, 5, 6));
  }
  EXPECT_THAT(outcome(model, {"Y <- structure(list(N = 1:3, P = 4:6), class = 'data.frame')"}),
              HasSubstr("the model uses both `Y` and its column `P`"));
  EXPECT_THAT(outcome("for (i in 1:2) { Y[i, 1] <- 0  b[i] ~ dexp(1)  Y[i, 2] ~ dnorm(Y[i, 1], b[i]) }",
                      {"Y <- structure(list(a = c(NA, NA), b = 5:6), class = 'data.frame')"}),
              HasSubstr("the model uses both `Y` and its column `b`"));
  for (const std::string name : {"df", "y", "b", "d"}) {
    const api::Problem problem =
        problem_of("d[1, 1] <- df  df ~ dexp(1)  for (i in 1:2) { b[i] ~ dexp(1)  y[i] ~ dt(b[i], 1, df) }",
                   {name + " <- structure(list(y = 4:5), class = 'data.frame')"});
    EXPECT_THAT(problem.graph.data->at("y").extents, testing::ElementsAre(2)) << name;
  }
}

TEST(Frames, AreColumnsWhereTheDataBlockDefinesTheirName) {
  const api::Problem problem = api::read_problem(
      {text::make_source("m.bug",
                         "data { Y[1, 1:2] <- 2 * a }  model { m ~ dexp(1)  for (j in 1:2) { Y[1, j] ~ dpois(m) } }"),
       {text::make_source("d", "Y <- structure(list(a = 3:4), class = 'data.frame')")}});
  EXPECT_THAT(problem.graph.data->at("Y").values, testing::ElementsAre(6, 8));
}

TEST(Response, MayBeDrawnOnPurpose) {
  EXPECT_EQ(outcome("p ~ ddirch(c(1, 1, 1))", {"spare <- 1:3"}), kAccepted) << "it has no parameter to learn of";
  EXPECT_EQ(outcome(kMean, {"tau <- 1"}), kAccepted);
  EXPECT_EQ(outcome(kMean, {"tau <- 1; weight <- c(NA, NA); mass <- 1:2"}), kAccepted);
  EXPECT_EQ(outcome(kMean, {"tau <- 1; n <- 2; f <- function(weight = 1) 2\nsites <- c('a', 'b')"}), kAccepted);
}

TEST(UnusedData, MayShareANameOrResembleAParameter) {
  EXPECT_EQ(outcome(kMean, {"tau <- 1; weight <- 1:2; Mu <- 3; id <- 1", "list(id = 2, id = 3)", "{\"id\": 1}"}),
            kAccepted);
}

TEST(EmptyRows, AreRefusedWhereTheyCouldBeMissingValues) {
  EXPECT_THAT(outcome(kMean, {"tau <- 1", "weight,u\n1,1\n,\n2,2\n"}), HasSubstr("d:4:1: error: the empty row above"));
  EXPECT_EQ(outcome(kMean, {"tau <- 1", "weight,site\n1,a\n,\n2,b\n"}), kAccepted);
  EXPECT_EQ(outcome(std::string(kMean) + " s <- sum(u)", {"tau <- 1", "weight,u\n1,1\n,\n2,2\n"}), kAccepted);
}

TEST(Counts, MayMissAWholeNumberByRoundOff) {
  const std::string near =
      "a <- 28.999999999999996; b <- 7.0000000000000009; none <- -2.7755575615628914e-17\n"
      "v <- c(28.999999999999996, 7.0000000000000009); n <- 36.000000000000007";
  for (const char* model : {"p ~ dbeta(1, 1)  b ~ dbin(p, a)  none ~ dbern(p)",
                            "m ~ dexp(1)  a ~ dpois(m) T(, 0.29 * 100)", "for (i in 1:a) { x[i] ~ dexp(1) }  y <- x[b]",
                            "p ~ ddirch(c(1, 1))  v ~ dmulti(p, n)", "o ~ dexp(1)  b ~ dhyper(a, a, a, o)",
                            "p ~ dunif(0, 1)  b ~ dcat(rep(p, a))", "x ~ dpois(9)  y ~ dpois(9)  a ~ dsum(x, y)"}) {
    const auto source = text::make_source("d.R", near);
    const api::Sources sources{text::make_source("m.bug", std::string("model { ") + model + " }"), {source}};
    EXPECT_EQ(refusal([&] {
                const api::Problem problem = api::read_problem(sources);
                const api::Compiled compiled = api::compile(problem, {});
                return api::make_job(problem, compiled).starts(1, 1);
              }),
              kAccepted)
        << model;
  }
  EXPECT_THAT(outcome("m ~ dexp(1)  a ~ dpois(m)", {"a <- 28.999999"}), HasSubstr("cannot give"));
}

}  // namespace
}  // namespace manychain::test::data_use
