// Data beside their model: a response that goes unread, and counts that are off by round-off.
#include <gmock/gmock.h>

#include "host/api/compiled.hpp"
#include "tests/reading/refusal.hpp"

namespace manychain::test::data_use {
namespace {

using testing::HasSubstr;

std::string outcome(const std::string& model, const std::vector<std::string>& files) {
  api::Sources sources{text::make_source("m.bug", "model { " + model + " }")};
  for (const std::string& content : files) sources.data.push_back(text::make_source("d", content));
  return refusal([&] { return api::read_problem(sources); });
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
  for (const std::string name : {"Weight", "weight_", "wieght", "weights"})
    EXPECT_THAT(outcome(model, {"tau <- 1; z <- 1; " + name + " <- 1:2"}), HasSubstr("does not use `" + name + "`"));
  EXPECT_EQ(outcome(model, {"tau <- 1; z <- 1; height <- 1:2; weight2 <- 1:2"}), kAccepted);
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
