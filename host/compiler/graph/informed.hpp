#pragma once

#include <vector>

#include "host/compiler/graph/unroll.hpp"

namespace manychain::graph {

/// For each variable, whether some element of it may have a descendant that is not simply drawn forward. Throws
/// InputError if that holds of the result of `cut` or of a function that replicates a node.
[[nodiscard]] std::vector<bool> find_informed_variables(const Unrolled& unrolled);

}  // namespace manychain::graph
