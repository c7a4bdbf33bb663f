// The interpreter and compiled code give the same bits.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <set>
#include <thread>

#include "host/engine/backend/cache.hpp"
#include "host/engine/backend/cpu_kernels.hpp"
#include "host/engine/backend/files.hpp"
#include "kernels/samplers/leap.hpp"
#include "tests/backend/devices.hpp"
#include "tests/sampling/dialect_model.hpp"
#include "tests/sampling/hidden_models.hpp"
#include "tests/sampling/matrix_model.hpp"
#include "tests/sampling/spatial_model.hpp"
#include "tests/support/bare_chains.hpp"
#include "tests/support/models.hpp"

namespace manychain::test::executions {
namespace {

using backend::CpuTarget;
using Bits = std::vector<std::uint64_t>;

/// A model's chains, with trajectories and the nodes' own updates in every sweep.
class Subject {
 public:
  Subject(const TextModel& model, const RunOptions& options)
      : problem_(model.read()), compiled_(api::compile(problem_, options)), job_(api::make_job(problem_, compiled_)) {}

  [[nodiscard]] run::Ensemble start(CpuTarget target, Execution execution, int threads, int count) const {
    run::Ensemble chains({backend::open_cpu(target, threads, nullptr, execution), {}}, job_, {job_.rows, count, 1, 4},
                         1);
    chains.start(job_.starts(4, 1));
    std::vector<double> settings = job_.hmc ? hmc_settings(job_) : run::initial_settings(job_);
    if (job_.hmc) {
      settings[job_.hmc->first + kernels::HmcLayout::kPeriod] = 1;
      settings[job_.hmc->first + kernels::HmcLayout::kSurveying] = 1;
    }
    chains.tune(settings);
    return chains;
  }

  /// Of the values, the tallies with the counted work, the moments and the kept draws. All NaNs are alike.
  static Bits bits_of(const run::Ensemble& chains) {
    std::vector<double> numbers = chains.read({0, chains.shape().chains});
    for (int i = 0; i < chains.shape().rows.watched; ++i)
      std::ranges::copy(chains.kept(i, 2), std::back_inserter(numbers));
    Bits bits;
    for (const double x : numbers) bits.push_back(std::bit_cast<std::uint64_t>(std::isnan(x) ? kernels::kNaN : x));
    return bits;
  }

  [[nodiscard]] Bits after_a_leap(CpuTarget target, Execution execution, int threads, int count) const {
    run::Ensemble chains = start(target, execution, threads, count);
    chains.advance(3, true);
    chains.advance(kernels::kFirstLeap, false);
    return bits_of(chains);
  }

  void expect_same_bits(CpuTarget target) const {
    constexpr int kChains = 77;  // the last pack is part empty, and the batches differ in size
    const Bits compiled = after_a_leap(target, Execution::kCompile, 1, kChains);
    EXPECT_GT(std::set(compiled.begin(), compiled.end()).size(), kChains);
    for (const int threads : {1, 3, 64})
      EXPECT_TRUE(after_a_leap(target, Execution::kInterpret, threads, kChains) == compiled) << threads << " threads";
  }

