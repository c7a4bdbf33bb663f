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
    kHasBeenHot,  // since it was last on the cold rung
    kRows,
    kProposedLogRatio = kHasBeenHot,  // a fitted path has no ladder, and keeps that of a trajectory's end here
  };
  enum Setting {
    kPower,   // at 0 the rung draws from the reference
    kIsCold,  // whether the power is 1
    kRungs,   // of the ladder, on the cold rung
    kWidth,
  };
  enum Tally {
    kSwapRejections,  // the chance of refusing a swap with the next rung
    kRoundTrips,      // on the cold rung
  };
};

/// The table that describes a rung.
struct RungTable {
  enum { kFirstRow, kFirstSetting, kRowsOfState, kSize };
};

}  // namespace manychain::kernels
