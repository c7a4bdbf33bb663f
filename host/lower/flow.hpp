#pragma once

#include "host/lower/columns.hpp"

namespace manychain::lower {

/// Defines the procedures that kernels::Flow calls, and returns the table that describes the flow to it.
[[nodiscard]] Value define_flow(Context& context);

}  // namespace manychain::lower
