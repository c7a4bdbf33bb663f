// What WinBUGS and NIMBLE write, where the dialects differ, and files that hold a model with its data.
#include <fmt/format.h>

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/weibull.hpp>
#include <cmath>
#include <numbers>

#include "host/api/snapshot.hpp"
#include "tests/compiler/plain_values.hpp"

namespace manychain::test::dialects {
namespace {

using enum Dialect;
using std::exp;
using std::log;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Numbers = std::vector<double>;

TextModel in(Dialect dialect, std::string text, std::string data = "") {
  return {std::move(text), std::move(data), {}, {}, dialect};
}

TEST(Dialects, ReadTheSameTextDifferently) {
  struct Row {
    std::string text;
    Dialect other;
    Numbers in_jags;
    Numbers in_other;
  };
  const double phi_of_1 = cdf(boost::math::normal(), 1);
  for (const auto& [text, other, in_jags, in_other] : std::vector<Row>{
           {"x <- 2 : 4 - 1", kWinbugs, {1, 2, 3}, {2, 3}},
           {"x <- 1 + 1 : 2 * 2", kWinbugs, {3, 5}, {2, 3, 4}},
           {"x <- trunc(-1.5)", kWinbugs, {-1}, {-2}},
           {"x <- round(2.5)", kNimble, {3}, {2}},
           {"x <- pnorm(4, 0, 4)", kNimble, {cdf(boost::math::normal(), 8)}, {phi_of_1}},
           {"x <- qlogis(0.75, 0, 2)", kNimble, {log(3) / 2}, {2 * log(3)}},
       }) {
    for (const Dialect dialect : {kUnstated, kJags, kWinbugs, kNimble})
      EXPECT_THAT(values_of(in(dialect, text)), are_near(dialect == other ? in_other : in_jags)) << text;
  }
  const auto hypergeometric = [](Dialect dialect, int second, int third) {
    return log_joint_of(in(dialect, fmt::format("u ~ dexp(1)  y ~ dhyper(4, {}, {}, 2 * u)", second, third), "y <- 2"));
  };
  EXPECT_DOUBLE_EQ(hypergeometric(kWinbugs, 3, 9), hypergeometric(kJags, 5, 3));
}

TEST(Dialects, AreNeverGuessedInSilence) {
  for (const auto& [text, flag] : std::vector<std::pair<std::string, std::string>>{
           {"a ~ dflat()  for (i in 2:3-1) { y[i] <- 1  y[i] ~ dnorm(a, 1) }", "winbugs"},
           {"a ~ dnorm(0, 1) C(0, )  b ~ dnorm(0, 1) I(a, )", "winbugs"},
           {"a ~ dnorm(0, 1)  b ~ dnorm(a, 1) I(0, )", "winbugs"},
           {"a ~ dnorm(0, 1) I(, b)  b ~ dnorm(0, 1) I(a, )", "winbugs"},
           {"a ~ dnorm(0, sd = 1)  b <- pnorm(a, 0, 2)", "nimble"},
           {"nimbleCode({ a[1:2] ~ car.normal(c(2, 1), c(1, 1), c(1, 1), 1)  y <- 1  y ~ dnorm(a[1], 1) })", "nimble"},
       }) {
    EXPECT_THAT(error_of({text}), HasSubstr("--dialect " + flag)) << text;
    EXPECT_EQ(error_of(in(flag == "winbugs" ? kWinbugs : kNimble, text)), kAccepted) << text;
  }
  const auto warnings = [](Dialect dialect, const std::string& text, const std::string& data = "") {
    return in(dialect, "a ~ dnorm(0, 1)" + text, data).read().warnings;
  };
  const std::string loop = "for (i in 2:3-1) { y[i] ~ dnorm(a, 1) }";
  EXPECT_THAT(warnings(kUnstated, loop), ElementsAre(HasSubstr("--dialect winbugs")));
  EXPECT_THAT(warnings(kJags, loop), IsEmpty());
  EXPECT_THAT(warnings(kUnstated, "b <- rank(c(1, a), 1) + trunc(a)"),
              ElementsAre(HasSubstr("`trunc` goes towards 0")));
  EXPECT_THAT(warnings(kUnstated, "b <- sum(M[1, 1 + 0:1])", "list(M = structure(.Data = 1:4, .Dim = c(2, 2)))"),
              Contains(HasSubstr("--dialect winbugs")));
  // A common idiom of JAGS, and one of NIMBLE.
  EXPECT_THAT(warnings(kUnstated, "b <- sum(v[1 + 1:2])  c <- (1:2) - 1", "v <- 1:3"), IsEmpty());
  EXPECT_THAT(warnings(kUnstated, "b ~ dnorm(sum(v[1 + 1:2]), sd = 1)", "v <- 1:3"), IsEmpty());
}

TEST(Dialects, SettleTheOrderOfAList) {
  const auto corner = [](Dialect dialect, const std::string& data) {
    return values_of(in(dialect, "x <- M[1, 2]", data))[0];
  };
  EXPECT_EQ(corner(kUnstated, "list(M = structure(1:6, .Dim = c(2, 3)))"), 3);
  EXPECT_EQ(corner(kWinbugs, "list(M = structure(1:6, .Dim = c(2, 3)))"), 2);
  EXPECT_EQ(corner(kWinbugs, "list(M = structure(1:6, dim = c(2, 3)))"), 3) << "only R writes that";
  EXPECT_EQ(corner(kWinbugs, "M <- structure(1:6, .Dim = c(2, 3))"), 3) << "nor can WinBUGS read a dump";
}

TEST(Nimble, HasOtherParametersForTheSameDistributions) {
  const std::string data =
      "S <- structure(c(2, 1, 1, 3), dim = c(2, 2)); m <- c(1, 2); v <- c(0.5, 1); y <- 0.4; n <- 2"
      "\nW <- structure(c(1, 0.3, 0.3, 2), dim = c(2, 2))";
  for (const auto& [named, plain] : std::vector<std::pair<std::string, std::string>>{
           {"y ~ dnorm(sd = 2 * u, 1)", "y ~ dnorm(1, 0.25)"},
           {"y ~ dnorm(1, var = 2 * u)", "y ~ dnorm(1, 0.5)"},
           {"y ~ dlnorm(mean = u, sd = 2)", "y ~ dlnorm(1, 0.25)"},
           {"y ~ dt(df = 3, mu = u, sigma = 2)", "y ~ dt(1, 0.25, 3)"},
           {"y ~ dt(u, sigma2 = 2, 3)", "y ~ dt(1, 0.5, 3)"},
           {"y ~ dgamma(2, scale = 4 * u)", "y ~ dgamma(2, 0.25)"},
           {"y ~ dgamma(mean = 3 * u, sd = 2)", "y ~ dgamma(2.25, 0.75)"},
           {"y ~ dinvgamma(2, rate = 4 * u)", "y ~ dinvgamma(2, 0.25)"},
           {"y ~ dbeta(mean = u / 4, sd = 0.25)", "y ~ dbeta(0.5, 1.5)"},
           {"y ~ dlaplace(u, var = 8)", "y ~ ddexp(1, 0.5)"},
           {"y ~ dexp(scale = 2 * u)", "y ~ dexp(0.5)"},
           {"y ~ dlogis(u, scale = 2)", "y ~ dlogis(1, 0.5)"},
           {"y ~ dunif(mean = u, sd = 2 / sqrt(3))", "y ~ dunif(-1, 3)"},
           {"y ~ dweibull(2, scale = 3 * u)", "y ~ dweib(2, 1 / 9)"},
           {"y ~ dweib(2, rate = 3 * u)", "y ~ dweib(2, 9)"},
           {"n ~ dbinom(size = 5, p = u / 3)", "n ~ dbin(1 / 3, 5)"},
           {"y ~ T(dnorm(u, sd = 2), 0, )", "y ~ dnorm(1, 0.25) T(0, )"},
           {"y ~ T(dnorm(u, sd = 2), -Inf, 1)", "y ~ dnorm(1, 0.25) T(, 1)"},
           {"y ~ dnorm(u, 1) I(0, )", "y ~ dnorm(1, 1) T(0, )"},
           {"v ~ dmnorm(m, cov = u * S)", "v ~ dmnorm(m, inverse(S))"},
           {"v ~ dmnorm(m, cholesky = chol(u * S), prec_param = 0)", "v ~ dmnorm(m, inverse(S))"},
           {"v ~ dmnorm(m, cholesky = chol(u * S), prec_param = TRUE)", "v ~ dmnorm(m, S)"},
           {"v ~ dmvt(m, scale = u * S, df = 4)", "v ~ dmt(m, inverse(S), 4)"},
           {"W ~ dwish(S = u * S, df = 4)", "W ~ dwish(inverse(S), 4)"},
           {"W ~ dwish(cholesky = chol(S), df = 4, scale_param = 1)", "W ~ dwish(inverse(S), 4)"},
           {"W ~ dinvwish(R = u * S, df = 4)", "W ~ dinvwish(inverse(S), 4)"},
       }) {
    EXPECT_NEAR(log_joint_of(in(kNimble, "u ~ dexp(1)  " + named, data)), log_joint_of({"u ~ dexp(1)  " + plain, data}),
                1e-10)
        << named;
  }
  EXPECT_FALSE(log_joint_of({"u ~ dnorm(0, 1)  y ~ dnorm(0, sd = u)", "y <- 1"}, -1) > -kernels::kInfinity);
  EXPECT_THAT(error_of({"a ~ dnorm(0, scale = 1)"}), AllOf(HasSubstr("model.bug:1:13"), HasSubstr("dnorm(mean, sd)")));
  EXPECT_THAT(error_of({"a ~ dnorm(0, sd = 1, var = 1)"}), HasSubstr("do not match its parameters"));
  EXPECT_THAT(error_of({"a ~ dnorm(0, sd = -1)"}), HasSubstr("not allowed"));
}

TEST(Nimble, KeepsAVarianceConjugateBehindItsRoot) {
  for (const std::string scale : {"v ~ dgamma(2, 1)  s <- 1 / sqrt(v)", "v ~ dgamma(2, 1)  s <- sqrt(1 / v)",
                                  "v ~ dinvgamma(2, 1)  s <- sqrt(v)"}) {
    const TextModel model{scale + "  for (i in 1:2) { y[i] ~ dnorm(0, sd = s) }", "y <- c(1, 2)"};
    EXPECT_THAT(model.explain(), HasSubstr("from its conjugate")) << scale;
    EXPECT_NEAR(log_joint_of(model, 3),
                log_joint_of({scale + "  for (i in 1:2) { y[i] ~ dnorm(0, 1 / (s * s)) }", model.data}, 3), 1e-12);
  }
}

TEST(Nimble, HasTheFunctionsAndStatementsOfR) {
  const boost::math::weibull weibull(2, 3);
  for (const auto& [text, expected] : std::vector<std::pair<std::string, Numbers>>{
           {"x <- c(TRUE & FALSE, TRUE | FALSE, +7 %% 4, 7 %/% 2, expit(0), log(8, 2), Inf > 1e308)",
            {0, 1, 3, 3, 0.5, 3, 1}},
           {"x <- c(dweibull(u, 2, 3), pweibull(u, 2, 3, lower.tail = FALSE, log.p = TRUE), qweibull(u / 4, 2, scale = "
            "3))",
            {pdf(weibull, 1), -1 / 9.0, quantile(weibull, 0.25)}},
           {"x <- c(dbinom(1, 3, u / 4, log = TRUE), dpois(2, lambda = u), pnorm(0 * u))",
            {log(27 / 64.0), exp(-1) / 2, 0.5}},
           {"x <- c(rep(c(u, 2), each = 2), rep(1:2, length.out = 3), seq(0, 1, length.out = 3))",
            {1, 1, 2, 2, 1, 2, 1, 0, .5, 1}},
           {"A <- matrix(1:4, nrow = 2, ncol = 2)  x <- c((A %*% c(u, 1))[, 1], (c(u, 1) %*% A)[1, 2], (u * A)[2, 2], "
            "dim(A)[1])",
            {4, 6, 7, 4, 2}},
           {"x <- c(pexp(800, lower.tail = FALSE, log.p = TRUE), seq(from = 2, to = 1))", {-800, 2, 1}},
           {"x <- stick_breaking(c(u / 2, 0.5))", {0.5, 0.25, 0.25}},
           {"x <- inverse(matrix(c(u, 0, 1, 1), 2, 2))", {1, 0, -1, 1}},
           {"for (i in 1:3) if (i == 1) x[i] <- u else if (i == 2) { x[i] <- 5 } else x[i] <- 7", {1, 5, 7}},
           {"if (FALSE) { x <- missing } else { x <- 2 }", {2}},
           {"logit(x) ~ dnorm(0, 1)  y <- logit_x", {1 / (1 + exp(-1))}},
           {"var <- 2  data[1] <- 3  x <- var * data[1]", {6}},
       }) {
    EXPECT_THAT(values_of(in(kNimble, "code <- nimbleCode({ u ~ dexp(1)\n" + text + "})")), are_near(expected)) << text;
  }
  EXPECT_THAT(error_of({"u ~ dexp(1)  if (u > 1) x <- 1"}), HasSubstr("conditions, sizes and indices on the left"));
  EXPECT_THAT(values_of({"x <- Inf", "\"Inf\" <- 3"}), ElementsAre(3)) << "data keep their names";
}

TEST(Winbugs, HasFunctionsOfRanksAndOfNodes) {
  const boost::math::poisson poisson(2);
  const double kept = 1 - cdf(poisson, 0);
  for (const auto& [text, expected] : std::vector<std::pair<std::string, Numbers>>{
           {"v <- c(3, u, 3, -2)  for (i in 1:4) { x[i] <- rank(v[], i) }", {4, 2, 4, 1}},
           {"v <- c(3, u, 3, -2)  for (i in 1:4) { x[i] <- ranked(v[], i) }", {-2, 1, 3, 3}},
           {"x <- inverse(diag(c(u, 4)), 2, 2)", {0.25}},
           {"for (i in 1:2) { y[i] ~ dexp(i * u) }  x <- c(cumulative(y[2], 3), density(y[2], y[1]), deviance(y[1], "
            "3), "
            "R(y[1], 2), hrf(y[2], 5))",
            {1 - exp(-6), 2 * exp(-2), 6, exp(-2), 2}},
           {"y ~ dpois(2 * u) T(1, )  x <- c(cumulative(y, 2), density(y, 1), density(y, 0), cumulative(y, 0))",
            {(cdf(poisson, 2) - cdf(poisson, 0)) / kept, pdf(poisson, 1) / kept, 0, 0}},
           {"x <- c(cdf.pois(1, 2 * u), pdf.geom0(1, u / 2), dev.exp(3, u), rel.gpz(0, 1, 1), haz.exp(4, 3), cut(u))",
            {cdf(poisson, 1), 0.25, 6, 1, 3, 1}},
       }) {
    EXPECT_THAT(values_of({"u ~ dexp(1)  " + text}), are_near(expected)) << text;
  }
  EXPECT_THAT(error_of({"u ~ dexp(1)  v <- 2 * u  x <- cumulative(v, 1)"}),
              HasSubstr("takes a `~` node, which `v` is not"));
  EXPECT_THAT(error_of({"x <- ranked(c(1, 2), 3)"}), HasSubstr("not a number"));
}

TEST(Winbugs, IntegratesAndSolves) {
  EXPECT_THAT(values_of({R"(u ~ dexp(1)
      for (i in 1:2) { F(s[i]) <- i * exp(-u * s[i])  x[i] <- integral(F(s[i]), 0, 3 * u, 1e-9) }
      F(t) <- 1 / sqrt(t)  x[3] <- integral(F(t), 0, 4, 1e-9)
      F(v) <- v * v - (u + 1)  x[4] <- solution(F(v), 0, 5, 1e-9)  x[5] <- solution(F(v), 2, 5, 1e-9)
      F(w) <- abs(w - u)  x[6] <- integral(F(w), 0, 3, 1e-9))"}),
              are_near({1 - exp(-3), 2 - 2 * exp(-3), 4, std::numbers::sqrt2, kernels::kNaN, kernels::kNaN}));
}

TEST(Winbugs, ForgivesWhatItsOwnReaderDoes) {
  EXPECT_THAT(values_of(in(kWinbugs, "model { X[1, 1] < - 5  x <- X[1, ] } }", "X[,2] X[,3]\n1 2\n3 4\nEND\n")),
              ElementsAre(5, 1, 2));
  EXPECT_THAT(values_of(in(kWinbugs, "x <- M[1, ]", "list(M = structure(.Data = 1:4, . Dim = c(2, 2))))")),
              ElementsAre(1, 2));
}

TEST(Nimble, IgnoresInitialValuesOfWhatIsNotSampled) {
  const api::Problem problem = TextModel{"a ~ dexp(1)  b <- 2 * a  for (i in 1:3) { y[i] ~ dexp(b) }",
                                         "y <- c(1, NA, 2)",
                                         {},
                                         {"b <- 1; y <- c(3, 4, 5)"},
                                         kNimble}
                                   .read();
  EXPECT_THAT(problem.inits[0], ElementsAre(testing::Pair(vertex_named(problem.graph, "y[2]"), 4)));
  EXPECT_THAT(problem.warnings, ElementsAre(HasSubstr("`b` is defined with `<-`"), HasSubstr("`y[1]` is data")));
}

TEST(Winbugs, ComputesDataInTheModel) {
  const std::string data = "y <- c(1, 4); n <- 2";
  EXPECT_DOUBLE_EQ(
      log_joint_of({"u ~ dexp(1)  for (i in 1:n) { z[i] ~ dnorm(u, 1)  z[i] <- w[i] + 1  w[i] <- sqrt(y[i]) }", data}),
      log_joint_of({"u ~ dexp(1)  for (i in 1:2) { z[i] ~ dnorm(u, 1) }", "z <- c(2, 3)"}));
  EXPECT_DOUBLE_EQ(log_joint_of({"u ~ dexp(1)  z <- sqrt(y)  z ~ dmnorm(c(u, n), diag(2))", data}),
                   -1 - log(2 * std::numbers::pi));
  EXPECT_THAT(error_of({"u ~ dexp(1)\nz <- 2 * u\nz ~ dnorm(0, 1)"}),
              AllOf(HasSubstr("model.bug:3:1: error: `z` is defined twice"), HasSubstr("from data alone")));
  EXPECT_THAT(error_of({"z <- 1  z ~ dnorm(0, 1)  z ~ dexp(1)"}), HasSubstr("defined twice"));
  EXPECT_THAT(error_of({"z <- e  z ~ dmnorm(e, e)", "e <- numeric(0)"}), HasSubstr("`z` has no elements"));
  for (const char* text : {"n <- 1  n ~ dnorm(0, 1)", "n ~ dnorm(0, 1)  n <- 1"})
    EXPECT_THAT(error_of({text, "n <- 2"}), HasSubstr("cannot also be data"));
}

TEST(Winbugs, TakesFractionsAsCounts) {
  const TextModel model = in(kWinbugs, "u ~ dexp(1)  for (i in 1:2) { y[i] ~ dpois(3 * u) }  r ~ dbin(u / 4, 3)",
                             "y <- c(1.5, 2); r <- 0.5");
  EXPECT_NEAR(log_joint_of(model),
              -1 + 3.5 * log(3) - 6 - std::lgamma(2.5) - log(2) + log(6 / std::tgamma(1.5) / std::tgamma(3.5)) +
                  0.5 * log(0.25) + 2.5 * log(0.75),
              1e-12);
  EXPECT_THAT(error_of({model.text, model.data}), HasSubstr("--dialect winbugs"));
}

TEST(Winbugs, IgnoresTheBoundsOfWhatIsObserved) {
  const std::string fixed = "for (i in 1:3) { y[i] ~ dexp(1) C(least[i], ) }  x <- cumulative(y[2], 1)";
  const std::string data = "y <- c(1, NA, 2); least <- c(5, 0.5, NA)";
  EXPECT_DOUBLE_EQ(log_joint_of({fixed, data}), -3.5);
  EXPECT_THAT(values_of({fixed, data}), are_near({1 - exp(-1)}));
  EXPECT_DOUBLE_EQ(log_joint_of(in(kWinbugs, "u ~ dexp(1)  for (i in 1:2) { t[i] ~ dexp(u) I(least[i], ) }",
                                   "t <- c(2, NA); least <- c(NA, 0.5)")),
                   -4);
}

TEST(Winbugs, CountsCensoringAsPriorOnlyWhereObservationsDependOnIt) {
  const auto observations = [](const std::string& data) {
    return api::names_of_observed(
        TextModel{"m ~ dnorm(0, 1)  y ~ dnorm(m, 1) C(1, )  w ~ dnorm(y, 1)", data}.read().graph);
  };
  EXPECT_THAT(observations(""), ElementsAre("y (censored)"));
  EXPECT_THAT(observations("w <- 1"), ElementsAre("w"));
}

TEST(Dialects, RefuseWhatIsMissingByName) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"a ~ dnorm(0, 1)  b <- cut(a)  y ~ dnorm(b, 1)", "`cut` is not supported where data depend"},
           {"a ~ dnorm(0, 1)  y ~ dnorm(0, 1) T(cut(a), )", "`cut` is not supported where data depend"},
           {"a ~ dnorm(0, 1)  y ~ dnorm(replicate.post(a), 1)", "data cannot depend on the result of `replicate.post`"},
           {"D(C[1], t) <- -C[1]", "differential equations"},
           {"s[1:2] <- ode.solution(a, b, c, d, e)", "`ode.solution` is not supported"},
           {"F(x) <- x  b <- integral(F(z), 0, 1, 0.1)", "takes an `F(x)` that is defined"},
           {"p[1:2] <- jump.lin.pred(X, k, 1)", "reversible jump"},
           {"z[1:3] ~ dCRP(1, size = 3)", "stick_breaking"},
           {"x <- eigen(A)$values", "`$`"},
       }) {
    EXPECT_THAT(error_of({text, "y <- 1"}), HasSubstr(words)) << text;
  }
}

