// The values at which a simulation is made.
#pragma once

#include "host/compiler/graph/graph.hpp"

namespace manychain::study {

/// Adds them to `data`, which must hold the design. A key of `values` is a name or a part of one, such as "b[2]".
/// Throws InputError unless each is of an unknown of the design that is no response.
void add_true_values(const graph::Graph& design, const data::Arrays& values, const data::Names& responses,
                     data::Arrays& data);

}  // namespace manychain::study
