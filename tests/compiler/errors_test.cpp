#include <gmock/gmock.h>

#include "tests/compiler/plain_values.hpp"

namespace manychain::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

struct Fault {
  std::string text;     // with @ before the place that the message should give
  std::string message;  // the error quotes the line, so words from `text` alone would always match
  std::string data = "v <- c(1, 2, NA); M <- structure(1:6, .Dim = c(2, 3))";
  std::string advice = {};
};

void expect_refusals(const std::vector<Fault>& faults) {
  for (const auto& [text, message, data, advice] : faults) {
    TextModel model{TextModel{text}.file(), data};
    const std::size_t place = model.text.find('@');
    model.text.erase(place, 1);
    EXPECT_THAT(refusal_of(model), AllOf(StartsWith("model.bug:1:" + std::to_string(place + 1) + ": error: "),
                                         HasSubstr(message), HasSubstr(advice)))
        << text.substr(0, 200);
  }
}

TEST(ErrorsTest, Names) {
  expect_refusals({
      {"alpha ~ dnorm(0, 1)  x ~ dnorm(@alpah, 1)", "`alpah` is neither defined", "", "did you mean `alpha`?"},
      {"x ~ @dnrom(0, 1)", "no distribution `dnrom` for `x`", "", "did you mean `dnorm`?"},
      {"x <- @sqirt(2)", "no function `sqirt`", "", "did you mean `sqrt`?"},
      {"for (i in 1:@size) { x[i] <- 1 }", "`size` is not in the data", "Size <- 2", "did you mean `Size`?"},
      {"x <- @s", "`s` is not an array of numbers", "s <- list(1, 'text')", "data.R:1"},
      {"x ~ dnorm(@v[3], 1)", "`v[3]` has no value"},
      {"x[2] <- 1  w <- @x[1]", "`x[1]` has no value", "", "extend the relation on line 1"},
      {"for (i in 1:@v[3]) { x[i] <- 1 }", "`v[3]` has no value"},
      {"var x, @x; model { x <- 1 }", "`x` is declared twice"},
      {"for (i in 1:2) { @i <- 1 }", "`i` is a loop's counter"},
      {"for (i in 1:2) { for (i in @1:2) { x[i] <- 1 } }", "`i` is already the counter"},
      {"for (i in 1:2) { x[i] <- @i[1] }", "the counter `i` takes no index"},
  });
}

TEST(ErrorsTest, Definitions) {
  expect_refusals({
      {"x[1:2] <- v[1:2]  @x[2] <- 1", "`x[2]` is defined twice", "v <- 1:2", "also defined on line 1"},
      {"for (i in 1:2) { @x ~ dexp(1) }", "`x` is defined twice", "", "here i is 2"},
      {"@v[2] <- 1", "`v[2]` is defined with `<-`, so it cannot also be data"},
      {"@x <- x + 1", "`x` depends on itself"},
      {"@a ~ dnorm(b[2], 1)  b[2] <- d  d ~ dnorm(a, 1)", "`a` depends on itself, through `b[2]`, `d`"},
      {"for (t in 1:999) { @x[t] <- x[t + 1] }  x[1000] <- x[1]", "`x[1]` depends on itself, through `x[2]`"},
      {"@x ~ dmnorm(1:2, Q * x[2])", "`x[1]` depends on itself", "Q <- structure(c(1, 0, 0, 1), .Dim = c(2, 2))"},
      {"k ~ dcat(1:3)  x[1] <- 1  x[2] <- 2  @x[3] ~ dnorm(x[k], 1)", "`x[3]` depends on itself"},
      {"n <- @n + 1  for (i in 1:n) { x[i] <- 1 }", "`n` depends on itself"},
      {"data { @w ~ dnorm(0, 1) T(50, ) } model { x <- w }", "`w` cannot be drawn from dnorm"},
      {"for (i in 1:2) { x[i] <- @sqrt(1 - v[i]) }", "`x[2]` is not a number"},
  });
}

