// A node's coordinate on the real line.
#pragma once

#include "host/compiler/lower/context.hpp"
#include "kernels/math/transform.hpp"

namespace manychain::lower {

/// The transform of its bounds, joined to the logarithms that it carries.
class Scale {
 public:
  /// `logarithms` is how many the node carries. The shift jumps as a bound crosses 0, so bounds that move along with
  /// the node get it only when they are far off.
  Scale(const catalog::Law<catalog::Symbolic>& law, int logarithms, bool bounds_move = false);

  /// Counts whole numbers from x, so that a huge one leaves its coordinate the digits after the point.
  void count_from(const Value& x) { origin_ = x; }

  /// A whole number is spread over [x, x + 1) by a uniform from `site`.
  [[nodiscard]] Value to_line(const Value& x, const Value& site) const;
  [[nodiscard]] Value from_line(const Value& y) const;
  [[nodiscard]] Value log_jacobian(const Value& y) const { return transform_.log_jacobian(y); }
  /// What `log_jacobian` leaves out, since it does not depend on y.
  [[nodiscard]] Value log_constant() const { return transform_.log_constant(); }

 private:
  bool discrete_;
  int logarithms_;
  std::optional<Value> lower_;
  std::optional<Value> upper_;
  kernels::Transform<Value> transform_;
  Value origin_;
};

}  // namespace manychain::lower
