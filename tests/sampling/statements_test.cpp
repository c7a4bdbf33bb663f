// Models that spell out many scalar statements of one shape, which then share a form.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <boost/math/special_functions/digamma.hpp>

#include "tests/backend/devices.hpp"
#include "tests/support/statistics.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::statements {
namespace {

using testing::HasSubstr;

/// A line for each k from 1, which `{0}` stands for.
std::string lines(int count, const std::string& pattern) {
  std::string text;
  for (int k = 1; k <= count; ++k) text += fmt::format(fmt::runtime(pattern), k) + "\n";
  return text;
}

Summary fit(const TextModel& model, const RunOptions& options = {}) {
  return model.run(options, open_named(device_names().front()).device);
}

TEST(Statements, OfOneShapeMakeCodeThatDoesNotGrow) {
  const auto source_of = [](int count) {
    const TextModel model{"s ~ dgamma(2, 1)\n" + lines(count, "m{0} ~ dnorm(0, s)  y[{0}] ~ dpois(exp(m{0}))"),
                          fmt::format("y <- 1:{}", count),
                          {"s"}};
    return api::compile(model.read(), {}).code.program.source;
  };
  EXPECT_EQ(source_of(250), source_of(25));
}

TEST(Statements, ThatEachReadTheOneBeforeMakeCodeThatDoesNotGrow) {
  const auto source_of = [](int count) {
    const TextModel model{
        "a ~ dunif(0, 1)  m[1] <- 1\n" + lines(count, "m[{0} + 1] <- a * m[{0}] + 1  y[{0}] ~ dnorm(m[{0} + 1], 1)"),
        fmt::format("y <- 1:{}", count)};
    return api::compile(model.read(), {}).code.program.source;
  };
  EXPECT_EQ(source_of(250).size(), source_of(50).size());
}

// Every other mean has a second child, so the shared form has two groups.
TEST(Statements, OfOneShapeEachHaveTheirOwnPosterior) {
  constexpr int kCount = 30;
  std::string text = lines(kCount, "m{0} ~ dnorm(0, 1)  y[{0}] ~ dnorm(m{0}, 1)  d{0} <- 2 * m{0}");
  TextModel model{"", fmt::format("y <- 1:{0}; w <- 1:{0}", kCount)};
  for (int k = 1; k <= kCount; ++k) {
    if (k % 2 == 0) text += fmt::format("w[{0}] ~ dnorm(-m{0}, 2)\n", k);
    model.monitors.push_back(fmt::format("d{}", k));
  }
  model.text = text;
  EXPECT_THAT(model.explain(), HasSubstr("m9 ~ dnorm(0, 1)  (line 9), and others of its shape"));
  for (const Sampler sampler : {Sampler::kAuto, Sampler::kHamiltonian}) {
    const Summary summary = fit(model, {.sampler = sampler});
    EXPECT_TRUE(summary.converged);
    for (int k = 1; k <= kCount; ++k) {
      const Parameter& twice = summary.parameters[k - 1];
      EXPECT_NEAR(twice.mean, k % 2 == 0 ? -k / 2.0 : k, largest_z(2 * kCount) * twice.mcse) << twice.name;
    }
  }
}

// The gamma draws underflow, so only their own logarithms give the answer. The uniforms have none.
TEST(Statements, KeepTheLogarithmsOfTheirOwnOperands) {
  const Summary summary =
      fit({lines(12, "u{0} ~ dunif(1, 2)  a{0} <- log(u{0})") + lines(12, "g{0} ~ dgamma(0.001, 1)  b{0} <- log(g{0})"),
           "",
           {"b12", "a12"}});
  EXPECT_NEAR(summary["b12"].mean, boost::math::digamma(0.001), largest_z(2) * summary["b12"].mcse);
  EXPECT_NEAR(summary["a12"].mean, 2 * std::log(2) - 1, largest_z(2) * summary["a12"].mcse);
}

TEST(Statements, AreNamedOneByOneWhenTheirDrawsFail) {
  TextModel model{lines(12, "r{0} ~ dnorm(c[{0}], 1)  x{0} ~ dexp(r{0})"),
                  "c <- c(50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 0, 50)"};
  for (int k = 1; k <= 12; ++k) model.monitors.push_back(fmt::format("x{}", k));
  const Summary summary = fit(model, {.draws = 50, .warmup = 50});
  ASSERT_THAT(summary.relations, testing::SizeIs(1));
  EXPECT_EQ(summary.relations[0].name, "x11");
  EXPECT_EQ(summary.relations[0].place, "model.bug:11");
}

}  // namespace
}  // namespace manychain::test::statements
