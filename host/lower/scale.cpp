#include "host/lower/scale.hpp"

namespace manychain::lower {
namespace {

/// A value that has rounded onto its bound counts as lying one rounding error inside it. From any farther out on the
/// line, no local move could bring it back.
Value log_distance(const Value& distance, const Value& bound) {
  return log(kernels::greater(distance, 0x1p-53 * abs(bound) + kernels::kSmallestNormal));
}

}  // namespace

Scale::Scale(const catalog::Law<catalog::Symbolic>& law, int logarithms)
    : discrete_(law.distribution->is_discrete()), logarithms_(logarithms) {
  if (discrete_) return;
  lower_ = law.lower();
  upper_ = law.upper();
}

Value Scale::to_line(const Value& x, const Value& site) const {
  if (discrete_) return x + ir::call(ir::Type::kReal, "c.jitter", {site});
  if (logarithms_ > 0) return logarithms_ == 1 ? log(x) : log(x) - log1m(x);
  if (!lower_ && !upper_) return x;
  return (lower_ ? log_distance(x - *lower_, *lower_) : 0) - (upper_ ? log_distance(*upper_ - x, *upper_) : 0);
}

Value Scale::from_line(const Value& y) const {
  if (discrete_) return floor(y);
  if (logarithms_ == 1) return ir::carry(kernels::greater(exp(y), Value(kernels::kSmallestNormal)), y);
  if (logarithms_ == 2) return ir::carry(ilogit(y), log(ilogit(y)), log1m(ilogit(y)));
  if (lower_ && upper_) return *lower_ + (*upper_ - *lower_) * ilogit(y);
  if (lower_) return *lower_ + exp(y);
  return upper_ ? *upper_ - exp(-y) : y;
}

Value Scale::log_jacobian(const Value& y) const {
  if (lower_ && upper_) return -abs(y) - 2 * logistic_tail(y);
  if (lower_) return y;
  return upper_ ? -y : 0;
}

}  // namespace manychain::lower
