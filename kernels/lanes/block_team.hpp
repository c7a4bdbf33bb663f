// A team that is a whole block of a GPU: a warp, or a power of two of them. team.hpp describes its functions.
#pragma once

#include "kernels/chain/launch.hpp"

#define MC_TEAM_FOR(i, ...)                             \
  for (Share own_share(__VA_ARGS__); own_share.next();) \
    if (const int i = own_share.index(); true)
#define MC_SHARED_FOR(team, i, begin, end, independent) MC_TEAM_FOR(i, team, begin, end, independent, false)
#define MC_FLAT_FOR(team, i, begin, end, independent) MC_TEAM_FOR(i, team, begin, end, independent, true)

namespace manychain::kernels {

constexpr Word kWholeWarp = ~0U;

// The last five concern some `lanes` of the caller's warp, all of which must call them.
#if defined(__CUDACC__)
MC_FN int thread_in_block() { return static_cast<int>(threadIdx.x); }
MC_FN int threads_in_block() { return static_cast<int>(blockDim.x); }
MC_FN void sync_block() { __syncthreads(); }
MC_FN double* sums_of_warps() {
  __shared__ double sums[kLargestTeam / kWarpSize];
  return sums;
}
MC_FN void add_atomically(double* to, double amount) {
  __builtin_assume(__isGlobal(to));
  atomicAdd(to, amount);
}
MC_FN int count_bits(Word bits) { return __popc(bits); }
MC_FN int highest_bit(Word bits) { return 31 - __clz(static_cast<int>(bits)); }
MC_FN Word lowest_bits(int count) { return __funnelshift_lc(~0U, 0, count); }
MC_FN void sync_warp(Word lanes) { __syncwarp(lanes); }
MC_FN double read_lane(Word lanes, double value, int lane) { return __shfl_sync(lanes, value, lane); }
MC_FN Word lanes_where(Word lanes, bool holds) { return __ballot_sync(lanes, holds); }
MC_FN bool in_any_lane(Word lanes, bool holds) { return __any_sync(lanes, holds) != 0; }
MC_FN Word lanes_with(Word lanes, Word key) {
#if __CUDA_ARCH__ >= 700
  return __match_any_sync(lanes, key);
#else
  Word peers = 0;
  for (int other = 0; other < kWarpSize; ++other) peers |= Word{__shfl_sync(lanes, key, other) == key} << other;
  return peers & lanes;
#endif
}
#else
// The tests supply these.
int thread_in_block();
int threads_in_block();
void sync_block();
double* sums_of_warps();
void add_atomically(double* to, double amount);
int count_bits(Word bits);
int highest_bit(Word bits);
Word lowest_bits(int count);
void sync_warp(Word lanes);
double read_lane(Word lanes, double value, int lane);
Word lanes_where(Word lanes, bool holds);
bool in_any_lane(Word lanes, bool holds);
Word lanes_with(Word lanes, Word key);
#endif

MC_FN int lane() { return thread_in_block() & (kWarpSize - 1); }

/// The lanes that add to one row first sum their amounts in a tree, and the highest adds that. A row below 0 is none.
MC_FN void merge_and_add(Word lanes, double* rows, int row, double amount) {
  const Word peers = lanes_with(lanes, row);
  const Word above = peers & (~1U << lane());
  Word below = peers & ((1U << lane()) - 1);
  MC_NO_UNROLL
  for (Word position = count_bits(above); in_any_lane(lanes, below != 0); position /= 2) {
    const double theirs = read_lane(lanes, amount, highest_bit(below));  // of no use if there is none below
    if (below != 0) amount += theirs;
    below &= lanes_where(lanes, position % 2 == 0);
  }
  if (above == 0 && row >= 0) add_atomically(rows + row, amount);
  sync_warp(lanes);
}

/// Operations on a known set of lanes take far fewer instructions.
MC_HEAVY_FN void add_among(Word lanes, double* rows, int row, double amount) {
  if (lanes == kWholeWarp) return merge_and_add(kWholeWarp, rows, row, amount);
  merge_and_add(lanes, rows, row, amount);
}

class Team {
 public:
  /// Atomic additions of several warps would come in any order, so each warp sums the adjoints in a copy of its own.
  MC_FN void join(const Launch& launch, int chain) {
    size_ = threads_in_block();
    if (warps() == 1) return;
    const Rows& rows = launch.rows;
    adjoints_ = rows.adjoints;
    first_copy_ = (launch.adjoint_copies - launch.state) + static_cast<Offset>(chain) * warps() * adjoints_ -
                  rows.position(1, chain, rows.first_adjoint);
  }

  /// All rungs of a ladder share those copies.
  MC_FN void climb(Offset rows) { first_copy_ -= warps() == 1 ? 0 : rows; }

