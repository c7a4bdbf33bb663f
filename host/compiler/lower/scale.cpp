#include "host/compiler/lower/scale.hpp"

namespace manychain::lower {
namespace {

/// A value that has rounded onto its bound counts as lying one rounding error inside it. From any farther out on the
/// line, no local move could bring it back.
Value log_distance(const Value& distance, const Value& bound) {
  return log(kernels::greater(distance, 0x1p-53 * abs(bound) + kernels::kSmallestNormal));
}

/// log((x - bound) / -bound) for a negative bound, exact both near it and near 0.
Value log_relative_distance(const Value& x, const Value& bound) {
  const Value share = x / bound;
  return select(share < 0.5, log1p(-share), log_distance(x - bound, bound) - log(-bound));
}

}  // namespace

Value positive_from_log(const Value& logarithm) {
  return ir::carry(kernels::greater(exp(logarithm), Value(kernels::kSmallestNormal)), logarithm);
}

Scale::Scale(const catalog::Law<catalog::Symbolic>& law, int logarithms, bool bounds_move)
    : discrete_(law.distribution->is_discrete()), logarithms_(logarithms) {
  if (discrete_) return;
  lower_ = law.lower();
  upper_ = law.upper();
  const catalog::Support support = law.distribution->support;
  if ((!lower_ && !upper_) || (support != catalog::Support::kReal && support != catalog::Support::kBetween)) return;
  const double far = bounds_move ? 1e6 : 1e-200;
  is_shifted_ = lower_.value_or(-kernels::kInfinity) < -far && upper_.value_or(kernels::kInfinity) > far;
  below_ = lower_ ? -1 / *lower_ : 0;
  above_ = upper_ ? 1 / *upper_ : 0;
  stretch_ = select(is_shifted_, kernels::greater(1 / (below_ + above_), Value(1)), 1);
}

Value Scale::to_line(const Value& x, const Value& site) const {
  if (discrete_) return (x.get() == origin_.get() ? 0 : x - origin_) + ir::call(Primitive::jitter, {site});
  if (!lower_ && !upper_) return x;
  Value above_lower = lower_ ? log_distance(x - *lower_, *lower_) : 0;
  Value below_upper = upper_ ? log_distance(*upper_ - x, *upper_) : 0;
  if (lower_ && logarithms_ >= 1) above_lower = select(*lower_ == 0, log(x), above_lower);
  if (upper_ && logarithms_ == 2) below_upper = select(*upper_ == 1, log1m(x), below_upper);
  const Value shifted =
      (lower_ ? log_relative_distance(x, *lower_) : 0) - (upper_ ? log_relative_distance(-x, -*upper_) : 0);
  return select(is_shifted_, stretch_ * shifted, above_lower - below_upper);
}

/// From the nearer one, which loses least.
Value Scale::from_bounds(const Value& y) const {
  if (!lower_) return upper_ ? *upper_ - exp(-y) : y;
  if (!upper_) return *lower_ + exp(y);
  if (lower_->is(0.0)) return *upper_ * ilogit(y);
  const Value distance = (*upper_ - *lower_) * ilogit(-abs(y));
  return select(y < 0, *lower_ + distance, *upper_ - distance);
}

Value Scale::from_zero(const Value& y) const {
  const Value t = y / stretch_;
  if (!upper_) return lower_ ? -*lower_ * expm1(t) : y;
  if (!lower_) return -*upper_ * expm1(-t);
  const Value tail = exp(-abs(t));
  const Value x =
      stretch_ * expm1(-abs(t)) / (stretch_ * select(t < 0, below_ + tail * above_, -(tail * below_ + above_)));
  return kernels::lesser(kernels::greater(x, *lower_), *upper_);
}

Value Scale::from_line(const Value& y) const {
  if (discrete_) return origin_ + floor(y);
  Value x = select(is_shifted_, from_zero(y), from_bounds(y));
  if (logarithms_ == 0 || !lower_) return x;
  const Value log_width = upper_ ? log(*upper_ - *lower_) : 0;
  const Value held = kernels::greater(x, Value(kernels::kSmallestNormal));
  const Value logarithm = select(*lower_ == 0, upper_ ? log_width + log(ilogit(y)) : y, log(held));
  if (logarithms_ == 1 || !upper_) return ir::carry(held, logarithm);
  return ir::carry(held, logarithm, select(*upper_ == 1, log_width + log1m(ilogit(y)), log1m(held)));
}

Value Scale::log_jacobian(const Value& y) const {
  const Value t = y / stretch_;
  if (!lower_ || !upper_) return lower_ ? t : upper_ ? -t : 0;
  const Value log_odds = t + select(is_shifted_, log(-*lower_) - log(*upper_), 0);
  return -abs(log_odds) - 2 * logistic_tail(log_odds);
}

Value Scale::log_constant() const {
  if (!lower_ && !upper_) return 0;
  if (lower_ && upper_) return log(*upper_ - *lower_) - log(stretch_);
  return select(is_shifted_, -log(below_ + above_), 0) - log(stretch_);
}

}  // namespace manychain::lower
