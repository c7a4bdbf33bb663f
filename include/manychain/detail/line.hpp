// The map from the real line, where samplers move, to the bounds of a coordinate.
#pragma once

#include "manychain/detail/run.hpp"
#include "manychain/real.hpp"

namespace manychain {

/// The interval in which a coordinate lies. A finite end belongs to it.
struct Bounds {
  double lower = -kernels::kInfinity;
  double upper = kernels::kInfinity;
};

namespace detail {

template <class Real>
MC_FN auto is_within(const Real& x, Bounds bounds) {
  return x >= bounds.lower && x <= bounds.upper && abs(x) < kInfinity;
}

/// A logistic between two bounds, and an exponential from one. The origin of the line stands for 0 if that lies
/// inside, since only there are doubles dense enough for a narrow target far from its bounds.
class Line {
 public:
  MC_FN explicit Line(Bounds bounds) : lower_(bounds.lower), upper_(bounds.upper) {
    // Such a bound would shrink the line by more than tuning can make up for, so it is only a wall.
    if (is_centred() && lower_ < -kRemote) lower_ = -kInfinity;
    if (is_centred() && upper_ > kRemote) upper_ = kInfinity;
  }

  /// The value at y. Adds the logarithm of the map's slope, up to a constant.
  template <class Base, int Count>
  [[nodiscard]] MC_FN Number<Base, Count> value(const Number<Base, Count>& y, Number<Base, Count>& log_jacobian) const {
    if (!has_lower() && !has_upper()) return y;
    Image<Base> image = !has_lower() || !has_upper() ? exponential(y.value)
                        : is_centred()               ? centred_logistic(y.value)
                                                     : logistic(y.value);
    // On a bound a density is often 0, infinite or not a number, though the line has not come to an end.
    if (has_lower()) image.value = kernels::greater(image.value, Base(lower_ + resolution_at(lower_)));
    if (has_upper()) image.value = kernels::lesser(image.value, Base(upper_ - resolution_at(upper_)));
    log_jacobian += y.through(image.log_slope, [&] { return image.growth; });
    return y.through(image.value, [&] { return image.slope; });
  }

  /// The inverse, which is infinite on a bound.
  [[nodiscard]] double position(double x) const {
    if (!has_lower() && !has_upper()) return x;
    return is_centred() ? std::log1p(-x / lower_) - std::log1p(-x / upper_) : log_odds(x);
  }

  /// The value whose log odds between two bounds, or log distance from one, is t.
  [[nodiscard]] double value_at_odds(double t) const {
    Number<double> unused = 0;
    return value(Number<double>(is_centred() ? t - log_odds(0) : t), unused).value;
  }

 private:
  static constexpr double kRemote = 1e30;

  template <class Base>
  struct Image {
    Base value;
    Base slope;
    Base log_slope;
    Base growth;  // the slope of that
  };

  [[nodiscard]] MC_FN bool has_lower() const { return lower_ > -kInfinity; }
  [[nodiscard]] MC_FN bool has_upper() const { return upper_ < kInfinity; }
  /// Distances are then in units of the bounds, and those of a minute one would overflow.
  [[nodiscard]] MC_FN bool is_centred() const { return lower_ < -1 / kRemote && upper_ > 1 / kRemote; }

  [[nodiscard]] MC_FN static double resolution_at(double bound) {
    return kernels::greater(kEpsilon * kernels::abs(bound), kSmallestStep);
  }

  [[nodiscard]] double log_odds(double x) const {
    return (has_lower() ? std::log(x - lower_) : 0) - (has_upper() ? std::log(upper_ - x) : 0);
  }

  template <class Base>
  [[nodiscard]] MC_FN Image<Base> exponential(Base y) const {
    const double sign = has_lower() ? 1 : -1;
    const double bound = has_lower() ? lower_ : upper_;
    if (is_centred()) {
      const Base x = -bound * kernels::expm1(sign * y);
      return {x, sign * (x - bound), sign * y, Base(sign)};
    }
    const Base distance = kernels::exp(sign * y);
    return {bound + sign * distance, distance, sign * y, Base(sign)};
  }

  /// From the nearer bound. The root keeps a small share of a vast width from underflowing.
  template <class Base>
  [[nodiscard]] MC_FN Image<Base> logistic(Base y) const {
    const Base root = kernels::exp(-0.5 * kernels::abs(y));
    const Base rest = 1 / (1 + root * root);
    const Base distance = (upper_ - lower_) * root * root * rest;
    return {kernels::select(y < 0, lower_ + distance, upper_ - distance), distance * rest,
            2 * kernels::log(rest) - kernels::abs(y), kernels::select(y < 0, 2 * rest - 1, 1 - 2 * rest)};
  }

  /// The same curve, shifted and written so that nothing cancels near 0.
  template <class Base>
  [[nodiscard]] MC_FN Image<Base> centred_logistic(Base y) const {
    const Base sign = kernels::select(y < 0, Base(-1), Base(1));
    const Base decay = kernels::exp(-sign * y);
    const Base behind = decay * kernels::select(y < 0, Base(1 / upper_), Base(-1 / lower_));
    const Base unit = 1 / (behind + kernels::select(y < 0, Base(-1 / lower_), Base(1 / upper_)));
    return {-sign * kernels::expm1(-sign * y) * unit, decay * (1 / upper_ - 1 / lower_) * unit * unit,
            2 * kernels::log(unit) - sign * y, sign * (2 * behind * unit - 1)};
  }

  double lower_;
  double upper_;
};

}  // namespace detail
}  // namespace manychain
