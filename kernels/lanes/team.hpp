// The threads that share one chain. On a GPU a large model has a block of them, and all else has a single thread.
//
// Together, they all run the same code on the same numbers, and one of them writes. In a shared loop they are apart,
// and each takes its own passes. Every sum has a fixed order, so a run repeats.
#pragma once

#include "kernels/chain/launch.hpp"
#include "kernels/lanes/scalar.hpp"

#ifdef MC_SHARES_ROWS
#include "kernels/lanes/ledger.hpp"
#endif

#ifndef MC_TEAMS
#define MC_TEAMS 0
#endif

namespace manychain::kernels {

/// From one row of a chain to the next. A team's rows lie side by side, so that its loads coalesce.
template <class Real>
constexpr Offset kRowStride = MC_TEAMS != 0 ? 1 : tile_width(Lanes<Real>::kCount);

/// Keeps a GPU's compiler from working the address out again in each pass of a loop.
template <class T>
MC_FN T* fixed(T* address) {
#if defined(__CUDACC_RTC__)
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

/// What `independent` says of a shared loop's passes, if it is neither false nor true.
constexpr int kLongIndependentPasses = 2;

}  // namespace manychain::kernels

#if MC_TEAMS

#include "kernels/lanes/block_team.hpp"

#else

/// A loop whose passes may run at once if `independent` holds.
#define MC_SHARED_FOR(team, i, begin, end, independent) \
  static_cast<void>(independent);                       \
  MC_NO_GPU_UNROLL for (int i = (begin); (i) < (end); ++(i))  // NOLINT(bugprone-macro-parentheses)
/// The same for passes that have nothing to share themselves.
#define MC_FLAT_FOR MC_SHARED_FOR

namespace manychain::kernels {

struct Team {
#ifdef MC_SHARES_ROWS
  MC_FN void join(const Launch& launch, int /*chain*/) { helpers = launch.helpers; }
#else
  MC_FN static void join(const Launch& /*launch*/, int /*chain*/) {}
#endif
  MC_FN static void climb(Offset /*rows*/) {}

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
  /// Adds to a row of adjoints, if that `exists`. Several threads may add to one, but all must call this equally often.
  template <class Real>
  MC_FN void add(double* rows, int row, bool exists, Real amount) const {
    if (exists) accumulate(rows + row * kRowStride<Real>, amount);
  }
  /// The sum in an adjoint, which then starts again.
  template <class Real>
  MC_FN static Real take(double* from) {
    const Real sum = Lanes<Real>::load(from);
    store(from, Real(0));
    return sum;
  }
  /// Adds a whole number to a tally, or to none if it is null. Such sums are exact in any order, so any threads may
  /// call it.
  template <class Real>
  MC_FN void count(double* to, Real amount) const {
    if (to != nullptr) accumulate(to, amount);
  }

  MC_FN const Team* operator->() const { return this; }
  [[nodiscard]] MC_FN Team view() const { return *this; }

#ifdef MC_SHARES_ROWS
  Helpers* helpers = nullptr;  // of a chain on a CPU
  Ledger* ledger = nullptr;    // of a helper's copy of it
#endif

 private:
  template <class Real>
  MC_FN void accumulate(double* to, Real amount) const {
#ifdef MC_SHARES_ROWS
    if (ledger != nullptr) return ledger->note(to, amount);
#endif
    store(to, Lanes<Real>::load(to) + amount);
  }
};

/// Follows a team as it splits and joins.
using TeamView = Team;

}  // namespace manychain::kernels

#endif
