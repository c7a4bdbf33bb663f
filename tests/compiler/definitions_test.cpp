// A model's own functions and distributions.
#include <fmt/format.h>

#include <cmath>

#include "tests/compiler/plain_values.hpp"

namespace manychain::test::definitions {
namespace {

using std::exp;
using std::log;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kShifted = R"(
distribution dshifted(x, rate, start = 0) on reals(start, ) where rate > 0 { return(log(rate) - rate * (x - start)) }
function pshifted(x, rate, start) { return(1 - exp(-rate * (x - start))) }
)";

TEST(Functions, RunInOrderOnDataAndOnUnknowns) {
  const std::string functions = R"(
    function hill(dose, top, half = 2) { ratio <- dose / half  return(top * ratio / (1 + ratio)) }
    function powers(A[,], n) {
      for (i in 1:dim(A)[1]) { for (k in 1:n) { table[i, k] <- pow(A[i, i], k) } }
      return(table)
    }
    function fibonacci(n) { if (n < 2) return(n)  return(fibonacci(n - 1) + fibonacci(n - 2)) }
    function total(v[]) {
      first <- 1
      for (j in 1:length(v)) { if (first) { s <- v[j]  first <- 0 } else if (j == 2) s <- s + v[j] else s <- s - v[j] }
      return(s)
    }
    function halved(y, times) { for (i in 1:times) { y <- (y + y) / 4 }  return(y) }
  )";
  for (const auto& [expression, expected] : std::vector<std::pair<std::string, std::vector<double>>>{
           {"hill(c(2, 6), 3 * u)", {1.5, 2.25}},
           {"hill(half = u, 1, 4)", {2}},
           {"powers(diag(c(2 * u, 3)), 3)", {2, 3, 4, 9, 8, 27}},
           {"u * (1:fibonacci(5))", {1, 2, 3, 4, 5}},
           {"total(c(10, u, 3))", {8}},
           {"log2(halved(u, 200))", {-200}},
       }) {
    for (const std::string u : {"u <- 1", "u ~ dexp(1)"})
      EXPECT_THAT(values_of({fmt::format("{}model {{ {}  x <- {} }}", functions, u, expression)}), are_near(expected))
          << expression;
  }
}

TEST(Distributions, GiveFunctionsThatKnowTheirSupport) {
  EXPECT_THAT(values_of({std::string(kShifted) + R"(model { u ~ dexp(1)
      x <- c(dshifted(c(0.5, 3), 2, u), logdensity.shifted(1, u), dshifted(1, u, log = TRUE), pshifted(c(0, 2), 2, u),
             dshifted(1, -u), pshifted(1, -u)) })"}),
              are_near({0, 2 * exp(-4), -1, -1, 0, 1 - exp(-2), kernels::kNaN, kernels::kNaN}));
}

TEST(Distributions, AreTruncatedByTheirDistributionFunction) {
  EXPECT_NEAR(log_joint_of({std::string(kShifted) + "model { u ~ dexp(1)  y ~ dshifted(2 * u) T(1, 3) }", "y <- 2"}),
              -1 + log(2 * exp(-4) / (exp(-2) - exp(-6))), 1e-12);
}

TEST(Definitions, TakeThePlaceOfTheLibrarys) {
  EXPECT_DOUBLE_EQ(
      log_joint_of({"distribution dgumbel(x, a) on reals { return(-abs(x - a)) }  model { y ~ dgumbel(4) }"}), -3);
}

TEST(Definitions, HaveErrorsThatPointIntoThemAndAtTheCall) {
  EXPECT_THAT(error_of({"function f(v) {\n return(v[3])\n}\nmodel { for (i in 1:2) {\n x[i] <- f(1:2) } }"}),
              AllOf(HasSubstr("model.bug:2:11: error: index 3 is outside `v`"),
                    HasSubstr("`f` is called at model.bug:5; here i is 1")));
  EXPECT_THAT(
      error_of({"u ~ dunif(0, 1)\ny[1:3] ~ dOcc_v(0.5, c(u, u), 3)", "y <- c(1, 0, 1)"}),
      AllOf(HasSubstr("model.bug:2:10"), HasSubstr("dOcc(probOcc, probDetect, len)"), Not(HasSubstr("<library>"))));
  const std::string shifted = kShifted;
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"function f(a) { return(a * n) }  model { x <- f(1) }", "pass it as an argument"},
           {"function f(a) { b <- a }  model { x <- f(1) }", "ends without a result"},
           {"function f(a) { if (a > 0) return(a)  return(0) }  model { u ~ dexp(1)  x <- f(u) }", "use `ifelse"},
           {"function f(a) { b ~ dexp(a)  return(b) }  model { x <- f(1) }", "only the function rfoo"},
           {"function f(a) { return(f(a)) }  model { x <- f(1) }", "nest more than 400 deep"},
           {"function f(a) { b[1:6000, 1:6000] <- a  return(a) }  model { x <- f(1) }", "steps"},
           {"function f(a) { return(a) }  model { x <- f(1, 2) }", "write f(a)"},
           {"function f(a) { return(a) }  model { x ~ f(1) }", "is a function, and not a distribution"},
           {"function f(a, a) { return(a) }  model { }", "two parameters named"},
           {"function f(a) { return(a) }  function f(b) { return(b) }  model { }", "`f` is defined twice"},
           {"function exp(a) { return(a) }  model { }", "`exp` is built in"},
           {"function hill(a) { return(a) }  model { x <- hil(1) }", "did you mean `hill`?"},
           {"distribution foo(x) on reals { return(x) }  model { }", "starts with `d`"},
           {"distribution dfoo(x) { return(x) }  model { }", "and the support"},
           {"distribution dfoo(x, a) on reals { return(x) }  function pfoo(x) { return(x) }  model { }",
            "`pfoo` does not fit"},
           {"distribution dfoo(x) on integers { return(-abs(x)) }  model { k ~ dfoo() }", "may be negative"},
           {"distribution dfoo(x, a) on reals { return(-abs(x - a)) }  model { u ~ dexp(1)  y ~ dfoo(u) T(0, ) }",
            "needs the function `pfoo`"},
           {"model { u ~ dexp(1)  k ~ dloglik(-u) }", "does not depend on it"},
           {shifted + "model { u ~ dexp(1)  y ~ dshifted(u, 2) }", "`y` is 1, which `dshifted` cannot give"},
           {shifted + "model { y ~ dshifted(-1) }", "where rate > 0"},
           {shifted + "model { y ~ dshifted(1:2) }", "`rate` of `dshifted` must be a scalar"},
           {shifted + "model { z[1:2] ~ dshifted(1) }", "which `dshifted` does not give"},
       }) {
    EXPECT_THAT(error_of({text, "y <- 1"}), HasSubstr(words)) << text;
  }
}

TEST(Definitions, ShareWhatEqualObservationsCompute) {
  const auto size = [](int animals) {
    return TextModel{
        "p ~ dunif(0, 1)  for (i in 1:n) { y[i, 1:4] <- c(1, 0, i %% 2, 0)  y[i, 1:4] ~ dCJS_ss(p, 0.5, 4) }",
        "n <- " + std::to_string(animals)}
        .read()
        .graph.size();
  };
  EXPECT_LE(size(200) - size(100), 3 * 100);
}

}  // namespace
}  // namespace manychain::test::definitions