 private:
  api::Problem problem_;
  api::Compiled compiled_;
  run::Job job_;
};

using SameBitsTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Models, SameBitsTest, testing::ValuesIn(test_model_names()),
                         [](const auto& test) { return test.param; });

TEST_P(SameBitsTest, WhateverTheBatch) {
  const TestModel& model = test_model(GetParam());
  Subject(model.joined(), model.options()).expect_same_bits(backend::cpu_targets().front());
}

/// Its loops are longer than a register, and several terms add to one adjoint in different passes.
const TextModel& long_model() {
  static const TextModel model{
      "for (j in 1:7) { u[j] ~ dnorm(0, t) }  t ~ dgamma(2, 2)  for (k in 1:2) { b[k] ~ dnorm(0, 1) }"
      "for (i in 1:150) { y[i] ~ dpois(exp(u[i - 7 * trunc(i / 7) + 1] - u[trunc(i / 22) + 1] + inprod(x[i, ], b) / "
      "300)) }"
      "for (i in 1:70) { z[i] ~ dbern(0.5)  w[i] ~ dnorm(z[i] * b[1], 1)  e[i] ~ dnorm(b[2], 1)  v[i] ~ dnorm(e[i], 1) "
      "}",
      "y <- c(0:49, 0:49, 0:49); x <- structure(1:300, .Dim = c(150, 2)); w <- -30:39; v <- -35:34"};
  return model;
}

TEST(SameBits, InLongLoopsAtEveryWidth) {
  for (const CpuTarget target : backend::cpu_targets()) {
    SCOPED_TRACE(backend::name_of(target));
    if (target != CpuTarget::kScalar) Subject(long_model(), {}).expect_same_bits(target);
  }
}

/// The passes of the first loop may run at once, and do not fill their last strip. Those of the second may not.
TEST(SameBits, InLoopsThatRunInStages) {
  const TextModel model{
      "a ~ dnorm(0, 1)  s ~ dunif(1, 2)  for (i in 1:37) { y[i] ~ dbin(exp(-pow(a - i, 2) / s) / 2, 40) }"
      "m[1] <- a  for (i in 2:37) { m[i] <- log(1 + exp(m[i - 1] / s))  w[i] ~ dnorm(m[i], 1e-3) }",
      fmt::format("y <- c(3, 2, 1, {}); w <- 1:37", fmt::join(std::vector(34, 0), ", ")),
      {"a", "m"}};
  ASSERT_THAT(api::compile(model.read(), {}).code.program.source, testing::HasSubstr("Strip strip("));
  Subject(model, {}).expect_same_bits(backend::cpu_targets().front());
}

/// Both visits to the first site have the given outcome.
TextModel two_visits(int first_site) {
  return {
      "a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  for (i in 1:37) { z[i] ~ dbern(ilogit(a * sin(i)))"
      "  for (j in 1:2) { y[2 * i + j - 2] ~ dbern(z[i] * ilogit(b * cos(i + j))) } }",
      fmt::format("y <- c({0}, {0}, {1})", first_site,
                  fmt::join(std::vector<std::string>(9, "0, 0, 1, 0, 0, 0, 0, 1"), ", ")),
      {"a", "b", "z"}};
}

TEST(SameBits, WhereALogisticTailSpansTwoStages) {
  const TextModel model = two_visits(0);
  ASSERT_THAT(api::compile(model.read(), {}).code.program.source, testing::HasSubstr("log1p_of_share("));
  Subject(model, {}).expect_same_bits(backend::cpu_targets().front());
}

TEST(Source, IsTheSameWhicheverTermsOfASumComeFirst) {
  EXPECT_EQ(api::compile(two_visits(0).read(), {}).code.program.source,
            api::compile(two_visits(1).read(), {}).code.program.source);
}

/// Its loops come in chunks. They have sums, shared and own adjoints, lists, updates with searches, and tallies of
/// impossible proposals.
TEST(SameBits, WhenThreadsShareTheRows) {
  constexpr int kRows = 20'011;
  std::vector<int> counts(kRows);
  for (int i = 0; i < kRows; ++i) counts[i] = i * 7 % 11 % 3;
  const TextModel model{
      "for (j in 1:701) { u[j] ~ dnorm(0, t) T(-1, 1) }  t ~ dgamma(2, 2)  for (k in 1:2) { b[k] ~ dnorm(0, 1) }"
      "for (i in 1:20011) { y[i] ~ dpois(exp((u[i - 701 * trunc(i / 701) + 1] + inprod(sin(i * (1:2)), b)) / 99)) }"
      "for (i in 1:3000) { z[i] ~ dbern(0.5)  w[i] ~ dnorm(z[i] * b[1], 1e-7)  v[i] ~ dunif(0, 1)  "
      "x[i] ~ dunif(-v[i], 1)  r[i] ~ dnorm(v[i], 1)  q[i] ~ dpois(exp(r[3001 - i])) }  all <- sum(q)",
      fmt::format("y <- c({}); w <- 1:3000; x <- c({})", fmt::join(counts, ", "),
                  fmt::join(std::vector(3000, -0.5), ", ")),
      {"b", "all"}};
  ASSERT_THAT(to_string(api::listing_of(model.read(), {})), testing::HasSubstr("in chunks"));
  const Subject subject(model, {});
  const auto bits_with = [&](Execution execution, int threads) {
    run::Ensemble chains = subject.start(backend::cpu_targets().front(), execution, threads, 12);
    chains.advance(3, true);
    return Subject::bits_of(chains);
  };
  const Bits compiled = bits_with(Execution::kCompile, 1);
  for (const int threads : {12, 41})
    EXPECT_TRUE(bits_with(Execution::kCompile, threads) == compiled) << threads << " threads";
  for (const int threads : {1, 12, 18, 41})
    EXPECT_TRUE(bits_with(Execution::kInterpret, threads) == compiled) << threads << " threads";
}

TEST(SameBits, WithSquareMatrices) { Subject(square_model(), {}).expect_same_bits(backend::cpu_targets().front()); }

TEST(SameBits, WithWholeMatrices) { Subject(matrix_model(), {}).expect_same_bits(backend::cpu_targets().front()); }

// Definitions become the same primitives as other formulas.
TEST(SlowSameBits, WithDefinitions) { Subject(dialect_model(), {}).expect_same_bits(backend::cpu_targets().front()); }

TEST(SameBits, WithHiddenStates) {
  Subject(model_with_all_hidden_states(), {}).expect_same_bits(backend::cpu_targets().front());
}

TEST(SameBits, WithSpatialPriors) { Subject(spatial_model(), {}).expect_same_bits(backend::cpu_targets().front()); }

TEST(SameBits, WithWeightedDraws) {
  const TextModel model{"a ~ dgamma(2, 1) T(0.5, )  p ~ dbeta(a, 2)  y ~ dbin(p, 5)", "y <- 2"};
  for (const Method method : {Method::kImportance, Method::kRejection}) {
    const auto summary_of = [&](Execution execution) {
      Summary summary = model.run({.method = method, .draws = 50},
                                  backend::open_cpu(backend::cpu_targets().front(), 2, nullptr, execution));
      summary.seconds = {};
      return to_json(summary);
    };
    EXPECT_EQ(summary_of(Execution::kInterpret), summary_of(Execution::kCompile));
  }
}

TEST(SameBits, AcrossTheSwitchToCompiledCode) {
  const system::TemporaryFolder folder;
  const ScopedVariable cache("XDG_CACHE_HOME", folder.path());
  const Subject subject({"m ~ dnorm(0, 1)  y ~ dlogis(m, 1)", "y <- 1"}, {});
  const CpuTarget target = backend::cpu_targets().front();
  run::Ensemble switching = subject.start(target, Execution::kAuto, 1, 16);
  for (int launch = 0; launch < 10'000 && backend::cache_entries().empty(); ++launch) {
    switching.advance(1, false, /*sweeps_ahead=*/1'000'000'000);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  ASSERT_THAT(backend::cache_entries(), testing::SizeIs(1));
  switching.advance(20, false);

  run::Ensemble interpreted = subject.start(target, Execution::kInterpret, 1, 16);
  interpreted.advance(static_cast<int>(switching.sweeps()), false);
  EXPECT_TRUE(Subject::bits_of(switching) == Subject::bits_of(interpreted));
}

TEST(Compiling, WaitsUntilTheWorkAheadRepaysIt) {
  constexpr std::size_t kSmallModel = 200;
  EXPECT_FALSE(backend::repays_compiling(kSmallModel, 2, 0.3, 0.5));
  EXPECT_TRUE(backend::repays_compiling(kSmallModel, 2, 0.01, 60));
  EXPECT_TRUE(backend::repays_compiling(kSmallModel, 2, 10, 0));
  EXPECT_FALSE(backend::repays_compiling(100 * kSmallModel, 2, 10, 0));
}

}  // namespace
}  // namespace manychain::test::executions
