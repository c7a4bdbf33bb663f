#pragma once

#include <string>
#include <vector>

#include "host/lower/scale.hpp"
#include "host/lower/target.hpp"

namespace manychain::lower {

/// Defines a procedure of (begin, end) that updates those targets of a group in order, and returns its name.
[[nodiscard]] std::string define_update(Context& context, int group);

/// What a slice, Metropolis or block update works with.
struct LineDensity {
  std::vector<Scale> scales;  // by member
  Value function;             // of a coordinate, or of a block's point
};

[[nodiscard]] LineDensity line_density(ir::Writer& writer, const Target& target);

}  // namespace manychain::lower
