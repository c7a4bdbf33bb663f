// States in which few data are left to some flat node, as one with an empty class of a mixture is.
#pragma once

#include "host/compiler/propriety/predictors.hpp"

namespace manychain::propriety {

struct Pushed {
  graph::Values values;
  Vertex first = graph::kNone;  // that has moved
};

/// Puts each discrete unknown and each threshold at one end of its range, where that is possible. None if none moves.
[[nodiscard]] std::optional<Pushed> push_selectors(const Point& point, plan::Dependents& dependents, bool upwards);

}  // namespace manychain::propriety
