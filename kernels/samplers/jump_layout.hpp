// What the host and the moves of all unknowns at once agree on.
#pragma once

#include "kernels/config.hpp"

namespace manychain::kernels {

/// A jump proposes from a mixture over modes, whatever the chain's values. A slide goes along the line through two
/// modes' centres. Their members are all the unknowns: first those with a coordinate on the real line, and then those
/// that take one of a few values, which is their coordinate.
struct JumpLayout {
  static constexpr int kMostModes = 32;
  static constexpr double kFreedom = 4;  // of the multivariate t that a mode gives the members on the line

  // Positions in the settings and tallies. Each of the first three is set to the sweeps between its moves, or to 0 for
  // never, and tallies how many there were.
  static constexpr int kSurvey = 0;  // which tallies the coordinates
  static constexpr int kJump = 1;
  static constexpr int kSlide = 2;
  static constexpr int kModes = 3;  // how many the mixture has; as a tally, the jumps that were accepted
  /// A tally of the squared lengths of the accepted slides, as shares of their lines.
  static constexpr int kProgress = 4;
  /// The setting that says where the mixture begins among all settings.
  static constexpr int kMixture = kProgress;

  int size;
  int on_line;

  // Positions in the tallies only.

  /// That mode's share of the mixture's density at the chain, before each jump.
  [[nodiscard]] MC_FN static constexpr int visits(int mode) { return 5 + mode; }
  /// Of a member's surveyed coordinates.
  [[nodiscard]] MC_FN static constexpr int sum(int i) { return visits(kMostModes) + i; }
  [[nodiscard]] MC_FN constexpr int squares(int i) const { return sum(size) + i; }
  [[nodiscard]] MC_FN constexpr int width() const { return squares(size); }

  // Positions in the mixture, which follows all other settings. Its modes are equally likely.

  /// The terms of the mode's log density that depend on no value: the logarithms of the sharpnesses on the line, and
  /// those of the chances of a value that is not the favourite.
  [[nodiscard]] MC_FN constexpr int constant(int mode) const { return mode * (1 + 3 * size); }
  /// Or the favourite value.
  [[nodiscard]] MC_FN constexpr int centre(int mode, int i) const { return constant(mode) + 1 + i; }
  /// 1 / scale. Or the chance of taking the favourite outright, where otherwise all values are equally likely.
  [[nodiscard]] MC_FN constexpr int sharpness(int mode, int i) const { return centre(mode, size) + i; }
  /// The log odds of the favourite against any one other value.
  [[nodiscard]] MC_FN constexpr int bonus(int mode, int i) const { return sharpness(mode, size) + i; }
};

/// How a member's coordinate follows from its value.
enum JumpCoordinate {
  kOwnValue,
  kLogOfValue,
  kCarriedLog,
  kCarriedLogit,
  kLogOfCount,  // which is first spread over [x, x + 1)
};

/// The table that describes the members. Each has an entry after the header.
struct JumpTable {
  enum { kSize, kOnLine, kValueRows, kFirstRow, kFirstTally, kMembers };
  enum { kRow, kCoordinate, kFirstChoice, kChoices, kEntry };
};

/// The rows that a move works in. The members' own are the chain's first, and their copies follow the coordinates.
struct JumpRows {
  enum {
    kStartLogDensity,
    kLogCorrection,  // all of the acceptance ratio but the two densities
    kStride,         // of a slide, as a share of its line
    kModeLogDensities,
    kPoint = kModeLogDensities + JumpLayout::kMostModes,
  };
};

/// Before each stage the whole log density is stored, and after it the stored nodes are refreshed.
enum JumpStage { kProposeJump, kSettleJump, kProposeSlide, kSettleSlide, kJumpStages };

}  // namespace manychain::kernels