TEST(ErrorsTest, IndicesAndShapes) {
  expect_refusals({
      {"for (i in 1:3) { x[i] <- v[@i + 2] }", "index 4 is outside `v`, which has 3 elements", "v <- 1:3", "i is 2"},
      {"x <- M[1, @0]", "index 0 is outside `M`, which has 3 elements in dimension 2"},
      {"x[@0] <- 1", "index 0 is outside `x`"},
      {"x <- v[@1.5]", "index 1.5 of `v` is not a whole number"},
      {"x <- @M[1]", "`M` is a 2 by 3 array, so it takes 2 indices, not 1"},
      {"z ~ dcat(M[1, ])  x <- M[@z, 1]", "index 3 is outside `M`"},
      {"z ~ dcat(M[1, ])  x <- @v[z]", "`v[3]` has no value"},
      {"z ~ dpois(1)  x <- v[@c(z, 1)]", "depends on an unknown must be a scalar"},
      {"z ~ dpois(1)  x <- v[1:@z]", "must be fixed, but `z` depends on an unknown"},
      {"z ~ dpois(1)  x[@z] <- 1", "`z` is not in the data"},
      {"for (i in 1:@2.5) { x[i] <- 1 }", "must be a whole number, but `2.5` is 2.5"},
      {"x <- 1:@M[1, ]", "the end of a range must be a scalar"},
      {"@x[] <- v", "the size of `x` is not known"},
      {"@x[2:1] <- 1", "this range of `x` is empty"},
      {"@x[1:2] <- M[1, ]", "`x[1:2]` is a vector of 2, but its value is a vector of 3"},
      {"@x[1:2] ~ dnorm(0, 1)", "`x[1:2]` has 2 elements, but `dnorm` gives one"},
      {"var @v[2]; model { x <- 1 }", "`v` is declared as a vector of 2, but its data are a vector of 3"},
      {"var x[@-1]; model { x[1] <- 1 }", "a size of `x` must be one number from 0 up"},
  });
}

TEST(ErrorsTest, Calls) {
  expect_refusals({
      {"x <- @exp(1, 2)", "`exp` takes 1 argument, not 2"},
      {"x ~ @dnorm(0)", "`dnorm` takes 2 arguments, not 1", "", "dnorm(mean, precision)"},
      {"x ~ dnorm(@M[1, ], 1)", "must be a scalar, but `M[1, ]` is a vector of 3"},
      {"x <- @M[1, ] + M[, 1]", "the arguments of `+` do not fit"},
      {"x <- inprod(M[1, ], @M[, 1])", "the arguments of `inprod` have 3 and 2 elements"},
      {"x <- sum(@v[2:1])", "`v[2:1]` has no elements"},
      {"x <- rep(1, @-1)", "none may be negative"},
      {"x <- @M %*% M", "cannot multiply a 2 by 3 array by a 2 by 3 array"},
      {"x <- @t(A)", "`t` takes a matrix", "A <- structure(1:8, .Dim = c(2, 2, 2))"},
  });
}

TEST(ErrorsTest, LawsAndStarts) {
  expect_refusals({
      {"m ~ dexp(1)  x ~ @dnorm(m, -1)",
       "`x` has parameters that are not allowed: dnorm(mean = unknown, precision = -1)"},
      {"x ~ @dnorm(0, 1) T(2, 1)", "not allowed: dnorm(mean = 0, precision = 1) T(2, 1)"},
      {"x ~ @dcat(c(0, 0))", "dcat(weights = (0, 0))"},
      {"m ~ dexp(1)  for (i in 1:2) { @y[i] ~ dpois(m) }", "`y[2]` is 1.5, which dpois", "y <- c(1, 1.5)", "data.R:1"},
      {"m ~ dbeta(1, 1)  @y ~ dbin(m, 3)", "`y` is 4", "y <- 4"},
      {"m ~ dexp(1)  @y ~ dnorm(m, 1) T(0, )", "`y` is -1", "y <- -1"},
      {"m ~ dexp(1)  @k ~ dinterval(m, 1) T(1, )",
       "`k` has no data, so `dinterval` computes it and cannot be truncated"},
      {"m ~ dexp(1)  @k ~ dinterval(m, 1) T(1, )", "truncating `dinterval` is supported only with fixed", "k <- 1"},
      {"x ~ @dpois(1) T(1.2, 1.8)", "not allowed: dpois(mean = 1) T(1.2, 1.8)"},
      {"m ~ dexp(1)  @x ~ dnorm(m, 1) I(0, )", "`I(,)` on `x` is ambiguous"},
      {"m ~ dunif(0, 1)  @y ~ dunif(0, m)", "no start was found at which `y` is possible", "y <- 2", "y = 2"},
      // These data are possible at one value of the unknown, which has no mass.
      {"k ~ dgamma(2, 1)  @y ~ dweib(k, 1)", "no start was found at which `y` is possible", "y <- 0",
       "shape = 1.0000000"},
      {"b ~ dunif(-1, 1)  @y ~ dpois(exp(b * log(w)))", "no start was found at which `y` is possible",
       "y <- 4; w <- 0"},
  });
}

