// Draws from a node's law.
#pragma once

#include "host/compiler/lower/context.hpp"

namespace manychain::lower {

/// A variate with that many logarithms. It is NaN where the parameters are not allowed.
[[nodiscard]] Value draw_from(ir::Writer& writer, const catalog::Law<catalog::Symbolic>& law, const Value& stream,
                              int logarithms);

/// One of MC_VARIATES, of those arguments and then the law's parameters.
[[nodiscard]] Value call_variate(Primitive variate, catalog::Law<catalog::Symbolic> law, std::vector<Value> arguments);

}  // namespace manychain::lower
