// Values that carry their logarithms.
#pragma once

#include "host/compiler/lower/context.hpp"

namespace manychain::lower {

/// Stores a value, and that many of its logarithms in the rows that follow.
void store_carried(ir::Writer& writer, const Value& row, int logarithms, const Value& value);
/// Whether a draw is finite, or its logarithms are.
[[nodiscard]] Value is_usable(const Value& drawn);
/// One or the other, with that many logarithms.
[[nodiscard]] Value select_carried(const Value& mask, const Value& yes, const Value& no, int logarithms);

/// exp(logarithm), which carries that and never underflows to 0.
[[nodiscard]] Value positive_from_log(const Value& logarithm);

}  // namespace manychain::lower