  [[nodiscard]] MC_FN int rank() const { return thread_in_block() & (size_ - 1); }
  [[nodiscard]] MC_FN int size() const { return size_; }
  [[nodiscard]] MC_FN double own(double amount) const { return writes() ? amount : 0; }
  [[nodiscard]] MC_FN bool writes() const { return rank() == 0; }

  [[nodiscard]] MC_FN double sum(double part) const {
    if (size_ == 1) return part;
    MC_NO_UNROLL
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
      part += read_lane(kWholeWarp, part, lane() ^ distance);
    if (size_ == kWarpSize) return part;
    if (lane() == 0) sums_of_warps()[warp()] = part;
    sync_block();
    double total = 0;
    MC_NO_UNROLL
    for (int other = 0; other < warps(); ++other) total += sums_of_warps()[other];
    sync_block();
    return total;
  }

  MC_FN void store(double* to, double value) const {
    sync();  // the others may still be reading the old value
    if (writes()) *to = value;
    sync();
  }

  MC_FN void add(double* rows, int row, bool exists, double amount) const {
    double* const own = fixed(rows + first_copy_ + static_cast<Offset>(warp()) * adjoints_);
    const int key = writes() && exists ? row : ~lane();
    if (lanes_ != kWholeWarp || in_any_lane(kWholeWarp, lanes_with(kWholeWarp, key) != 1U << lane()))
      return add_among(lanes_, own, key, amount);
    if (writes() && exists) add_atomically(own + row, amount);
    sync_warp(kWholeWarp);
  }

  template <class Real>
  [[nodiscard]] MC_FN Real take(double* from) const {
    double* const copies = from + first_copy_;
    sync();
    double sum = 0;
    MC_NO_UNROLL
    for (Offset other = 0; other < warps(); ++other) sum += copies[other * adjoints_];
    sync();
    MC_NO_UNROLL
    for (Offset other = 0; other < warps() && writes(); ++other) copies[other * adjoints_] = 0;
    sync();
    return sum;
  }

  MC_FN void count(double* to, double amount) const {
    if (to != nullptr && writes() && amount != 0) add_atomically(to, amount);
  }

  [[nodiscard]] MC_FN const Team* view() const { return this; }

 private:
  friend class Share;

  MC_FN static int warp() { return static_cast<int>(static_cast<Word>(thread_in_block()) / kWarpSize); }
  MC_FN static int warps() { return static_cast<int>(static_cast<Word>(threads_in_block()) / kWarpSize); }

  MC_FN void sync() const {
    if (size_ > kWarpSize) sync_block();
    if (size_ == kWarpSize) sync_warp(kWholeWarp);
  }

  Offset first_copy_ = 0;    // from an adjoint's row to its first copy
  int adjoints_ = 0;         // and from there to the next
  int size_ = 1;             // of the part that is together now: the block, a warp or a thread
  Word lanes_ = kWholeWarp;  // of this warp, that have a pass
};

using TeamView = const Team*;

/// Passes that are independent get a thread each, or a warp if they are long and too few to keep the threads busy.
/// Those of a flat loop are always made by single threads, so it needs no barrier: if need be, all by the first.
class Share {
 public:
  MC_FN Share(Team& team, int begin, int end, int independent, bool is_flat)
      : team_(team), size_(team.size_), old_lanes_(team.lanes_), lanes_(old_lanes_), pass_(begin), end_(end) {
    constexpr int kThreadsPerLongPass = 4;
    const bool splits = independent != 0 && end - begin > 1;
    const bool are_few = independent == kLongIndependentPasses && kThreadsPerLongPass * (end - begin) < size_;
    const int part = is_flat ? 1 : !splits ? size_ : are_few ? kWarpSize : 1;
    if (part < size_) {
      team.sync();
      if (!splits) {
        pass_ = team.writes() ? begin : end;
        lanes_ = 1;
      } else if (part == 1) {
        pass_ += team.rank();
        stride_ = size_;
        slack_ = lane();
      } else {
        pass_ += team.rank() / kWarpSize;
        stride_ = size_ / kWarpSize;
      }
    }
    team.size_ = is_flat || part < size_ ? part : size_;
    pass_ -= stride_;
  }

  MC_FN bool next() {
    pass_ += stride_;
    if (pass_ < end_) {
      team_.lanes_ = lanes_ & lowest_bits(end_ - pass_ + slack_);
      return true;
    }
    const bool has_split = team_.size_ != size_;
    team_.size_ = size_;
    team_.lanes_ = old_lanes_;
    if (has_split) team_.sync();
    return false;
  }

  [[nodiscard]] MC_FN int index() const { return pass_; }

 private:
  Team& team_;
  int size_;  // these two of the team before the loop
  Word old_lanes_;
  Word lanes_;
  int pass_;
  int end_;
  int stride_ = 1;
  int slack_ = kWarpSize;  // the lanes before this one, if each has its own pass
};

}  // namespace manychain::kernels
