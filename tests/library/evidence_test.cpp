// Tempering and the evidence through the public API.
#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "manychain/manychain.hpp"
#include "tests/library/checks.hpp"

namespace manychain::test::evidence {
namespace {

using testing::Contains;
using testing::IsEmpty;

/// A datum of 3 is x[0] or its negative with a little noise, and 2 events have the rate x[1].
struct TwoSigns {
  static constexpr int kDimension = 2;

  template <class Real>
  Real log_prior(const Vector<Real, 2>& x) const {
    return dnorm(0.2, 1).log_density(x[0]) + dexp(1).log_density(x[1]);
  }
  template <class Real>
  Real log_likelihood(const Vector<Real, 2>& x) const {
    return dnorm(abs(x[0]), 99).log_density(Real(3)) + dpois(x[1]).log_density(Real(2));
  }
  template <class Real>
  Vector<Real, 2> draw_prior(Random<Real>& random) const {
    return {0.2 + random.normal(), -log(random.uniform())};
  }
  [[nodiscard]] static Bounds bounds(int i) { return i == 1 ? Bounds{.lower = 0} : Bounds{}; }
};

TEST(TemperedTargets, HaveTheirModesWeighedAndTheirEvidence) {
  const auto density = [](double y) { return std::exp(-0.495 * y * y) * std::sqrt(0.495 / std::numbers::pi); };
  const double up = density(2.8) / (density(2.8) + density(3.2));
  const RunOptions options{.evidence = true};
  for (const Summary& summary : {tempering(TwoSigns{}, options), smc(TwoSigns{}, options)}) {
    expect_means(summary, {0.002 + 2.97 * (2 * up - 1), 1.5}, options.ess);
    EXPECT_NEAR(summary.log_evidence.value(), std::log((density(2.8) + density(3.2)) / 8),
                largest_z(2) * summary.log_evidence_mcse.value());
  }
}

Model model_of(const std::string& prior, const std::vector<double>& y = {0.5, 1.5}, bool criteria = false) {
  return Model::load({.text = fmt::format("model {{ m ~ {}  for (i in 1:length(y)) {{ y[i] ~ dnorm(m, 1) }} }}", prior),
                      .arrays = {{"y", {y}}},
                      .criteria = criteria});
}

Model two_modes() {
  return Model::load(
      {.text = "model { a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  y ~ dnorm(a * b, 100)  d ~ dnorm(a - b, 100) }",
       .arrays = {{"y", {{9}}}, {"d", {{0}}}}});
}

const RunOptions kWithEvidence{.execution = Execution::kInterpret, .evidence = true};

TEST(Evidence, WarnsOfVaguePriorsAndRefusesImproperOnes) {
  EXPECT_THAT(model_of("dnorm(0, 0.01)").run(kWithEvidence).evidence_warnings, IsEmpty());
  for (const char* vague : {"dnorm(0, 1.0E-6)", "dgamma(0.01, 0.01)", "dunif(-1000, 1000)"})
    EXPECT_THAT(model_of(vague).run(kWithEvidence).evidence_warnings, Contains(HasSubstr("vague priors of m")))
        << vague;
  expect_error([] { return model_of("dflat()").run(kWithEvidence); }, "`m` has an improper prior, so the model has no");
  for (const Method method : {Method::kTempering, Method::kSmc})
    expect_error([&] { return model_of("dflat()").run({.method = method}); }, "has no prior to start from");
}

TEST(Evidence, RanksFitsOfTheSameData) {
  const auto fit = [](const Model& model) { return to_json(model.run(kWithEvidence)); };
  // The mean of the data is normal, and their difference says nothing of the model.
  const auto log_density = [](double variance) { return -0.5 * (std::log(variance) + 1 / variance); };
  const std::string narrow = fit(model_of("dnorm(0, 1)"));
  const Comparison found = compare_json({{"wide", fit(model_of("dnorm(0, 0.01)"))}, {"narrow", narrow}});
  const Comparison::Row& worse = found.models.at(1);
  EXPECT_EQ(worse.file, "wide");
  EXPECT_NEAR(worse.log_bayes_factor, log_density(100.5) - log_density(1.5),
              largest_z(1) * worse.log_bayes_factor_mcse);
  EXPECT_NEAR(worse.probability, 1 / (1 + std::exp(-worse.log_bayes_factor)), 1e-12);
  EXPECT_TRUE(std::isnan(worse.elpd_loo));

  const std::string other = fit(model_of("dnorm(0, 1)", {0.5, 1.6}));
  expect_error([&] { return compare_json({{"a", narrow}, {"b", other}}); }, "different observations");
  const std::vector<double> y{0.5, 1.5, 0.2, 0.9, -0.3, 1.1};
  const Comparison both =
      compare_json({{"a", fit(model_of("dnorm(0, 1)", y, true))}, {"b", fit(model_of("dnorm(5, 1)", y, true))}});
  EXPECT_LT(both.models.at(1).difference, 0);
  EXPECT_LT(both.models.at(1).log_bayes_factor, 0);
}

TEST(Evidence, TellsTotalsAndCutsApart) {
  const auto digest = [](const std::string& relation) {
    return Model::load(
               {.text = "data { s <- 12  u <- 13  c <- 1 } model { m ~ dpois(5)  n ~ dpois(6)  " + relation + " }"})
        .run(kWithEvidence)
        .observations;
  };
  EXPECT_NE(digest("s ~ dsum(m, n)"), digest("u ~ dsum(m, n)"));
  EXPECT_NE(digest("c ~ dinterval(m, 2)"), digest("c ~ dinterval(m, 3)"));
  EXPECT_EQ(digest("c ~ dinterval(m, 2)"), digest("c ~ dinterval(n, 2)"));
}

// Launches follow the clock, so the stops fall in other places in each run: in the ladder's tuning too.
TEST(Ladder, GoesOnFromCheckpointsAsIfItHadNeverStopped) {
  for (const Method method : {Method::kMcmc, Method::kTempering}) {
    RunOptions options{.method = method, .execution = Execution::kInterpret};
    std::string bytes;
    Summary whole = two_modes().run(options, {.checkpoint_bytes = &bytes});
    ASSERT_TRUE(whole.tempering);
    bytes.clear();
    Summary parts;
    int runs = 0;
    for (int allowed = 8; runs == 0 || parts.interrupted; allowed += allowed / 2, ++runs) {
      options.on_progress = [left = allowed](const Progress&) mutable { return --left > 0; };
      parts = two_modes().run(options, {.checkpoint_bytes = &bytes});
    }
    EXPECT_GT(runs, 3);
    whole.seconds = parts.seconds = {};
    EXPECT_EQ(to_json(parts), to_json(whole));
  }
}

TEST(Ladder, ServesChainsThatOutliveACall) {
  Chains chains(two_modes(), {.method = Method::kTempering, .chains = 16, .execution = Execution::kInterpret});
  ASSERT_TRUE(chains.warm_up());
  chains.set_states({{{"a", {{-3}}}, {"b", {{-3}}}}});
  EXPECT_EQ(chains.states().at(5).at("a").values.at(0), -3);
  chains.monitor({"b"});
  const Summary summary = chains.finish();
  EXPECT_TRUE(summary.converged && summary.tempering);
  EXPECT_NEAR(summary["b"].mean, 0, largest_z(1) * summary["b"].mcse);
}

TEST(Particles, AreSavedAndCheckedButFormNoChains) {
  const std::vector<double> y{0.5, 1.5, 0.2, 0.9, -0.3, 1.1};
  const Model model = model_of("dnorm(0, 1)", y, true);
  RunOptions options{.method = Method::kSmc, .execution = Execution::kInterpret};
  Chains particles(model, options, {.in_memory = true});
  expect_error([&] { return particles.advance(1); }, "particles form no chains");
  const Summary summary = particles.finish();
  EXPECT_NEAR(summary.criteria.value().elpd_loo, model.run().criteria.value().elpd_loo, 0.1);
  const Draws draws = particles.saved_draws().monitors;
  ASSERT_EQ(draws.chains, 4);
  const auto count = static_cast<double>(draws.values.size());
  EXPECT_GE(count, 4000);
  EXPECT_NEAR(std::accumulate(draws.values.begin(), draws.values.end(), 0.0) / count, 3.9 / 7,
              largest_z(1) * std::sqrt(2.0 / 7 / count));
  expect_error([&] { return model.run(options, {.checkpoint = testing::TempDir() + "particles"}); }, "has particles");

  options.on_progress = [](const Progress&) { return false; };
  const Summary stopped = model.run(options);
  EXPECT_TRUE(stopped.interrupted && !stopped.converged && std::isnan(stopped["m"].mean));
}

}  // namespace
}  // namespace manychain::test::evidence
