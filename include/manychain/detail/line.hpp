// The map from the real line, where samplers move, to the bounds of a coordinate.
#pragma once

#include "manychain/detail/run.hpp"
#include "manychain/real.hpp"
// After real.hpp, which sets the width of a pack.
#include "kernels/math/transform.hpp"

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

/// The transform of a coordinate's bounds, which keeps values off them.
class Line {
 public:
  MC_FN explicit Line(Bounds bounds) : ends_(without_remote(bounds)), transform_(ends_.lower, ends_.upper) {}

  /// The value at y. Adds the logarithm of the map's slope, up to a constant.
  template <class Base, int Count>
  [[nodiscard]] MC_FN Number<Base, Count> value(const Number<Base, Count>& y, Number<Base, Count>& log_jacobian) const {
    if (transform_.is_identity()) return y;
    const auto own = Number<Base, (Count > 0 ? 1 : 0)>::of(y.value, [](int /*input*/) { return Base(1); });
    const auto x = transform_.from_line(own);
    const auto log_slope = transform_.log_jacobian(own);
    log_jacobian += y.through(log_slope.value, [&] { return log_slope.by(0); });
    return y.through(inside(x.value), [&] { return x.by(0); });
  }

  [[nodiscard]] MC_FN double position(double x) const {
    return transform_.to_line(x, transform_.log_above_lower(x) - transform_.log_below_upper(x));
  }

  /// The value whose log odds between two bounds, or log distance from one, is t.
  [[nodiscard]] double value_at_odds(double t) const { return inside(transform_.from_log_odds(t)); }

 private:
  /// A start is drawn between the ends, and a chain could not find its way in from such a one. So it is only a wall.
  [[nodiscard]] MC_FN static Bounds without_remote(Bounds bounds) {
    constexpr double kRemote = 1e30;
    if (bounds.lower > -1 / kRemote || bounds.upper < 1 / kRemote) return bounds;
    return {bounds.lower < -kRemote ? -kInfinity : bounds.lower, bounds.upper > kRemote ? kInfinity : bounds.upper};
  }

  [[nodiscard]] MC_FN static double resolution_at(double bound) {
    return kernels::greater(kEpsilon * kernels::abs(bound), kSmallestStep);
  }

  /// On a bound a density is often 0, infinite or not a number, though the line has not come to an end.
  template <class Base>
  [[nodiscard]] MC_FN Base inside(Base x) const {
    if (ends_.lower > -kInfinity) x = kernels::greater(x, Base(ends_.lower + resolution_at(ends_.lower)));
    if (ends_.upper < kInfinity) x = kernels::lesser(x, Base(ends_.upper - resolution_at(ends_.upper)));
    return x;
  }

  Bounds ends_;
  kernels::Transform<double> transform_;
};

}  // namespace detail
}  // namespace manychain
