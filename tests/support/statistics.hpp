#pragma once

#include <cmath>
#include <cstddef>

namespace manychain::test {

constexpr double kFalseAlarm = 1e-4;  // of one test, with all its comparisons

/// The |z| that none of that many comparisons should pass (Bonferroni). Needs hundreds of chains.
inline double largest_z(std::size_t comparisons) {
  double z = 0;
  while (std::erfc(z / std::sqrt(2.0)) * static_cast<double>(comparisons) > kFalseAlarm) z += 0.001;
  return z;
}

}  // namespace manychain::test
