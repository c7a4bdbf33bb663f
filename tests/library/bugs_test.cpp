// BUGS models through the C++ API: input from memory, and the methods that propose from the prior.
#include <numbers>

#include "host/engine/backend/nvrtc.hpp"
#include "manychain/model.hpp"
#include "tests/backend/devices.hpp"
#include "tests/backend/ptxas.hpp"
#include "tests/library/checks.hpp"

namespace manychain::test {
namespace {

Model coin(double heads, double tosses) {
  return Model::load(
      {.text = "model { p ~ dbeta(2, 3); y ~ dbin(p, n) }", .arrays = {{"y", {{heads}}}, {"n", {{tosses}}}}});
}

/// Two unrelated parts: a normal mean, and a rate whose prior is truncated.
Model measurements(double y) {
  return Model::load({.text = "model { m ~ dnorm(0, 1); y ~ dnorm(m, 4); r ~ dexp(1) T(2, ); k ~ dpois(r) }",
                      .monitors = {"m,r"},
                      .arrays = {{"y", {{y}}}, {"k", {{0}}}}});
}

/// The fastest CPU target and the GPU, since each further device would cost a compile.
class PriorTest : public DeviceTest {
 protected:
  [[nodiscard]] RunOptions options_for(Method method) const {
    RunOptions result = kManyChains;
    result.backend = options().backend;
    result.method = method;
    return result;
  }
};
INSTANTIATE_TEST_SUITE_P(Devices, PriorTest, testing::Values(device_names().front(), "cuda"), device_suffix);

TEST_P(PriorTest, FindsTheBetaBinomialPosteriorAndEvidence) {
  for (const Method method : {Method::kImportance, Method::kRejection}) {
    const Summary summary = coin(7, 10).run(options_for(method));
    expect_means(summary, {9.0 / 15});
    expect_log_evidence(summary, std::log(120 * std::beta(9, 6) / std::beta(2, 3)));
  }
}

TEST_P(PriorTest, WeighsContinuousDataAndTruncatedPriors) {
  const Summary summary = measurements(1).run(options_for(Method::kImportance));
  expect_means(summary, {0.8, 2.5});
  // y is normal with variance 1.25, and k is 0 with probability exp(-2) / 2.
  expect_log_evidence(summary, -0.5 * std::log(2 * std::numbers::pi * 1.25) - 0.4 - 2 - std::log(2));
}

TEST_P(PriorTest, ReportsDataThatThePriorNeverReaches) {
  RunOptions options = options_for(Method::kImportance);
  options.draws = 200;
  expect_problem(measurements(12).run(options), "The weights have collapsed");
  options.method = Method::kRejection;
  expect_problem(coin(1000, 1000).run(options), "proposals were accepted");
}

TEST_P(PriorTest, SamplesAModelWithoutDataForward) {
  const Model model = Model::load({.text = "model { a ~ dgamma(3, 2); b ~ dpois(a); c ~ dnorm(0, 1) T(30, );"
                                           "d ~ dnorm(0, 1) T(, -30); e ~ dexp(1) T(a + 800, ) }",
                                   .monitors = {"a,b,c,d,e"}});
  const double far_mean = std::exp(-450) / std::sqrt(2 * std::numbers::pi) / normal_cdf(-30);
  expect_means(model.run(options_for(Method::kMcmc)), {1.5, 1.5, far_mean, -far_mean, 802.5});
}

TEST(PriorProposals, RejectionRefusesContinuousData) {
  expect_error([] { return measurements(1).run({.method = Method::kRejection}); }, "`y` is continuous");
}

TEST(PriorProposals, StayInRegisters) {
  if (const auto why_not = backend::why_no_nvrtc()) GTEST_SKIP() << *why_not;
  for (const std::string& source : {measurements(1).generated_source({.method = Method::kImportance}),
                                    coin(7, 10).generated_source({.method = Method::kRejection})}) {
    const backend::GpuCode code = backend::compile_for_gpu(source, 90, /*with_report=*/true);
    EXPECT_THAT(code.log, testing::Not(HasSubstr("warning")));
    EXPECT_EQ(parse_ptxas(code.log).spill_bytes, 0) << code.log;
  }
}

TEST(ModelInMemory, ReadsArraysByColumnWithMissingValues) {
  const Model model = Model::load({.text = "model { for (i in 1:2) { for (j in 1:3) { y[i, j] ~ dnorm(m[i], 1) }"
                                           "m[i] ~ dnorm(0, 1) } }",
                                   .monitors = {"m,y[2,3]"},
                                   .arrays = {{"y", {{1, 10, 2, 20, 5, std::nan("")}, {2, 3}}}, {"spare", {{1}}}}});
  expect_means(model.run(kManyChains), {2, 10, 10});
  EXPECT_THAT(model.warnings(), testing::ElementsAre(HasSubstr("`spare`")));
}

TEST(ModelInMemory, StartsFromInitialValues) {
  ModelFiles files{.text = "model { m ~ dnorm(0, 1.0E-6); y ~ dnorm(abs(m), 1) }", .arrays = {{"y", {{500}}}}};
  for (const double start : {-500, 500}) {
    files.init_arrays = {{{"m", {{start}}}}};
    EXPECT_NEAR(Model::load(files).run({.draws = 1, .warmup = 0})["m"].quantiles[2], start, 10);
  }
}

TEST(ModelInMemory, NamesItsFaults) {
  const auto refuses = [](const ModelFiles& files, const std::string& part) {
    expect_error([&] { return Model::load(files); }, part);
  };
  const std::string text = "model { m ~ dnorm(0, 1); y ~ dnorm(m, 1) }";
  refuses({.text = "model { m ~ }"}, "<model>:1:13:");
  refuses({.model = "mine.bug", .text = "model { m ~ }"}, "mine.bug:1:13:");
  refuses({.text = text, .arrays = {{"y", {{1, 2, 3}, {2, 2}}}}}, "`y` has 3 values");
  refuses({.text = text, .arrays = {{"y", {{1}, {-1, -1}}}}}, "`y` has 1 value");
  refuses({.text = text, .arrays = {{"y", {{1, 2}}}}}, "`y`");
  refuses({.text = text, .arrays = {{"y", {}}}}, "`y`");
  refuses({.text = text, .arrays = {{"y", {{1}}}}, .init_arrays = {{{"m", {{1, 2}}}}}}, "`m`");
}

}  // namespace
}  // namespace manychain::test
