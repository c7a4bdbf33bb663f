// Simulated data against their exact distributions, designs that are refused, and studies with known figures.
#include "manychain/study.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "host/api/study/tally.hpp"
#include "host/engine/diagnostics/statistics.hpp"
#include "kernels/random/stream.hpp"
#include "manychain/errors.hpp"
#include "tests/backend/devices.hpp"
#include "tests/support/statistics.hpp"

namespace manychain::test::simulation {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr double kNA = std::numeric_limits<double>::quiet_NaN();
constexpr const char* kNormal = "for (i in 1:N) { y[i] ~ dnorm(mu, 1) }  mu ~ dnorm(0, 1)";

Simulator simulator(const std::string& text, Arrays design = {}, const Simulation& how = {},
                    std::vector<std::string> monitors = {}) {
  return Simulator::load({.text = text.find("model {") == std::string::npos ? "model { " + text + " }" : text,
                          .monitors = std::move(monitors),
                          .arrays = std::move(design)},
                         how);
}

Simulation at(const std::string& name, std::vector<double> values) {
  return {.at_arrays = {{name, {std::move(values)}}}};
}
Simulation of(const std::string& responses) { return {.responses = {responses}}; }

/// The mean of `figure(set)` over many sets. The false-alarm rate is for all such comparisons in this file.
template <class Figure>
void expect_mean(const Simulator& from, const Figure& figure, double exact) {
  constexpr std::size_t kSets = 4000;
  checks::Numbers values(kSets);
  for (std::size_t i = 0; i < kSets; ++i) values[i] = figure(from.draw(i + 1));
  EXPECT_NEAR(checks::mean(values), exact, largest_z(30) * checks::standard_error(values) / kSets);
}

auto element(const std::string& name, std::size_t offset = 0) {
  return [=](const SimulatedSet& set) { return set.data.at(name).values.at(offset); };
}

double above(double x) { return std::erfc(x / std::numbers::sqrt2) / 2; }

TEST(SimulateTest, DrawsTheJointDistributionAndKeepsGaps) {
  const Simulator normal = simulator(kNormal, {{"N", {{3}}}, {"y", {{5, kNA, 5}}}});
  EXPECT_THAT(normal.responses(), ElementsAre("y"));
  EXPECT_THAT(normal.names(), ElementsAre("mu"));
  EXPECT_TRUE(std::isnan(element("y", 1)(normal.draw(1))));
  expect_mean(
      normal, [](const SimulatedSet& set) { return std::pow(element("y")(set), 2); }, 2);
  expect_mean(
      normal, [](const SimulatedSet& set) { return element("y", 2)(set) * set.truth[0]; }, 1);
  EXPECT_EQ(normal.draw(7).truth, normal.draw(7).truth);
  EXPECT_NE(normal.draw(7).truth, normal.draw(7, 2).truth);
}

TEST(SimulateTest, TakesTrueValuesAndDrawsTheRestGivenThem) {
  const std::string model = "for (i in 1:2) { u[i] ~ dnorm(mu, 1)  y[i] ~ dnorm(u[i], 1) }  mu ~ dflat()";
  expect_mean(simulator(model, {}, at("mu", {3})), element("y", 1), 3);
  const Simulator below = simulator(model, {}, at("u", {4}));
  EXPECT_THAT(below.names(), ElementsAre("u[1]", "u[2]")) << "mu has no truth";
  expect_mean(below, element("y", 1), 4);
  // Given one success, p is beta(2, 1).
  const Simulator given =
      simulator("p ~ dunif(0, 1)  for (i in 1:2) { z[i] ~ dbern(p)  y[i] ~ dnorm(z[i], 9) }", {}, at("z[1]", {1}));
  expect_mean(given, element("y", 1), 2.0 / 3);
}

TEST(SimulateTest, DrawsMultivariateTruncatedAndDefinedNodes) {
  const Simulator pair =
      simulator("y[1:2] ~ dmnorm.vcov(m[], S[,])  m[1] ~ dnorm(0, 1)  m[2] <- 0", {{"S", {{1, 0.5, 0.5, 1}, {2, 2}}}});
  expect_mean(
      pair, [](const SimulatedSet& set) { return element("y")(set) * element("y", 1)(set); }, 0.5);
  expect_mean(simulator("y[1:3] ~ dmulti(p[], 12)  p[1:3] ~ ddirch(a[])", {{"a", {{1, 2, 3}}}}), element("y", 2), 6);
  expect_mean(simulator("y ~ dnorm(mu, 1) T(7, )  mu ~ dnorm(0, 1)", {}, at("mu", {1})), element("y"),
              1 + std::exp(-18) / std::sqrt(2 * std::numbers::pi) / above(6));
  expect_mean(simulator("y ~ dpois(r) T(9, 10)  r ~ dexp(1)", {}, at("r", {2})), element("y"), 9 + 0.2 / 1.2);
  expect_mean(simulator("y[1:3] ~ dOcc_s(psi, 0.5, 3)  psi ~ dunif(0, 1)"), element("y", 2), 0.25);
}

TEST(SimulateTest, DrawsSumsAndObeysConstraints) {
  const std::string sum = "a ~ dpois(r)  b ~ dpois(2 * r)  total ~ dsum(a, b)  r ~ dexp(1)";
  expect_mean(simulator(sum, {{"total", {{5}}}}, of("total")), element("total"), 3);
  const std::string ordered = "a ~ dunif(0, 1)  b ~ dunif(0, 1)  one ~ dinterval(b - a, 0)  y ~ dbern(b)";
  const Simulator constrained = simulator(ordered, {{"one", {{1}}}}, of("y"));
  expect_mean(constrained, element("y"), 2.0 / 3);
  EXPECT_EQ(element("one")(constrained.draw(1)), 1);
}

TEST(SimulateTest, CensoredTimesAreMissing) {
  const std::string times = "r ~ dexp(1)  for (i in 1:2) { t[i] ~ dexp(r)";
  const auto is_missing = [](const SimulatedSet& set) { return std::isnan(element("t", 1)(set)) ? 1.0 : 0.0; };
  const auto check = [&](const Arrays& design, Simulation how, double flag_if_missing) {
    how.at_arrays = {{"r", {{1}}}};
    const Simulator from = simulator(times + "  late[i] ~ dinterval(t[i], 1) }", design, how);
    expect_mean(from, is_missing, flag_if_missing == 1 ? std::exp(-1) : 1 - std::exp(-1));
    for (std::size_t i = 1; i < 30; ++i)
      EXPECT_EQ(is_missing(from.draw(i)) == 1, element("late", 1)(from.draw(i)) == flag_if_missing);
  };
  check({{"t", {{0.5, kNA}}}, {"late", {{0, 1}}}}, {}, 1);
  check({{"t", {{kNA, 3}}}, {"late", {{0, 1}}}}, {}, 0);
  check({}, of("t,late"), 1);
  expect_mean(simulator(times + " C(1, ) }", {{"t", {{kNA, 0.5}}}}, at("r", {1})), is_missing, std::exp(-1));
}

TEST(SimulateTest, RefusesWhatItWouldGetWrong) {
  const auto refused = [](const std::string& cause, const std::string& text, const Arrays& design,
                          const Simulation& how = {}) {
    const auto draw = [&] {
      const Simulator from = simulator(text, design, how);
      for (std::size_t i = 1; i <= 50; ++i) static_cast<void>(from.draw(i));
    };
    EXPECT_THAT(draw, testing::ThrowsMessage<InputError>(HasSubstr(cause))) << text;
  };
  const std::string mu = "mu ~ dnorm(0, 1)  ";
  refused("its prior is flat", "mu ~ dflat()  y ~ dnorm(mu, 1)", {});
  refused("a vague prior", "tau ~ dgamma(0.001, 0.001)  y ~ dnorm(0, tau)", {});
  refused("tricks", mu + "zero ~ dpois((x - mu)^2)", {{"zero", {{0}}}, {"x", {{1}}}});
  refused("tricks", mu + "one ~ dbern(dnorm(x, mu, 1))", {{"one", {{1}}}, {"x", {{1}}}});
  refused("`data` block reads `y`", "data { m <- y } model { mu ~ dnorm(m, 1)  y ~ dnorm(mu, 1) }", {{"y", {{1}}}});
  refused("makes the data `z` itself", mu + "z <- log(y)  z ~ dnorm(mu, 1)", {{"y", {{1}}}});
  refused("partly observed", "p ~ dunif(0, 1)  for (i in 1:3) { z[i] ~ dbern(p)  y[i] ~ dbin(z[i] / 2, 3) }",
          {{"z", {{1, kNA, 0}}}, {"y", {{2, 0, 0}}}});
  refused("`y` has no data, but may be the response", mu + "b ~ dnorm(0, 1)  x ~ dnorm(mu, 1)  y ~ dnorm(b * x, 1)",
          {{"x", {{2}}}});
  refused("one may be a prediction", mu + "y ~ dnorm(mu, 1)  y.rep ~ dnorm(mu, 1)", {});
  refused("`x` keeps its value, but depends on `mu`", mu + "x ~ dnorm(mu, 1)  y ~ dnorm(mu, 2)", {{"x", {{2}}}},
          of("y"));
  refused("is defined with `<-`", mu + "s <- exp(mu)  y ~ dnorm(0, s)", {}, at("s", {1}));
  refused("no variable `nu`", mu + "y ~ dnorm(mu, 1)", {}, at("nu", {1}));
  refused("the responses are unknown", "p[1:2] ~ ddirch(a)  y[1:2] ~ dmulti(p, sum(y))",
          {{"a", {{1, 1}}}, {"y", {{1, 2}}}});
  const std::string times = "r ~ dexp(1)  for (i in 1:2) { t[i] ~ dexp(r) ";
  refused("not clear what is seen", times + "late[i] ~ dinterval(t[i], 1) }", {});
  refused("is that value itself", times + "late[i] ~ dinterval(t[i], c[i]) }",
          {{"t", {{0.5, kNA}}}, {"late", {{0, 1}}}, {"c", {{0.5, 2}}}});
  refused("lies within its bounds", times + "C(c[i], ) }", {{"t", {{0.5, kNA}}}, {"c", {{0, 2}}}});
}

TEST(SimulateTest, AStudyWithNoFitIsOneError) {
  const Simulator flat = simulator("mu ~ dflat()  y ~ dnorm(mu, 1)", {}, at("mu", {1}));
  const RunOptions options{.backend = Backend::kCpu, .method = Method::kSmc};
  EXPECT_THAT([&] { return flat.study(2, options); }, testing::ThrowsMessage<InputError>(HasSubstr("improper prior")));
}

using StudyTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Devices, StudyTest, testing::Values("portable", "cuda"), device_suffix);

