#pragma once

#include "host/api/categories/labels.hpp"
#include "manychain/model.hpp"

namespace manychain::api {

/// As `Model::variables`.
[[nodiscard]] std::vector<Variable> variables_of(const graph::Graph& graph, const categories::Labelling& labelling);

}  // namespace manychain::api
