#pragma once

#include "host/compiler/graph/graph.hpp"
#include "manychain/model.hpp"

namespace manychain::api {

/// As `Model::variables`.
[[nodiscard]] std::vector<Variable> variables_of(const graph::Graph& graph);

}  // namespace manychain::api
