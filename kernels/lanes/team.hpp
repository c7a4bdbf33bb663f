// The threads that share one chain of a large model: a warp on a GPU, and otherwise a single thread.
//
// Together, they all run the same code on the same numbers, and one of them writes. In a shared loop they are apart,
// and each takes its own iterations. Every sum has a fixed order, so a run repeats.
#pragma once

#include "kernels/lanes/scalar.hpp"

#ifndef MC_TEAM
#define MC_TEAM 1
#endif

namespace manychain::kernels {

constexpr int kWarpSize = 32;

#if MC_TEAM == 1

/// A loop whose iterations may run at once if `independent` holds.
#define MC_SHARED_FOR(team, i, begin, end, independent) \
  static_cast<void>(independent);                       \
  MC_NO_GPU_UNROLL for (int i = (begin); (i) < (end); ++(i))  // NOLINT(bugprone-macro-parentheses)

struct Team {
  /// For a loop that only sums: this thread's first offset, its stride, and afterwards the sum over the threads.
  MC_FN static constexpr int rank() { return 0; }
  MC_FN static constexpr int size() { return 1; }
  template <class Real>
  MC_FN static Real sum(Real part) {
    return part;
  }
  /// This thread's part of an amount that is to be counted once in a later `sum`.
  template <class Real>
  MC_FN static Real own(Real amount) {
    return amount;
  }
  MC_FN static constexpr bool writes() { return true; }

  template <class Real>
  MC_FN static void store(double* to, Real value) {
    Lanes<Real>::store(to, value);
  }
  /// Several threads may add to one place, or to none if it is null, but all must call this equally often.
  template <class Real>
  MC_FN static void add(double* to, Real amount) {
    if (to != nullptr) store(to, Lanes<Real>::load(to) + amount);
  }
  /// The same for a whole number, whose sums are exact in any order. Any threads may call it.
  template <class Real>
  MC_FN static void count(double* to, Real amount) {
    add(to, amount);
  }

  MC_FN const Team* operator->() const { return this; }
  [[nodiscard]] MC_FN Team view() const { return {}; }
};

/// Follows a team as it splits and joins.
using TeamView = Team;

#else

#define MC_SHARED_FOR(team, i, begin, end, independent)                   \
  for (Share own_share(team, begin, end, independent); own_share.next();) \
    if (const int i = own_share.index(); true)

#if defined(__CUDACC__)
MC_FN int team_rank() { return threadIdx.x % MC_TEAM; }
MC_FN void team_sync() { __syncwarp(); }
MC_FN Wide team_read(Wide bits, int rank) { return __shfl_sync(0xffffffffU, bits, rank); }
MC_FN void team_count(double* to, double amount) { atomicAdd(to, amount); }
#else
// The tests supply these.
int team_rank();
void team_sync();
Wide team_read(Wide bits, int rank);
void team_count(double* to, double amount);
#endif

class Team {
 public:
  [[nodiscard]] MC_FN int rank() const { return apart_ ? 0 : team_rank(); }
  [[nodiscard]] MC_FN int size() const { return apart_ ? 1 : MC_TEAM; }
  [[nodiscard]] MC_FN double sum(double part) const {
    for (int distance = size() / 2; distance > 0; distance /= 2) part += read(part, team_rank() ^ distance);
    return part;
  }
  [[nodiscard]] MC_FN double own(double amount) const { return writes() ? amount : 0; }
  [[nodiscard]] MC_FN bool writes() const { return apart_ ? !idle_ : team_rank() == 0; }

  MC_FN void store(double* to, double value) const {
    if (!apart_) team_sync();  // the others may still be reading the old value
    if (writes()) *to = value;
    if (!apart_) team_sync();
  }

  /// Apart, the first thread of those that share a place adds for them all.
  MC_FN void add(double* to, double amount) const {
    if (!apart_) {
      if (to != nullptr) store(to, *to + amount);
      return;
    }
    const Wide place = idle_ ? 0 : reinterpret_cast<Wide>(to);
    bool leads = place != 0;
    double total = 0;
    MC_NO_UNROLL
    for (int other = 0; other < MC_TEAM; ++other) {
      const bool same = team_read(place, other) == place;
      const double theirs = read(amount, other);
      leads = leads && !(same && other < team_rank());
      total += same ? theirs : 0;
    }
    team_sync();
    if (leads) *to += total;
    team_sync();
  }

  MC_FN void count(double* to, double amount) const {
    if (to != nullptr && writes() && amount != 0) team_count(to, amount);
  }

  [[nodiscard]] MC_FN const Team* view() const { return this; }

 private:
  friend class Share;

  MC_FN static double read(double value, int rank) {
    return __builtin_bit_cast(double, team_read(__builtin_bit_cast(Wide, value), rank));
  }

  bool apart_ = false;
  bool idle_ = false;
};

using TeamView = const Team*;

/// All threads make equally many passes. One that has no iteration left repeats the last, and writes nothing.
class Share {
 public:
  MC_FN Share(Team& team, int begin, int end, bool independent)
      : team_(team), splits_(independent && !team.apart_ && end - begin > 1), first_(begin - stride()), end_(end) {
    if (!splits_) return;
    team_sync();
    team_.apart_ = true;
  }

  MC_FN bool next() {
    first_ += stride();
    if (!splits_) return first_ < end_;
    team_.idle_ = first_ + team_rank() >= end_;
    if (first_ < end_) return true;
    team_.apart_ = false;
    team_sync();
    return false;
  }

  [[nodiscard]] MC_FN int index() const { return !splits_ ? first_ : team_.idle_ ? end_ - 1 : first_ + team_rank(); }

 private:
  [[nodiscard]] MC_FN int stride() const { return splits_ ? MC_TEAM : 1; }

  Team& team_;
  bool splits_;
  int first_;
  int end_;
};

#endif

}  // namespace manychain::kernels