TEST(Dialects, RefuseCallsThatWouldGrowExponentially) {
  EXPECT_THAT(error_of({"x <- " + repeat("haz.exp(", 60) + "1" + repeat(", 1)", 60)}), HasSubstr("nest too deeply"));
}

TEST(CombinedFiles, GiveTheirDataAndInitialValues) {
  const std::string model = "model {\n for (i in 1:n) { y[i] ~ dnorm(a, 1) } # }\n a ~ dnorm(0, 1)\n}\n";
  for (const std::string& file : std::vector<std::string>{
           model + "list(n = 2, y = c(1, 3))\nlist(a = 1)\nlist(a = 2)",
           model + "list(n = 2) # (\nlist(a = 1)  list(y = c(1, 3))\nlist(a = 2)",
           model +
               "# Supply chain survey\nlist(n = 2, y = c(1, 3))\nInits\n# mean of the data\nlist(a = 1)\nlist(a = 2)",
           "Smith's example\r\n\r\n" + model +
               "INITS\r\nlist(a = 1)\r\nlist(a = 2)\r\n\r\nData ➜\r\nlist(n = 2)\r\ny[]\r\n1\r\n3\r\nEND\r\n",
           model + "constants <- list(n = 2)\ndata <- list(y = c(1, 3))\ninits <- list(a = 1)\n# chain 2\nlist(a = 2)",
       }) {
    const api::Problem problem = TextModel{file}.read();
    EXPECT_THAT(problem.graph.data->at("y").values, ElementsAre(1, 3)) << file;
    EXPECT_EQ(problem.inits.size(), 2) << file;
    EXPECT_THAT(problem.warnings,
                ElementsAre(AllOf(HasSubstr("data from line"), HasSubstr("initial values from line"))));
  }
  const TextModel overridden{model + "list(a = 1)\nlist(a = 2)", "n <- 1; y <- 2", {}, {"a <- 3"}};
  EXPECT_EQ(overridden.read().inits.size(), 1);
  EXPECT_THAT(error_of({model + "\n  list(n = 2, y = c(1, oops))"}), HasSubstr("model.bug:6:24"));
  EXPECT_THAT(error_of({model + "b ~ dexp(1)\nlist(n = 2)"}), HasSubstr("model.bug:5:1: error: this is in neither"));
  EXPECT_THAT(error_of({model + "list(n = 2, y = c(1))\n 3))"}), HasSubstr("model.bug:6:2: error: this is in neither"));
  EXPECT_THAT(error_of({model + "list(n = 2, y = c(1, NA))\nlist(y = c(NA, 1))"}),
              HasSubstr("could be data or initial values"));
  EXPECT_THAT(error_of({model + "y[]\n1\n2\n"}), HasSubstr("no line that says END"));
  EXPECT_THAT(error_of({model + "list(n = 2"}), HasSubstr("never closed"));
}

