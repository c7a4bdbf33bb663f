#pragma once

#include "host/compiler/lower/context.hpp"

namespace manychain::lower {

/// Defines a procedure of (begin, end) that updates those targets of a group in order, and returns its number.
[[nodiscard]] int define_update(Context& context, int group);

}  // namespace manychain::lower