// With three observations the posterior mean is 3/4 of theirs, and the sd is 1/2.
TEST_P(StudyTest, HasTheExactFiguresOfAConjugateModel) {
  RunOptions own = options();
  own.ess = 400;
  const double z = largest_z(10);
  const Arrays design{{"N", {{3}}}};
  const Study prior = simulator(kNormal, design, {}, {"mu,deviance"}).study(300, own);
  const Study::Row& mu = prior["mu"];
  EXPECT_EQ(mu.fits, 300);
  EXPECT_NEAR(mu.bias, 0, z * mu.bias_mcse);
  EXPECT_NEAR(mu.bias_mcse, 0.5 / std::sqrt(300), 0.006);
  EXPECT_NEAR(mu.rmse, 0.5, z * mu.rmse_mcse);
  EXPECT_NEAR(mu.sd, 0.5, 0.01);
  EXPECT_NEAR(mu.coverage50, 0.5, z * mu.coverage50_mcse);
  EXPECT_NEAR(mu.coverage95, 0.95, z * std::sqrt(0.95 * 0.05 / 300));
  for (const Study::Row& row : prior.parameters) EXPECT_GT(row.ranks_p, kFalseAlarm) << row.name;

  const Study given = simulator(kNormal, design, at("mu", {3})).study(150, own);
  EXPECT_NEAR(given["mu"].bias, -0.75, z * given["mu"].bias_mcse);
  const double sd = std::sqrt(3) / 4;
  EXPECT_NEAR(given["mu"].coverage95, above((0.75 - 0.98) / sd) - above((0.75 + 0.98) / sd),
              z * given["mu"].coverage95_mcse);
  EXPECT_TRUE(std::isnan(given["mu"].ranks_p));
}

