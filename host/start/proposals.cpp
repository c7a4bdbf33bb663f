#include "host/start/proposals.hpp"

#include <algorithm>
#include <cmath>

namespace manychain::start {

using kernels::kInfinity;
using kernels::kNaN;

double to_line(const Law& law, double x) {
  const std::optional<double> lower = law.lower();
  const std::optional<double> upper = law.upper();
  if (!lower && !upper) return x;
  return (lower ? std::log(x - *lower) : 0) - (upper ? std::log(*upper - x) : 0);
}

double from_line(const Law& law, double y) {
  const std::optional<double> lower = law.lower();
  const std::optional<double> upper = law.upper();
  if (lower && upper) return *lower + (*upper - *lower) * kernels::ilogit(y);
  if (lower) return *lower + std::exp(y);
  return upper ? *upper - std::exp(-y) : y;
}

double Proposals::draw(const Law& law) {
  const double x = law.distribution->draw(next(), law.arguments);
  return x >= law.from.value_or(-kInfinity) && x <= law.to.value_or(kInfinity) ? x : kNaN;
}

double Proposals::typical(const Law& law) {
  constexpr std::size_t kDraws = 5;
  constexpr double kToleratedDrop = 10;
  std::vector<double> draws;
  for (std::size_t attempt = 0; attempt < 4 * kDraws && draws.size() < kDraws; ++attempt) {
    if (const double x = draw(law); std::isfinite(x)) draws.push_back(x);
  }
  std::ranges::sort(draws);
  const double median = draws.empty() ? kNaN : draws[draws.size() / 2];
  if (law.distribution->is_discrete()) return draws.empty() ? std::ceil(law.lower().value_or(0)) : median;

  const double origin = from_line(law, 0);
  const double drop = law.log_density(median) - law.log_density(origin);
  // A gamma of tiny shape has its median near 0, where its density is huge but that of the logarithm is not.
  const double drop_on_line = drop - (law.lower() || law.upper() ? std::abs(std::min(to_line(law, median), 0.0)) : 0);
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
