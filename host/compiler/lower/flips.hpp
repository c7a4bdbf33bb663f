#pragma once

#include "host/compiler/lower/target.hpp"

namespace manychain::lower {

/// The members' values after a proposal of other indicators, with the rest drawn as kernels/samplers/flip.hpp does.
[[nodiscard]] std::vector<Value> flip_indicators(ir::Writer& writer, const Target& target);

}  // namespace manychain::lower