TEST(StudyCountsTest, DependsOnNoThreadsAndCountsFailures) {
  const Simulator from = simulator("p ~ dunif(0, 1)  z ~ dbern(p)  y ~ dnorm(z, 1)");
  const auto study = [&](RunOptions options) {
    options.backend = Backend::kCpu;
    options.execution = Execution::kInterpret;
    Study result = from.study(24, options);
    result.seconds = 0;
    return result;
  };
  EXPECT_EQ(to_json(study({.ess = 400, .threads = 1})), to_json(study({.ess = 400, .threads = 3})));
  const Study rushed = study({.draws = 2, .warmup = 0, .chains = 4});
  EXPECT_GT(rushed.not_converged, 0);
  EXPECT_EQ(rushed["p"].fits, 24);
  EXPECT_THAT(rushed.warnings, testing::Contains(HasSubstr("did not converge")));
}

TEST(RankTest, BreaksTiesAndSeesANarrowPosterior) {
  const auto p_of = [](double spread, bool is_whole) {
    study::Tally tally;
    for (kernels::Word set = 0; set < 2000; ++set) {
      kernels::Stream<double> stream{set, 1, 0, 0};
      const auto draw = [&](double width) {
        ++stream.site;
        const double x = width * (stream.uniform() - 0.5);
        return is_whole ? std::round(2 * x) : x;
      };
      Parameter fit{.name = "x", .ess = 1000, .draws = std::vector(4, std::vector<double>(5))};
      for (std::vector<double>& chain : fit.draws) std::ranges::generate(chain, [&] { return draw(spread); });
      const double truth = draw(1);
      ++stream.site;
      tally.add(fit, truth, true, stream.uniform());
    }
    return tally.row("x", true).ranks_p;
  };
  EXPECT_GT(p_of(1, false), kFalseAlarm);
  EXPECT_GT(p_of(1, true), kFalseAlarm);
  EXPECT_LT(p_of(0.8, false), kFalseAlarm);
}

}  // namespace
}  // namespace manychain::test::simulation
