#include "host/compiler/start/proposals.hpp"

#include <algorithm>
#include <cmath>

namespace manychain::start {

using kernels::kInfinity;
using kernels::kNaN;

Line::Line(const Law& law) : lower_(law.lower()), upper_(law.upper()) {
  // Bounds far off on both sides of 0 only stand for a flat prior.
  constexpr double kFar = 1000;
  if (lower_.value_or(-kInfinity) < -kFar && upper_.value_or(kInfinity) > kFar) lower_ = upper_ = std::nullopt;
}

double Line::coordinate(double x) const {
  if (is_linear()) return x;
  return (lower_ ? std::log(x - *lower_) : 0) - (upper_ ? std::log(*upper_ - x) : 0);
}

double Line::value(double y) const {
  if (lower_ && upper_) {
    const double distance = (*upper_ - *lower_) * kernels::ilogit(-std::abs(y));
    return y < 0 ? *lower_ + distance : *upper_ - distance;
  }
  if (lower_) return *lower_ + std::exp(y);
  return upper_ ? *upper_ - std::exp(-y) : y;
}

double Proposals::draw_for_level(const Law& law) {
  constexpr double kWidestLog = 7;
  if (law.distribution->is_discrete()) {
    const double lower = law.lower().value_or(0);
    const double log_count = std::min(kWidestLog, std::log(law.upper().value_or(kInfinity) - lower + 2));
    return lower + std::floor(std::expm1(log_count * std::abs(signed_uniform())));
  }
  const Line line(law);
  const double y = kWidestLog * signed_uniform();
  return line.value(line.is_linear() ? std::sinh(y) : y);
}

double Proposals::draw(const Law& law) {
  if (law.distribution->is_level) return draw_for_level(law);
  const double x = law.distribution->draw(next(), law.arguments);
  return x >= law.from.value_or(-kInfinity) && x <= law.to.value_or(kInfinity) ? x : kNaN;
}

std::vector<double> Proposals::draws(const Law& law, std::size_t count) {
  std::vector<double> found;
  found.reserve(count);
  for (std::size_t attempt = 0; attempt < 4 * count && found.size() < count; ++attempt) {
    if (const double x = draw(law); std::isfinite(x)) found.push_back(x);
  }
  std::ranges::sort(found);
  return found;
}

double Proposals::from_prior(const Law& law, std::optional<int> quarter) {
  constexpr double kFarthest = 8;
  double x = kNaN;
  if (!quarter && law.distribution->has_fast_inverse && !law.from && !law.to) {
    x = law.call(law.distribution->formulas.numeric.call_quantile, 0.5);
  } else if (const std::vector<double> sample = draws(law, quarter ? 4 : 9); !sample.empty()) {
    x = sample[quarter ? *quarter % sample.size() : sample.size() / 2];
  }
  if (!std::isfinite(x)) return typical(law);
  if (law.distribution->is_discrete() || Line(law).is_linear()) return x;
  const double usual = to_line(law, typical(law));
  return std::isfinite(usual) ? from_line(law, std::clamp(to_line(law, x), usual - kFarthest, usual + kFarthest)) : x;
}

std::pair<double, double> Proposals::range(const Law& law) {
  const std::vector<double> sample = draws(law, 32);
  return sample.empty() ? std::pair(kNaN, kNaN) : std::pair(sample.front(), sample.back());
}

double Proposals::nudged(const Law& law, double x) {
  if (law.distribution->is_discrete()) return x;
  const double share = signed_uniform();
  const double width = std::min(1.0, law.upper().value_or(kInfinity) - law.lower().value_or(-kInfinity));
  const double step = std::copysign(1 + std::abs(share), share) * (x == 0 ? 1e-30 * width : 0x1p-46 * x);
  const double moved = x + step;
  return moved > law.lower().value_or(-kInfinity) && moved < law.upper().value_or(kInfinity) ? moved : x - step;
}

double Proposals::typical(const Law& law) {
  constexpr double kToleratedDrop = 10;
  if (law.distribution->is_level && law.distribution->is_discrete())
    return std::min(law.lower().value_or(0) + 1, law.upper().value_or(kInfinity));
  const std::vector<double> draws = this->draws(law, 5);
  const double median = draws.empty() ? kNaN : draws[draws.size() / 2];
  if (law.distribution->is_discrete()) return draws.empty() ? std::ceil(law.lower().value_or(0)) : median;

  const double origin = from_line(law, 0);
  const double drop = law.log_density(median) - law.log_density(origin);
  // A gamma of tiny shape has its median near 0, where its density is huge but that of the logarithm is not.
  const double drop_on_line = drop - (!Line(law).is_linear() ? std::abs(std::min(to_line(law, median), 0.0)) : 0);
  return drop > kToleratedDrop && drop_on_line > kToleratedDrop ? median : origin;
}

double Proposals::near(const Law& law, double x, double reach) {
  const double step = reach * signed_uniform();
  if (law.distribution->is_discrete())
    return std::round((std::isfinite(x) ? x : 0) + std::copysign(std::exp(std::abs(step)), step));
  const double y = to_line(law, x);
  return from_line(law, (std::isfinite(y) ? y : 0) + step);
}

}  // namespace manychain::start
