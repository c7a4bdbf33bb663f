// Laplace's approximation to a conditional: the normal with its mode and its curvature there.
#pragma once

#include "kernels/math/point.hpp"
#include "kernels/math/special.hpp"

namespace manychain::kernels {

/// Newton's method in up to `Most` coordinates, with derivatives from three points on each axis and on each diagonal
/// between two. A lane that has settled repeats its last round, and so does not depend on how long the others take.
/// All loops run to `Most`, since one whose bounds vary is not unrolled in time to keep a GPU's arrays off its stack.
template <class Real, int Most>
class LaplaceFit {
 public:
  using Vector = Point<Real, Most>;

  MC_FN void begin(const Vector& start, int size) {
    size_ = size;
    round_ = 0;
    best_log_density_ = -kInfinity;
    is_settled_ = Mask<Real>(false);
    MC_UNROLL_POINT
    for (int i = 0; i < Most; ++i) {
      centre_.at[i] = best_.at[i] = start.at[i];
      widths_.at[i] = kFirstWidth;
    }
  }

  [[nodiscard]] MC_FN Mask<Real> is_settled() const { return is_settled_; }

  [[nodiscard]] MC_FN Real trial(int i) const {
    const bool moves = sign_ != 0 && (i == row_ || i == column_);
    return moves ? centre_.at[i] + static_cast<double>(sign_) * widths_.at[i] : centre_.at[i];
  }

  /// Takes the log density at the trial. Returns whether the fit is finished.
  MC_FN bool observe(Real log_density) {
    if (sign_ == 0) at_centre_ = log_density;
    if (sign_ == 1) ahead_ = log_density;
    if (sign_ == -1) take_differences(log_density);
    sign_ = sign_ == 1 ? -1 : 1;
    if (row_ < size_) return false;
    row_ = sign_ = 0;
    return end_round();
  }

  /// The standard normals that `from_normals` maps to that point.
  [[nodiscard]] MC_FN Vector to_normals(const Vector& point) const {
    Vector normals = point;
    MC_UNROLL_POINT
    for (int j = 0; j < Most; ++j) {
      if (j >= size_) continue;
      normals.at[j] = -slopes_.at[j];
      MC_UNROLL_POINT
      for (int i = 0; i < Most; ++i) {
        if (i >= j && i < size_)
          normals.at[j] = normals.at[j] + cell(i, j) * ((point.at[i] - centre_.at[i]) / widths_.at[i]);
      }
    }
    return normals;
  }

  [[nodiscard]] MC_FN Vector from_normals(Vector point) const {
    MC_UNROLL_POINT
    for (int j = Most - 1; j >= 0; --j) {
      if (j >= size_) continue;
      point.at[j] = point.at[j] + slopes_.at[j];
      MC_UNROLL_POINT
      for (int i = 0; i < Most; ++i) {
        if (i > j && i < size_) point.at[j] = point.at[j] - cell(i, j) * point.at[i];
      }
      point.at[j] = point.at[j] / cell(j, j);
    }
    MC_UNROLL_POINT
    for (int i = 0; i < Most; ++i) point.at[i] = centre_.at[i] + widths_.at[i] * point.at[i];
    return point;
  }

  /// Of the point that those normals give, up to a constant. It is not finite unless the density curved downwards.
  [[nodiscard]] MC_FN Real log_density(const Vector& normals) const {
    Real total = 0;
    MC_UNROLL_POINT
    for (int i = 0; i < Most; ++i) {
      if (i < size_) total = total + log(cell(i, i) / widths_.at[i]) - 0.5 * square(normals.at[i]);
    }
    return total;
  }

 private:
  static constexpr double kFirstWidth = 0.1;
  static constexpr int kMostRounds = 12;
  static constexpr double kNearPeak = 4;            // in variances. The normal is centred a step further on
  static constexpr double kLeastFactor = 1.0 / 32;  // by which a round changes a width
  static constexpr double kMostFactor = 1 << 14;

  [[nodiscard]] MC_FN Real cell(int i, int j) const { return cells_.at[i * (i + 1) / 2 + j]; }
  MC_FN Real& cell(int i, int j) { return cells_.at[i * (i + 1) / 2 + j]; }

