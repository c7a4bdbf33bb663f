// The map between a node's support and the real line on which slice and Metropolis updates and HMC move.
#pragma once

#include "host/compiler/lower/columns.hpp"

namespace manychain::lower {

/// The logarithm of the distance from one bound, or the log odds between two. Bounds on both sides of 0 may be so far
/// off that such a coordinate could not tell values near 0 apart. It is then shifted to be 0 there, and stretched to
/// have a slope of about 1.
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
  [[nodiscard]] Value log_jacobian(const Value& y) const;
  /// What `log_jacobian` leaves out, since it does not depend on y.
  [[nodiscard]] Value log_constant() const;

 private:
  [[nodiscard]] Value from_bounds(const Value& y) const;
  [[nodiscard]] Value from_zero(const Value& y) const;

  bool discrete_;
  int logarithms_;
  std::optional<Value> lower_;
  std::optional<Value> upper_;
  Value is_shifted_ = ir::truth(false);
  Value below_;  // these two are the inverse distances from 0 to the bounds
  Value above_;
  Value stretch_ = 1;
  Value origin_;
};

/// exp(logarithm), which carries that and never underflows to 0.
[[nodiscard]] Value positive_from_log(const Value& logarithm);

}  // namespace manychain::lower
