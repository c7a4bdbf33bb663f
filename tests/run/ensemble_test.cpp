#include "host/engine/run/ensemble.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/chain/advance.hpp"
#include "tests/backend/devices.hpp"
#include "tests/backend/toy_model.hpp"

namespace manychain::test {
namespace {

using run::Ensemble;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;
using testing::ThrowsMessage;

using Values = std::vector<std::vector<double>>;  // [chain][row]
using Trace = std::vector<Values>;                // one for each draw

constexpr std::array<double, 6> kLevels{0, 0.025, 0.3, 0.5, 0.975, 1};

Trace trace_of(Ensemble& chains, int sweeps) {
  Trace trace;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    chains.advance(1, false);
    trace.push_back(values_of(chains));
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

std::vector<double> quantiles_of(const run::Ensemble& chains, int quantity) {
  return chains.quantiles(chains.kept(quantity, chains.filled_places()), kLevels);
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
std::vector<double> everything_in(Ensemble& chains) {
  std::vector<double> all = chains.mean_tallies();
  const auto append = [&](const std::vector<double>& more) { all.insert(all.end(), more.begin(), more.end()); };
  for (const std::vector<double>& values : values_of(chains)) append(values);
  for (const auto& quantity : chains.moments(0, chains.shape().rows.watched)) {
    for (const kernels::SuperchainMoments& superchain : quantity) append(fields_of(superchain));
  }
  append(quantiles_of(chains, 0));
  return all;
}

using EnsembleTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Devices, EnsembleTest, testing::ValuesIn(device_names()), device_suffix);

TEST_P(EnsembleTest, EachRunOfChainsTakesItsStart) {
  Ensemble chains = toy::make_chains(device());
  const Values starts{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};
  chains.start(starts);
  const Values values = values_of(chains);
  ASSERT_EQ(values.size(), 39);
  for (int chain = 0; chain < 39; ++chain) EXPECT_EQ(values[chain], starts[chain / 13]) << "chain " << chain;
}

TEST_P(EnsembleTest, MomentsMatchTheDrawsSinceForget) {
  for (const toy::Size size : {toy::Size{1, 1}, toy::Size{39, 3}, toy::Size{64, 64}, toy::Size{135, 5}}) {
    Ensemble chains = toy::make_chains(device(), size);
    chains.advance(5, false);
    chains.forget();
    const Trace trace = trace_of(chains, 11);
    EXPECT_EQ(chains.sweeps(), 16);
    EXPECT_EQ(chains.draws(), 11);

    const run::Moments moments = chains.moments(0, chains.shape().rows.watched);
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

TEST_P(EnsembleTest, TalliesFollowTheSettingsSinceForget) {
  Ensemble chains = toy::make_chains(device());
  chains.advance(5, false);
  chains.forget();
  chains.tune(std::array{0.5, 7.0});
  const Trace trace = trace_of(chains, 9);
  EXPECT_THAT(chains.mean_tallies(), ElementsAre(DoubleNear(0.5 * mean(pooled(trace, toy::kFirstUniform)), 1e-12),
                                                 DoubleNear(7 * mean(pooled(trace, toy::kWalk)), 1e-9)));
}

TEST_P(EnsembleTest, QuantilesComeFromEvenlyThinnedDraws) {
  Ensemble chains = toy::make_chains(device(), {.kept_places = 6});
  for (const auto& [draws, stride] : {std::pair{1, 1}, {6, 1}, {7, 2}, {13, 2}, {14, 4}, {55, 8}, {56, 16}, {3, 1}}) {
    SCOPED_TRACE(testing::Message() << draws << " draws");
    chains.forget();
    const Trace trace = trace_of(chains, draws);
    for (const int row : {toy::kWalk, toy::kFirstUniform}) {
      EXPECT_THAT(quantiles_of(chains, row),
                  Pointwise(DoubleNear(1e-12), reference_quantiles(pooled(trace, row, stride))));
    }
    EXPECT_THAT(quantiles_of(chains, 2), Each(toy::kConstant));
  }
}

TEST_P(EnsembleTest, QuantilesOfInfiniteDrawsAreInfinite) {
  Ensemble chains = toy::make_chains(device());
  chains.start({{kernels::kInfinity, 0, 0, 0}});
  chains.advance(2, false);
  EXPECT_THAT(quantiles_of(chains, 0), Each(kernels::kInfinity));
}

TEST_P(EnsembleTest, StoresTheLogDensityInEverySweepOnlyWhenAsked) {
  Ensemble chains = toy::make_chains(device());
  chains.advance(3 * kernels::kSweepsPerLogDensity, false);
  const double sampled = values_of(chains).back()[toy::kLogDensity];
  EXPECT_EQ(sampled, -values_of(chains).back()[toy::kWalk]);
  chains.advance(1, false);
  EXPECT_EQ(values_of(chains).back()[toy::kLogDensity], sampled);
  chains.advance(1, true);
  EXPECT_EQ(values_of(chains).back()[toy::kLogDensity], -values_of(chains).back()[toy::kWalk]);
}

TEST_P(EnsembleTest, SplittingLaunchesChangesNothing) {
  Ensemble whole = toy::make_chains(device());
  Ensemble split = toy::make_chains(device());
  Ensemble reseeded = toy::make_chains(device(), {}, toy::kSeed + 1);
  whole.advance(50, false);
  for (const int sweeps : {1, 0, 7, 24, 18}) split.advance(sweeps, false);
  reseeded.advance(50, false);
  const std::vector<double> expected = everything_in(whole);
  EXPECT_EQ(everything_in(split), expected);
  EXPECT_NE(everything_in(reseeded), expected);
}

TEST_P(EnsembleTest, FirstSweepsAgreeWithFewerChainsOfTheScalarForm) {
  Ensemble chains = toy::make_chains(device(), {.chains = 135});
  Ensemble scalar = toy::make_chains(open_named("scalar").device);
  chains.advance(10, true);
  scalar.advance(10, true);
  const Values values = values_of(chains);
  const Values expected = values_of(scalar);
  for (std::size_t chain = 0; chain < expected.size(); ++chain) {
    EXPECT_THAT(values[chain], Pointwise(DoubleNear(1e-11), expected[chain])) << "chain " << chain;
  }
}

TEST(EnsembleOnCpu, ThreadCountChangesNothing) {
  for (const backend::CpuTarget target : backend::cpu_targets()) {
    const auto run_with = [&](int threads) {
      // So many chains that the reduction is shared among threads too.
      Ensemble chains = toy::make_chains(backend::open_cpu(target, threads, nullptr), {7 * 5001, 7});
      chains.advance(5, false);
      return everything_in(chains);
    };
    EXPECT_TRUE(run_with(1) == run_with(3)) << backend::name_of(target);
  }
}

TEST_P(EnsembleTest, GoesOnExactlyFromWhatWasReadOut) {
  Ensemble original = toy::make_chains(device());
  original.advance(7, false);
  Ensemble copy = toy::make_chains(device());
  for (const run::Slab slab : original.slabs()) copy.write(slab, original.read(slab));
  for (int quantity = 0; quantity < 3; ++quantity) copy.write_kept(quantity, original.kept(quantity, 4));
  copy.set_clock({7, 7});
  original.advance(9, false);
  copy.advance(9, false);
  EXPECT_EQ(everything_in(copy), everything_in(original));
}

TEST_P(EnsembleTest, ASampleOfManyChainsMeansHoldsTheExtremes) {
  Ensemble chains = toy::make_chains(device(), {10'000, 10});
  const std::vector<double> all = pooled(trace_of(chains, 1), toy::kWalk);
  const std::vector<double> sample = chains.chain_means(0);
  EXPECT_LT(sample.size(), 4100);
  EXPECT_EQ(std::ranges::min(sample), std::ranges::min(all));
  EXPECT_EQ(std::ranges::max(sample), std::ranges::max(all));
}

TEST(EnsembleOnCpu, RefusesToWrapTheSweepCounter) {
  std::vector<kernels::Word> first_iterations;
  const detail::Entry record{
      &first_iterations, 2, [](const kernels::Launch& launch, int /*chain*/, const void* seen) {
        static_cast<std::vector<kernels::Word>*>(const_cast<void*>(seen))->push_back(launch.first_iteration);
      }};
  run::Job job;
  job.entry = &record;
  Ensemble chains({open_named("portable").device, {}}, job, {{}, 1, 1, 2}, 0);
  constexpr int kMost = std::numeric_limits<int>::max();
  for (const int sweeps : {kMost, kMost, 1}) chains.advance(sweeps, false);
  EXPECT_THAT([&] { chains.advance(1, false); }, ThrowsMessage<InputError>(HasSubstr("at most 4294967295 sweeps")));
  EXPECT_THAT(first_iterations, ElementsAre(0, 0x7fffffff, 0xfffffffe));
}

TEST(EnsembleOnCpu, BytesNeededCountWholeTiles) {
  const backend::Shape shape{{.values = 5, .tallies = 1, .watched = 2}, 33, 3, 4};
  EXPECT_EQ(backend::bytes_needed(shape, 33, 32), sizeof(double) * (64 * (5 + 1 + 2 * 2) + 33 * 4 * 2 + 1));
}

}  // namespace
}  // namespace manychain::test
