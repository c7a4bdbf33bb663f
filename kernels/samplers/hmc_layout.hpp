// What the host and HMC agree on.
#pragma once

#include "kernels/config.hpp"

namespace manychain::kernels {

/// Short trajectories cross a flat stretch of the posterior by a random walk, and a long one goes straight over it.
constexpr int kLongTrajectoryFactor = 6;

/// Positions in the settings and tallies. Where a comment has two parts, they are of the setting and of the tally in
/// the same position. Times are in units of the metric.
struct HmcLayout {
  static constexpr int kStep = 0;       // the step size; 1 / acceptance, for a mean that stuck chains dominate
  static constexpr int kLength = 1;     // the longest trajectory's time; the criterion's slope in its logarithm
  static constexpr int kCriterion = 2;  // these three are tallies only
  static constexpr int kAcceptance = 3;
  static constexpr int kDivergences = 4;
  static constexpr int kMoving = 5;     // whether trajectories are run
  static constexpr int kSurveying = 6;  // whether the members' moments are tallied
  static constexpr int kPeriod = 7;     // the sweeps between the members' own updates, or 0 for never
  static constexpr int kMostSteps = 8;
  static constexpr int kLongPeriod = 9;  // the sweeps between long trajectories, or 0 for never
  static constexpr int kResting = 10;    // how many of the last members are integrated out, and so do not move

  static constexpr int kWorkTally = kMoving;     // the counted operations of all updates
  static constexpr int kStrainTally = kResting;  // the draws of integrated members that had few digits to spare

  int size;
  int heads;
  int preconditioned = 0;  // the members whose coordinates are those of a Gaussian field
  int stand_ins = 0;       // of that field
  int integrable = 0;      // the last members, which follow those

  /// The settings of a stand-in. Its tallies are the predictor's offset from the origin, the square of that, the
  /// child's slope, and the product of offset and slope.
  enum StandIn { kStandInOrigin, kStandInCentre, kStandInPrecision, kWidthOfStandIn = 4 };

  /// A point near the mean; the offsets from it.
  [[nodiscard]] MC_FN static constexpr int centre(int i) { return 11 + i; }
  /// The diagonal of L; the squared offsets.
  [[nodiscard]] MC_FN constexpr int scale(int i) const { return centre(size) + i; }
  /// What a recentred member's children seem to say of it: that precision times their estimate; its value.
  [[nodiscard]] MC_FN constexpr int tilt(int i) const { return scale(size) + i; }
  /// That precision; the variance that it leaves.
  [[nodiscard]] MC_FN constexpr int information(int i) const { return tilt(size) + i; }
  /// Cell (i, j) of L for j below `columns(i)`; the products of the offsets.
  [[nodiscard]] MC_FN constexpr int cell(int i, int j) const {
    return information(size) + columns(i) * (columns(i) - 1) / 2 + (i - columns(i)) * heads + j;
  }
  [[nodiscard]] MC_FN constexpr int columns(int i) const { return i < heads ? i : heads; }
  [[nodiscard]] MC_FN constexpr int stand_in(int i) const { return cell(size, 0) + kWidthOfStandIn * i; }
  [[nodiscard]] MC_FN constexpr int first_preconditioned() const { return size - integrable - preconditioned; }
  [[nodiscard]] MC_FN constexpr int width() const { return stand_in(stand_ins); }
};

/// The vectors of HMC, each with a row per member. One more row holds the log density between sweeps.
enum HmcVector {
  kCoordinates,
  kCoordinateSlopes,
  kPosition,
  kMomentum,
  kForce,  // the slopes in the position
  kStartPosition,
  kStartForce,
  kStartValues,  // three vectors: the values, and the logarithms that they carry
  kHmcVectors = kStartValues + 3,
  kLogDensityRow = kHmcVectors,  // one row, which follows them
};

/// The table that describes HMC. The members' rows follow it, and then how many logarithms each carries.
struct HmcTable {
  enum {
    kSize,
    kHeads,
    kFirstRow,
    kFirstTally,
    kIsAlone,
    kFirstPreconditioned,
    kEndOfPreconditioned,
    kRungRow,  // these two are 0 unless it is on a fitted path
    kRungSetting,
    kMembers,
  };
};

}  // namespace manychain::kernels
