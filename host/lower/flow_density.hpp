// The log density of a flow's members as a function of their values, with the summed nodes summed out.
#pragma once

#include "host/lower/tape.hpp"

namespace manychain::lower {

/// Adds it to `total`, up to a constant.
void add_flow_density(Context& context, ir::Writer& writer, const Value& total);
/// Adds its derivatives to the adjoints of the nodes that it reads.
void pull_flow_density(Context& context, ir::Writer& writer);

}  // namespace manychain::lower
