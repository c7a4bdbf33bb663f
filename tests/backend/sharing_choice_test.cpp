#include "host/engine/backend/sharing_choice.hpp"

#include <gtest/gtest.h>

namespace manychain::backend {
namespace {

using Way = SharingChoice::Way;

/// How many of 1,000 runs are shared, if that takes so many times as long.
int shared_runs(SharingChoice& choice, double ratio, std::size_t bytes = 1000) {
  int shared = 0;
  for (int run = 0; run < 1000; ++run) {
    const Way way = choice.next();
    shared += way == Way::kShared ? 1 : 0;
    choice.observe(way, way == Way::kShared ? ratio : 1, bytes);
  }
  return shared;
}

TEST(SharingChoice, TakesTheQuickerWay) {
  SharingChoice gains;
  SharingChoice loses;
  EXPECT_GT(shared_runs(gains, 0.6), 980);
  EXPECT_LT(shared_runs(loses, 1.5), 20);
}

TEST(SharingChoice, FollowsTheMachinesLoad) {
  SharingChoice choice;
  EXPECT_LT(shared_runs(choice, 3), 20);
  EXPECT_GT(shared_runs(choice, 0.5), 700);
  EXPECT_LT(shared_runs(choice, 3), 20);
}

TEST(SharingChoice, NeverSharesWhatTakesTooMuchMemory) {
  SharingChoice choice;
  EXPECT_EQ(shared_runs(choice, 0.1, SharingChoice::kMostBytesOfChunk + 1), 0);
}

}  // namespace
}  // namespace manychain::backend
