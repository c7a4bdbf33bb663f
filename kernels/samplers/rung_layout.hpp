// What the host and tempered chains agree on.
#pragma once

namespace manychain::kernels {

/// A tempered target is reference * ratio^power, which is the posterior at a power of 1.
enum class Path {
  kNone,
  kFromPrior,   // the ratio is the likelihood
  kFromFitted,  // the reference has unit scale in HMC's positions, and hidden states stay summed out
};

/// A chain of a ladder has all its rows, settings and tallies once for each rung, from the cold one to the hottest.
/// These follow those of the plain program.
struct RungLayout {
  enum Row {
    kLogRatio,
    kHasBeenHot,  // since it was last on the cold rung. On a fitted path, the log ratio at a trajectory's end
    kRows,
  };
  enum Setting {
    kPower,   // at 0 the rung draws from the reference; the chance of refusing a swap with the next
    kIsCold,  // whether the power is 1; on the cold rung, the round trips
    kRungs,   // of the ladder, on the cold rung
    kWidth,
  };
};

/// The table that describes a rung.
struct RungTable {
  enum { kFirstRow, kFirstSetting, kRowsOfState, kSize };
};

}  // namespace manychain::kernels
