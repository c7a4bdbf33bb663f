// Draws from a node's law.
#pragma once

#include "host/lower/columns.hpp"

namespace manychain::lower {

/// A variate with that many logarithms. It is NaN where the parameters are not allowed.
[[nodiscard]] Value draw_from(ir::Writer& writer, catalog::Law<catalog::Symbolic> law, const Value& stream,
                              int logarithms);

/// `function` of those arguments and then the law's parameters. Its name has `{}` for the distribution's type.
[[nodiscard]] Value call_variate(ir::Type type, const std::string& function, catalog::Law<catalog::Symbolic> law,
                                 std::vector<Value> arguments);

}  // namespace manychain::lower
