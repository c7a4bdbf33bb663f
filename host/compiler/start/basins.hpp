// Other modes of one node's conditional. A sharp one is far too narrow for a random step to land in.
#pragma once

#include "host/compiler/start/state.hpp"

namespace manychain::start {

/// Looks along the continuous node's line, from a quarter of `length` to eight times it, for a peak beyond a valley.
/// The node moves there if that is at most `tolerance` below the peak on its own side. Returns whether it has moved.
/// Each factor counts `weight` times.
[[nodiscard]] bool cross_valley(State& state, Vertex node, const plan::Reach& reach, double weight, double length,
                                double tolerance);

}  // namespace manychain::start
