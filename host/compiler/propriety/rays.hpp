// Follows the density as one flat node goes to infinity, which finds the improper tails of scales.
#pragma once

#include "host/compiler/propriety/predictors.hpp"

namespace manychain::propriety {

struct OpenRay {
  enum class Cause {
    kLevel,     // the density does not fall, or no faster than 1 / distance
    kTooFew,    // a width grows, and too few nodes have it to make up for the flat locations
    kExactFit,  // a width shrinks to 0, and other unknowns can match all the data that have it
  };

  Vertex node = graph::kNone;
  bool rises = false;
  Cause cause = Cause::kLevel;
  Vertex child = graph::kNone;  // one that has that width
};

/// The first of those nodes with an infinite mass on one side. It tries them in turn until its budget is spent.
[[nodiscard]] std::optional<OpenRay> find_open_ray(Point& point, plan::Dependents& dependents,
                                                   std::span<const Vertex> nodes);

}  // namespace manychain::propriety