TEST(Tricks, KeepALikelihoodThatUnderflows) {
  const std::string terms = "u ~ dexp(1)  for (i in 1:400) { L[i] <- dnorm(5, u, 1) }  one <- 1  ";
  const double log_likelihood = 400 * log(pdf(boost::math::normal(), 4));
  for (const char* trick : {"prod(L) / 1000", "pow(L[1], 400) * 0.001", "exp(sum(log(L))) / (1000 * u)"})
    EXPECT_NEAR(log_joint_of({terms + "one ~ dbern(" + trick + ")"}), log_likelihood - log(1000) - 1, 1e-8) << trick;
  const auto with = [](const std::string& p, double u) {
    return log_joint_of({"u ~ dnorm(0, 1)  one <- 1  one ~ dbern(" + p + ")"}, u);
  };
  EXPECT_FALSE(with("exp(u)", 1) > -kernels::kInfinity) << "it is still a probability";
  EXPECT_FALSE(with("exp(u) * u", -1) > -kernels::kInfinity);
  EXPECT_NEAR(with("exp(u) * u * u", -1), with("1", -1) - 1, 1e-12);
}

TEST(Tricks, PayForNoFunctionThatTheFactorLacks) {
  for (const char* trick :
       {"0  k[i] ~ dpois(pow(y[i] - u, 4) + 1e4)", "1  k[i] ~ dbern(exp(-pow(y[i] - u, 4)) / 1e4)"}) {
    const TextModel model{std::string("u ~ dnorm(0, 1)  for (i in 1:3) { k[i] <- ") + trick + " }", "y <- 1:3"};
    const std::string listing = to_string(api::listing_of(model.read(), {.sampler = Sampler::kSlice}));
    EXPECT_THAT(listing, testing::Not(testing::AnyOf(HasSubstr("= exp("), HasSubstr("= log(")))) << listing;
  }
}

}  // namespace
}  // namespace manychain::test::dialects