  /// The loops stand in for an index, which would move the arrays to a GPU's stack.
  MC_FN void take_differences(Real behind) {
    const Real curvature = (at_centre_ - ahead_) + (at_centre_ - behind);
    MC_UNROLL_POINT
    for (int i = 0; i < Most; ++i) {
      if (i >= size_) continue;
      slopes_.at[i] = select(Mask<Real>(i == row_ && i == column_), 0.5 * (ahead_ - behind), slopes_.at[i]);
      MC_UNROLL_POINT
      for (int j = 0; j < Most; ++j) {
        if (j <= i) cell(i, j) = select(Mask<Real>(i == row_ && j == column_), curvature, cell(i, j));
      }
    }
    column_ = column_ < row_ ? column_ + 1 : 0;
    if (column_ == 0) ++row_;
  }

  /// Turns the curvatures into the Cholesky factor L of the precision, and the slopes g into L^-1 g. Returns the
  /// squared length of that, which is Newton's step in standard deviations.
  MC_FN Real factorise(const Vector& along_axes) {
    Real distance = 0;
    MC_UNROLL_POINT
    for (int i = 0; i < Most; ++i) {
      if (i >= size_) continue;
      MC_UNROLL_POINT
      for (int j = 0; j < Most; ++j) {
        if (j > i) continue;
        Real rest = j == i ? cell(i, i) : 0.5 * (cell(i, j) - along_axes.at[i] - along_axes.at[j]);
        MC_UNROLL_POINT
        for (int k = 0; k < Most; ++k) {
          if (k < j) rest = rest - cell(i, k) * cell(j, k);
        }
        cell(i, j) = j == i ? sqrt(rest) : rest / cell(j, j);
        slopes_.at[i] = j == i ? slopes_.at[i] / cell(i, i) : slopes_.at[i] - cell(i, j) * slopes_.at[j];
      }
      distance = distance + square(slopes_.at[i]);
    }
    return distance;
  }

  MC_FN bool end_round() {
    Vector along_axes{};
    Mask<Real> are_widths_near(true);  // to the standard deviations
    Mask<Real> is_local(true);
    MC_UNROLL_POINT
    for (int i = 0; i < Most; ++i) {
      if (i >= size_) continue;
      along_axes.at[i] = cell(i, i);
      are_widths_near = are_widths_near && cell(i, i) > 1.0 / 64 && cell(i, i) < 8;
      is_local = is_local && cell(i, i) < 1 / square(kLeastFactor);
    }
    const Real distance = factorise(along_axes);
    const Mask<Real> has_gained = at_centre_ > best_log_density_ - 1;
    const Mask<Real> is_hopeless = Mask<Real>(round_ == 0) && !has_gained;
    is_settled_ = is_settled_ || is_hopeless || (has_gained && are_widths_near && distance < kNearPeak);
    if (++round_ == kMostRounds || !any_lane(!is_settled_)) return true;

    const Mask<Real> advances = has_gained && !is_settled_;
    const Mask<Real> retreats = !has_gained && !is_settled_;
    const Mask<Real> steps = advances && is_local && distance < kInfinity;
    const Vector peak = from_normals(Vector{});
    best_log_density_ = select(advances, at_centre_, best_log_density_);
    MC_UNROLL_POINT
    for (int i = 0; i < Most; ++i) {
      const Real curvature = greater(along_axes.at[i], Real(1 / square(kMostFactor)));
      const Real factor = select(curvature < 1 / square(kLeastFactor), 1 / sqrt(curvature), Real(kLeastFactor));
      widths_.at[i] = select(advances, widths_.at[i] * factor, widths_.at[i]);
      best_.at[i] = select(advances, centre_.at[i], best_.at[i]);
      const Real nearer = best_.at[i] + 0.25 * (centre_.at[i] - best_.at[i]);
      centre_.at[i] = select(steps, peak.at[i], select(retreats, nearer, centre_.at[i]));
    }
    return false;
  }

  Vector centre_{};
  Vector best_{};    // the last centre that was not much worse than the one before it
  Vector widths_{};  // of the differences, and the units of the slopes and cells
  Vector slopes_{};
  Point<Real, Most*(Most + 1) / 2> cells_{};
  Real best_log_density_ = 0;
  Real at_centre_ = 0;
  Real ahead_ = 0;
  Mask<Real> is_settled_{false};
  int size_ = 0;
  int round_ = 0;
  int row_ = 0;  // these three say where the trial is, which is the centre if the sign is 0
  int column_ = 0;
  int sign_ = 0;
};

}  // namespace manychain::kernels
