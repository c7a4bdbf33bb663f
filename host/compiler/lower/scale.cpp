#include "host/compiler/lower/scale.hpp"

namespace manychain::lower {
namespace {

/// Only bounds that can lie on both sides of 0 are ever shifted.
double least_shift(catalog::Support support, bool bounds_move) {
  constexpr double kFarOff = 1e6;
  constexpr double kNextToZero = 1e-200;
  if (support != catalog::Support::kReal && support != catalog::Support::kBetween) return kernels::kInfinity;
  return bounds_move ? kFarOff : kNextToZero;
}

}  // namespace

Scale::Scale(const catalog::Law<catalog::Symbolic>& law, int logarithms, bool bounds_move)
    : discrete_(law.distribution->is_discrete()),
      logarithms_(logarithms),
      lower_(discrete_ ? std::nullopt : law.lower()),
      upper_(discrete_ ? std::nullopt : law.upper()),
      transform_(lower_.value_or(-kernels::kInfinity), upper_.value_or(kernels::kInfinity),
                 least_shift(law.distribution->support, bounds_move)) {}

Value Scale::to_line(const Value& x, const Value& site) const {
  if (discrete_) return (x.get() == origin_.get() ? 0 : x - origin_) + ir::call(Primitive::jitter, {site});
  Value above_lower = transform_.log_above_lower(x);
  Value below_upper = transform_.log_below_upper(x);
  if (lower_ && logarithms_ >= 1) above_lower = select(*lower_ == 0, log(x), above_lower);
  if (upper_ && logarithms_ == 2) below_upper = select(*upper_ == 1, log1m(x), below_upper);
  return transform_.to_line(x, above_lower - below_upper);
}

Value Scale::from_line(const Value& y) const {
  if (discrete_) return origin_ + floor(y);
  Value x = transform_.from_line(y);
  if (logarithms_ == 0 || !lower_) return x;
  const Value log_width = upper_ ? log(*upper_ - *lower_) : 0;
  const Value held = kernels::greater(x, Value(kernels::kSmallestNormal));
  const Value logarithm = select(*lower_ == 0, upper_ ? log_width + log(ilogit(y)) : y, log(held));
  if (logarithms_ == 1 || !upper_) return ir::carry(held, logarithm);
  return ir::carry(held, logarithm, select(*upper_ == 1, log_width + log1m(ilogit(y)), log1m(held)));
}

}  // namespace manychain::lower
