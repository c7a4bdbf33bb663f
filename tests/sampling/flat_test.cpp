// Sampling under flat priors, and under the level measures of users' densities.
#include <numbers>

#include "tests/sampling/closed_forms.hpp"
#include "tests/sampling/expectations.hpp"

namespace manychain::test::flat {
namespace {

using language::solved;
using testing::HasSubstr;

std::shared_ptr<backend::Device> first_device() { return open_named(device_names().front()).device; }

// The mean of y[j] has the variance 1 + 1 / 4 about the intercept, which is integrated out with the effects. That
// leaves s to HMC.
TEST(FlatPriors, JoinAGaussianField) {
  const Case field = solved(
      "a ~ dflat()  for (j in 1:12) { u[j] ~ dnorm(0, 1)  y[j] ~ dnorm(a + u[j], 4) }"
      "s ~ dflat()  w ~ dlogis(s, 1)",
      "y <- c(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12); w <- 4",
      {{"a", 6.5, 1.25 / 12}, {"s", 4, std::pow(std::numbers::pi, 2) / 3}});
  EXPECT_THAT(field.alone().explain(), HasSubstr("a: integrated out"));
  expect_exact_posterior({"field", {field}, Sampler::kHamiltonian}, first_device());
}

TEST(FlatPriors, StartAtTheScaleOfTheData) {
  const TextModel model{"a ~ dflat()  for (i in 1:3) { y[i] ~ dlogis(a, 0.001) }",
                        "y <- c(3e9, 3.000001e9, 3.000002e9)"};
  const api::Problem problem = model.read();
  const api::Compiled compiled = api::compile(problem, {});
  std::vector<double> starts;
  for (const std::vector<double>& rows : api::make_job(problem, compiled).starts(16, 1))
    starts.push_back(rows[compiled.layout.row_of[vertex_named(problem.graph, "a")]]);
  EXPECT_THAT(starts, testing::Each(testing::DoubleNear(3e9, 1e5)));
  EXPECT_GT(std::ranges::max(starts) - std::ranges::min(starts), 4000) << "the posterior's sd is about 1,000";
}

// The density hides from the search for improper tails, and overflow closes the one that it has.
TEST(FlatPriors, DoNotConvergeAgainstAnOverflow) {
  const TextModel model{
      "a ~ dflat() T(0, )  b ~ dflat() T(0, )  e <- exp(a) / exp(3 * b)  y ~ dbern(exp(-log(e)^2 / 1e4))",
      "y <- 1",
      {"a"}};
  RunOptions options;
  options.warmup = 500;
  options.draws = 100;
  const Summary summary = model.run(options, first_device());
  EXPECT_THAT(summary.problems, testing::Contains(HasSubstr("may be improper")));
}

// Each stand-in gives its place to the level, whose bounds have no divisor. So P(k, n) ∝ 2^-k 2^-n for k ≥ n, and x - a
// is exponential whatever a is.
TEST(Levels, LeaveTheDensityToAFactor) {
  const TextModel model{R"(
      n ~ dbern(0.5)  k ~ dpois(1) T(n, )  one[1] ~ dbern(0.5^(k + n))
      m ~ dpois(1) T(2, 200)  one[2] ~ dbern(0.5^m)
      a ~ dnorm(0, 1)  x ~ dlogis(0, 1) T(a, )  one[3] ~ dbern(exp(a - x)))",
                        "one <- c(1, 1, 1)",
                        {"n", "k", "m", "a", "x"}};
  api::Problem problem = model.read();
  for (graph::Form& form : problem.graph.forms) {
    if (!form.is_truncated()) continue;
    form.distribution = form.distribution->is_discrete() ? &catalog::level_counts() : &catalog::level_reals();
    form.roots.clear();
  }
  for (const Sampler sampler : {Sampler::kAuto, Sampler::kSlice, Sampler::kHamiltonian}) {
    RunOptions options;
    options.sampler = sampler;
    const api::Compiled compiled = api::compile(problem, options);
    const Summary summary = run::drive(api::make_job(problem, compiled), options, first_device());
    const std::array exact{0.2, 1.2, 3.0, 0.0, 1.0};
    for (std::size_t i = 0; i < exact.size(); ++i) {
      const Parameter& found = summary.parameters[i];
      EXPECT_GT(found.ess, 1000) << found.name;
      EXPECT_NEAR(found.mean, exact.at(i), largest_z(3 * exact.size()) * found.mcse) << found.name;
    }
  }
}

}  // namespace
}  // namespace manychain::test::flat
