#include "host/backend/chains.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "tests/backend/devices.hpp"
#include "tests/backend/toy_model.hpp"

namespace manychain::test {
namespace {

using backend::Chains;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;
using testing::ThrowsMessage;

using Values = std::vector<std::vector<double>>;  // [chain][row]
using Trace = std::vector<Values>;                // one for each draw

constexpr std::array<double, 6> kLevels{0, 0.025, 0.3, 0.5, 0.975, 1};

Trace trace_of(Chains& chains, int sweeps) {
  Trace trace;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    chains.advance(1, false);
    trace.push_back(chains.values());
  }
  return trace;
}

double mean(const std::vector<double>& x) { return std::accumulate(x.begin(), x.end(), 0.0) / x.size(); }

double centred_products(const std::vector<double>& x, const std::vector<double>& y) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += (x[i] - mean(x)) * (y[i] - mean(y));
  return sum;
}

std::vector<double> fields_of(const kernels::SuperchainMoments& moments) {
  return {moments.mean, moments.mean_squares, moments.spread_of_means, moments.spread_of_v, moments.cross};
}

/// The fields of SuperchainMoments, from their definitions.
std::vector<double> reference_moments(const Trace& trace, int row, int first_chain, int count) {
  std::vector<double> means;
  std::vector<double> squares;
  for (int chain = first_chain; chain < first_chain + count; ++chain) {
    std::vector<double> draws;
    for (const Values& values : trace) draws.push_back(values[chain][row]);
    means.push_back(mean(draws));
    squares.push_back(centred_products(draws, draws));
  }
  std::vector<double> v(count);
  for (int i = 0; i < count; ++i) v[i] = squares[i] / trace.size() + std::pow(means[i] - mean(means), 2);
  return {mean(means), mean(squares), centred_products(means, means), centred_products(v, v),
          centred_products(means, v)};
}

/// One row of all chains, at every draw whose number is a multiple of `stride`.
std::vector<double> pooled(const Trace& trace, int row, std::size_t stride = 1) {
  std::vector<double> draws;
  for (std::size_t draw = stride; draw <= trace.size(); draw += stride) {
    for (const std::vector<double>& chain : trace[draw - 1]) draws.push_back(chain[row]);
  }
  return draws;
}

std::vector<double> reference_quantiles(std::vector<double> draws) {
  std::ranges::sort(draws);
  std::vector<double> quantiles;
  for (const double level : kLevels) {
    const double position = level * (draws.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    quantiles.push_back(std::lerp(draws[below], draws[std::min(below + 1, draws.size() - 1)], position - below));
  }
  return quantiles;
}

/// Every number that can be read from the chains.
std::vector<double> everything_in(Chains& chains) {
  std::vector<double> all = chains.mean_tallies();
  const auto append = [&](const std::vector<double>& more) { all.insert(all.end(), more.begin(), more.end()); };
  for (const std::vector<double>& values : chains.values()) append(values);
  for (const auto& quantity : chains.moments()) {
    for (const kernels::SuperchainMoments& superchain : quantity) append(fields_of(superchain));
  }
  append(chains.quantiles(0, kLevels));
  return all;
}

using ChainsTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Devices, ChainsTest, testing::ValuesIn(device_names()), device_suffix);

TEST_P(ChainsTest, EachRunOfChainsTakesItsStart) {
  Chains chains = toy::make_chains(device());
  const Values starts{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};
  chains.start(starts);
  const Values values = chains.values();
  ASSERT_EQ(values.size(), 39);
  for (int chain = 0; chain < 39; ++chain) EXPECT_EQ(values[chain], starts[chain / 13]) << "chain " << chain;
}

TEST_P(ChainsTest, MomentsMatchTheDrawsSinceForget) {
  for (const toy::Size size : {toy::Size{1, 1}, toy::Size{39, 3}, toy::Size{64, 64}, toy::Size{135, 5}}) {
    Chains chains = toy::make_chains(device(), size);
    chains.advance(5, false);
    chains.forget();
    const Trace trace = trace_of(chains, 11);
    EXPECT_EQ(chains.sweeps(), 16);
    EXPECT_EQ(chains.draws(), 11);

    const backend::Moments moments = chains.moments();
    ASSERT_THAT(moments, testing::AllOf(testing::SizeIs(3), Each(testing::SizeIs(size.superchains))));
    const int each = size.chains / size.superchains;
    for (int superchain = 0; superchain < size.superchains; ++superchain) {
      SCOPED_TRACE(testing::Message() << "superchain " << superchain << " of " << size.superchains);
      for (const int row : {toy::kWalk, toy::kFirstUniform}) {
        EXPECT_THAT(fields_of(moments[row][superchain]),
                    Pointwise(DoubleNear(1e-10), reference_moments(trace, row, superchain * each, each)));
      }
      EXPECT_THAT(fields_of(moments[2][superchain]), ElementsAre(toy::kConstant, 0, 0, 0, 0));
    }
  }
}

