// Follows the density as one or two flat nodes go to infinity, which finds the improper tails of scales.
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
  Vertex child = graph::kNone;    // one that has that width
  Vertex partner = graph::kNone;  // a flat node that goes with it
};

/// The flat nodes to follow, in the order of their turns.
struct Suspects {
  std::vector<Vertex> scales;  // and whatever else is in no linear predictor
  std::vector<Vertex> linked;  // coefficients under the link of a discrete datum
  std::vector<Vertex> locations;
};

/// The first with an infinite mass on one side, alone or else with a partner. It goes on until its budget is spent.
[[nodiscard]] std::optional<OpenRay> find_open_ray(Point& point, plan::Dependents& dependents,
                                                   const Suspects& suspects);

}  // namespace manychain::propriety
