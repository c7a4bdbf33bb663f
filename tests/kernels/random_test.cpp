// Philox, the streams that address it, and the shuffle.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "kernels/random/shuffle.hpp"
#include "kernels/random/stream.hpp"
#include "tests/kernels/lanes.hpp"
#include "tests/kernels/reference.hpp"

#if __has_include(<curand_kernel.h>)
#include <cuda_runtime.h>
#define QUALIFIERS static inline  // makes cuRAND's device functions plain ones
#include <curand_kernel.h>
#endif

namespace manychain::test {
namespace {

using kernels::open_unit;
using kernels::Word;
using Stream = kernels::Stream<double>;
using Words = std::array<Word, 4>;

Words words(const kernels::Block<Word>& block) { return {block.x, block.y, block.z, block.w}; }

Words philox(const Words& counter, std::uint64_t seed) {
  return words(kernels::philox<Word>({counter[0], counter[1], counter[2], counter[3]}, seed));
}

// The known answers of Random123.
TEST(Philox, GivesTheKnownAnswers) {
  EXPECT_EQ(philox({0, 0, 0, 0}, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL), (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Philox, GivesTheBitsOfCurand) {
#if __has_include(<curand_kernel.h>)
  std::mt19937_64 engine(1);
  const auto word = [&] { return static_cast<Word>(engine()); };
  for (int i = 0; i < 10'000; ++i) {
    const Words counter{word(), word(), word(), word()};
    const std::uint64_t seed = engine();
    const uint4 bits = curand_Philox4x32_10({counter[0], counter[1], counter[2], counter[3]},
                                            {static_cast<Word>(seed), static_cast<Word>(seed >> 32)});
    ASSERT_EQ(philox(counter, seed), (Words{bits.x, bits.y, bits.z, bits.w}));
  }
#else
  GTEST_SKIP() << "built without the CUDA Toolkit";
#endif
}

TEST(Streams, UniformsAreNeverZeroOrOne) {
  EXPECT_EQ(open_unit(0, 0), 0x1p-53);
  EXPECT_EQ(open_unit(~0U, ~0U), 1 - 0x1p-53);
  EXPECT_EQ(open_unit(0), 0x1p-33);
  EXPECT_EQ(open_unit(~0U), 1 - 0x1p-33);
}

TEST(Streams, EveryAddressHasItsOwnBlock) {
  std::vector<Stream> streams{{0, 0, 0, 0},          {1, 0, 0, 0}, {0, 1, 0, 0},
                              {0, 1ULL << 32, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
  for (std::size_t depth = 0, first = 0; depth < 6; ++depth) {
    for (const std::size_t end = streams.size(); first < end; ++first) {
      for (const Word part : {1, 2, 3}) streams.push_back(streams[first].branch(part));
    }
  }
  std::set<Words> blocks;
  for (const Stream& stream : streams) {
    for (const Word attempt : {0, 1, (1 << Stream::kAttemptBits) - 1}) blocks.insert(words(stream.block(attempt)));
  }
  EXPECT_EQ(blocks.size(), 3 * streams.size());
}

class StreamTest : public LaneTest {};

TEST_P(StreamTest, GivesEachChainTheBitsOfTheScalarForm) {
  const Context context{.seed = 0xfedcba9876543210, .iteration = 0x89abcdef};
  const Column chains(1001);
  const Columns fine = run("stream_numbers", {chains}, context);
  const Columns coarse = run("coarse_numbers", {chains}, context);
  for (Word chain = 0; chain < chains.size(); ++chain) {
    const Stream stream = Stream{chain, context.seed, context.iteration, 7}.branch(2).branch(3);
    const Words a = words(stream.block(0));
    const Words b = words(stream.block(1));
    const Column expected{open_unit(a[0], a[1]), open_unit(a[2], a[3]), open_unit(b[0], b[1]), open_unit(b[2]),
                          open_unit(b[3])};
    for (std::size_t i = 0; i < expected.size(); ++i) ASSERT_EQ(fine[i][chain], expected[i]) << "chain " << chain;
    for (Word i = 0; i < coarse.size(); ++i) {
      ASSERT_EQ(coarse[i][chain], open_unit(philox({i / 4, 0, context.iteration, chain}, context.seed)[i % 4]));
    }
  }
}

AT_EVERY_WIDTH(StreamTest);

std::vector<int> shuffled(int size, Word iteration) {
  const kernels::Shuffle shuffle(Stream{0, 1, iteration, 0}.block(0), size);
  std::vector<int> order(size);
  for (int i = 0; i < size; ++i) order[i] = shuffle(i);
  return order;
}

TEST(Shuffle, IsAPermutation) {
  for (const int size : {1, 2, 3, 15, 16, 17, 63, 64, 65, 257, 1000, 4097, 65537}) {
    std::vector<int> identity(size);
    std::iota(identity.begin(), identity.end(), 0);
    for (Word iteration = 0; iteration < 8; ++iteration) {
      std::vector<int> order = shuffled(size, iteration);
      std::ranges::sort(order);
      ASSERT_EQ(order, identity) << "size " << size;
    }
  }
}

TEST(Shuffle, StaysInRangeAtTheLargestSize) {
  constexpr int kSize = std::numeric_limits<int>::max();
  const kernels::Shuffle shuffle({1, 2, 3, 4}, kSize);
  for (const int position : {0, 1, 1 << 30, kSize - 1}) {
    EXPECT_GE(shuffle(position), 0);
    EXPECT_LT(shuffle(position), kSize);
  }
}

TEST(Shuffle, SendsAPositionAnywhereWithEqualChance) {
  constexpr Word kSweeps = 1 << 15;
  for (const int size : {2, 3, 5, 16, 17, 100}) {
    Column first;
    Column last;
    for (Word iteration = 0; iteration < kSweeps; ++iteration) {
      const std::vector<int> order = shuffled(size, iteration);
      first.push_back(order.front() + 1);
      last.push_back(order.back() + 1);
    }
    const Reference uniform = reference({"dcat", Column(size, 1)});
    EXPECT_LT(ks_distance(first, uniform), dkw_bound(kSweeps)) << "size " << size;
    EXPECT_LT(ks_distance(last, uniform), dkw_bound(kSweeps)) << "size " << size;
  }
}

TEST(Shuffle, ReachesEveryOrderOfASmallSet) {
  std::set<std::vector<int>> orders;
  for (Word iteration = 0; iteration < 10'000; ++iteration) orders.insert(shuffled(5, iteration));
  EXPECT_EQ(orders.size(), 120);
}

}  // namespace
}  // namespace manychain::test
