// The log density of HMC's members as a function of their values, with the summed nodes summed out.
#pragma once

#include "host/compiler/lower/tape.hpp"

namespace manychain::lower {

/// Adds it to `total`, up to a constant.
void add_hmc_density(Context& context, ir::Writer& writer, const Value& total);
/// Adds its derivatives to the adjoints of the nodes that it reads.
void differentiate_hmc_density(Context& context, ir::Writer& writer);

}  // namespace manychain::lower
