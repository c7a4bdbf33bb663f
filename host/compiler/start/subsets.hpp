// Some of the factors that a node reaches, to stand for all where there are many.
#pragma once

#include "host/compiler/plan/dependents.hpp"

namespace manychain::start {

/// Evenly spread ones, if there are more.
[[nodiscard]] std::vector<graph::Vertex> some_of(const std::vector<graph::Vertex>& all, std::size_t most);

/// Up to `most` factors in stages, of which the first has `first` and each later one doubles the number so far. Each
/// is spread over all, and has the changed vertices that it needs and no earlier one has. Of a long
/// recursion they are the first factors, since a late one needs all that came before.
[[nodiscard]] std::vector<plan::Reach> stages_of(const graph::Graph& graph, const plan::Reach& reach, std::size_t first,
                                                 std::size_t most);

}  // namespace manychain::start
