#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/compiler/graph/graph.hpp"

namespace manychain::graph {

/// Runs the data block, then unrolls the model over the data. Throws InputError at the first fault, and adds a
/// warning for data that nothing uses.
[[nodiscard]] Graph build_graph(std::shared_ptr<const bugs::Program> program, data::Arrays data,
                                std::vector<std::string>& warnings);

}  // namespace manychain::graph
