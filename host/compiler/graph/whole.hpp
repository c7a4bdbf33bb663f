#pragma once

#include <algorithm>
#include <cmath>

#include "host/compiler/graph/form_builder.hpp"

namespace manychain::graph {

/// For a count, a size or an index: the whole number that x misses only by round-off, as 0.29 * 100 does, or else x.
[[nodiscard]] inline double without_round_off(double x) {
  const double whole = std::round(x) + 0.0;  // not -0
  return std::abs(x - whole) <= std::max(1e-9, 1e-14 * std::abs(whole)) ? whole : x;
}

[[nodiscard]] inline Scalar without_round_off(Scalar x) {
  if (!x.is_known() || without_round_off(x.number) == x.number) return x;
  return {x.kind, kNone, without_round_off(x.number)};
}

}  // namespace manychain::graph
