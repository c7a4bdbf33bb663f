#pragma once

#include "host/lower/columns.hpp"

namespace manychain::lower {

/// Defines the procedures that kernels::Flow calls, and returns the table that describes the flow to it.
[[nodiscard]] Value define_flow(Context& context);

/// Stores each member's part of the Jacobian in `flow_height`, in the rows from `first_row` on.
void store_flow_jacobians(Context& context, ir::Writer& writer, int first_row);

}  // namespace manychain::lower