TEST(ErrorsTest, Limits) {
  expect_refusals({
      {"for (i in 1:@1e10) { x[i] <- 1 }", "past the limit of 1e9"},
      {"x <- @1:1e8", "exceeds the limit of 50000000 elements"},
      {"x <- @rep(M, 1e8)", "exceeds the limit of 50000000 elements"},
      {"for (i in 1:1e4) { for (j in @1:1e4) { x[i, j] <- 1 } }", "more relations than the limit"},
      {"@x[1e5, 1e5] <- 1", "`x` would be a 100000 by 100000 array, past the limit"},
      {"u ~ dexp(1)  @x <- " + repeat("(" + repeat("u + ", 50) + "u) * ", 50) + "u", "more than 4096 operations"},
  });
}

TEST(ErrorsTest, MonitorsAndInitialValues) {
  const auto with = [](const std::string& monitor, const std::string& inits) {
    return refusal_of({"theta ~ dexp(1)  same <- theta  y ~ dpois(theta)  b[1] ~ dexp(1)  b[3] ~ dexp(1)",
                       "y <- 1",
                       {monitor},
                       {inits}});
  };
  EXPECT_EQ(with("theta", "b <- c(1, NA, 1)"), kAccepted);
  EXPECT_THAT(with("y,thetta", ""), AllOf(StartsWith("--monitor:1:3: error: "), HasSubstr("did you mean `theta`?")));
  EXPECT_THAT(with("b[4]", ""), StartsWith("--monitor:1:3: error: index 4 is outside `b`"));
  EXPECT_THAT(with("b[2]", ""), StartsWith("--monitor:1:1: error: `b[2]` has no value to monitor"));
  for (const auto& [inits, message] :
       {std::pair{"y <- 1", "`y` is data"},
        {"same <- 1", "`same` is defined with `<-`"},
        {"b <- c(1, 1, 1)", "`b[2]` is not defined"},
        {"b <- 1", "`b` is a vector of 3 in the model, but its initial value is a scalar"},
        {"theta <- 'text'", "`theta` is not an array of numbers"}}) {
    EXPECT_THAT(with("theta", inits), StartsWith(std::string("inits.R:1:1: error: ") + message));
  }
  EXPECT_THAT(refusal_of({"y ~ dpois(1)", "y <- 1"}), HasSubstr("model.bug has no unknowns"));
  EXPECT_THAT(refusal_of({"y ~ dinterval(3, 1:2) T(2, )", "y <- 2", {"deviance"}}),
              StartsWith("model.bug:1:9: error: the deviance of a truncated `dinterval`"));
}

// Whatever a slip of the hand makes of a model, the result is a plan or a message, never a crash.
TEST(ErrorsTest, DamagedModelsAreCompiledOrRefused) {
  const std::string text = R"(var w[2]; data { n <- length(v) - 1 } model {
    for (i in 1:n) { z[i] ~ dcat(M[i, ])  y[i] ~ dnorm(m[z[i]] + w[i], s) T(-9, )  k[i] ~ dinterval(y[i], v[1:2]) }
    m[1] ~ dt(0, 1, 4)  for (j in 2:3) { m[j] <- m[j - 1] * p + sum(v[1:(j - 1)]) }
    w <- M %*% sort(m)  s ~ dgamma(2, 1)  logit(p) <- e  e ~ dunif(-1, max(rep(s, 2), 1)) })";
  const std::string data = "v <- c(1, 2, NA); M <- structure(1:6, .Dim = c(2, 3)); k <- c(0, 1)";
  ASSERT_EQ(refusal_of({text, data}), kAccepted);
  const std::vector<std::string> pieces{"0", "1", "3", "i", "j", "m", "w", "v", "M", "s", "z", "y", "1:0", "1:2", ""};
  std::mt19937 engine(1);
  int accepted = 0;
  for (int round = 0; round < 400; ++round) {
    std::string changed = text;
    for (int edit = 0; edit <= round % 2; ++edit) {
      const std::size_t place = changed.find_first_of("[(,", engine() % changed.size());
      if (place != std::string::npos) changed.replace(place + 1, 1, pieces[engine() % pieces.size()]);
    }
    const std::string message = refusal_of({changed, data});
    accepted += message == kAccepted ? 1 : 0;
    EXPECT_THAT(message, testing::AnyOf(std::string(kAccepted), StartsWith("model.bug:"))) << changed;
  }
  EXPECT_GT(accepted, 10);
}

}  // namespace
}  // namespace manychain::test