TEST_P(ChainsTest, TalliesFollowTheSettingsSinceForget) {
  Chains chains = toy::make_chains(device());
  chains.advance(5, false);
  chains.forget();
  chains.tune(std::array{0.5, 7.0});
  const Trace trace = trace_of(chains, 9);
  EXPECT_THAT(chains.mean_tallies(), ElementsAre(DoubleNear(0.5 * mean(pooled(trace, toy::kFirstUniform)), 1e-12),
                                                 DoubleNear(7 * mean(pooled(trace, toy::kWalk)), 1e-9)));
}

TEST_P(ChainsTest, QuantilesComeFromEvenlyThinnedDraws) {
  Chains chains = toy::make_chains(device(), {.kept_places = 6});
  for (const auto& [draws, stride] : {std::pair{1, 1}, {6, 1}, {7, 2}, {13, 2}, {14, 4}, {55, 8}, {56, 16}, {3, 1}}) {
    SCOPED_TRACE(testing::Message() << draws << " draws");
    chains.forget();
    const Trace trace = trace_of(chains, draws);
    for (const int row : {toy::kWalk, toy::kFirstUniform}) {
      EXPECT_THAT(chains.quantiles(row, kLevels),
                  Pointwise(DoubleNear(1e-12), reference_quantiles(pooled(trace, row, stride))));
    }
    EXPECT_THAT(chains.quantiles(2, kLevels), Each(toy::kConstant));
  }
}

TEST_P(ChainsTest, QuantilesOfInfiniteDrawsAreInfinite) {
  Chains chains = toy::make_chains(device());
  chains.start({{kernels::kInfinity, 0, 0, 0}});
  chains.advance(2, false);
  EXPECT_THAT(chains.quantiles(0, kLevels), Each(kernels::kInfinity));
}

TEST_P(ChainsTest, StoresTheLogDensityOnlyWhenAsked) {
  Chains chains = toy::make_chains(device());
  chains.advance(1, false);
  EXPECT_EQ(chains.values().back()[toy::kLogDensity], 0);
  chains.advance(1, true);
  EXPECT_EQ(chains.values().back()[toy::kLogDensity], -chains.values().back()[toy::kWalk]);
}

TEST_P(ChainsTest, SplittingLaunchesChangesNothing) {
  Chains whole = toy::make_chains(device());
  Chains split = toy::make_chains(device());
  Chains reseeded = toy::make_chains(device(), {}, toy::kSeed + 1);
  whole.advance(50, false);
  for (const int sweeps : {1, 0, 7, 24, 18}) split.advance(sweeps, false);
  reseeded.advance(50, false);
  const std::vector<double> expected = everything_in(whole);
  EXPECT_EQ(everything_in(split), expected);
  EXPECT_NE(everything_in(reseeded), expected);
}

TEST_P(ChainsTest, FirstSweepsAgreeWithFewerChainsOfTheScalarForm) {
  Chains chains = toy::make_chains(device(), {.chains = 135});
  Chains scalar = toy::make_chains(open_named("scalar").device);
  chains.advance(10, true);
  scalar.advance(10, true);
  const Values values = chains.values();
  const Values expected = scalar.values();
  for (std::size_t chain = 0; chain < expected.size(); ++chain) {
    EXPECT_THAT(values[chain], Pointwise(DoubleNear(1e-11), expected[chain])) << "chain " << chain;
  }
}

TEST(ChainsOnCpu, ThreadCountChangesNothing) {
  for (const backend::CpuTarget target : backend::cpu_targets()) {
    const auto run_with = [&](int threads) {
      // So many chains that the reduction is shared among threads too.
      Chains chains = toy::make_chains(backend::open_cpu(target, threads, nullptr), {7 * 5001, 7});
      chains.advance(5, false);
      return everything_in(chains);
    };
    EXPECT_TRUE(run_with(1) == run_with(3)) << backend::name_of(target);
  }
}

TEST(ChainsOnCpu, RefusesToWrapTheSweepCounter) {
  std::vector<kernels::Word> first_iterations;
  const auto record = [&](const kernels::Launch& launch) { first_iterations.push_back(launch.first_iteration); };
  Chains chains(open_named("portable").device, record, {}, {}, {{}, 1, 1, 2}, 0);
  constexpr int kMost = std::numeric_limits<int>::max();
  for (const int sweeps : {kMost, kMost, 1}) chains.advance(sweeps, false);
  EXPECT_THAT([&] { chains.advance(1, false); }, ThrowsMessage<InputError>(HasSubstr("at most 4294967295 sweeps")));
  EXPECT_THAT(first_iterations, ElementsAre(0, 0x7fffffff, 0xfffffffe));
}

TEST(ChainsOnCpu, BytesNeededCountWholeTiles) {
  const backend::Shape shape{{.values = 5, .tallies = 1, .watched = 2}, 33, 3, 4};
  EXPECT_EQ(backend::bytes_needed(shape, 32), sizeof(double) * (64 * (5 + 1 + 2 * 2) + 33 * 4 * 2 + 1));
}

}  // namespace
}  // namespace manychain::test
