#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "host/compiler/graph/graph.hpp"

namespace manychain::start {

using Inits = std::unordered_map<graph::Vertex, double>;

/// Matches one file's arrays to the unknowns. Throws InputError for a wrong shape or a value for a node that is not
/// sampled, and adds a warning for a name that the model lacks.
[[nodiscard]] Inits match_inits(const graph::Graph& graph, const data::Arrays& arrays,
                                std::vector<std::string>& warnings);

}  // namespace manychain::start
