#pragma once

#include <string>

#include "host/lower/columns.hpp"

namespace manychain::lower {

/// Defines a procedure of (begin, end) that updates those targets of a group in order, and returns its name.
[[nodiscard]] std::string define_update(Context& context, int group);

}  // namespace manychain::lower
