#pragma once

#include <vector>

#include "host/compiler/ir/program.hpp"
#include "host/compiler/plan/layout.hpp"

namespace manychain::lower {

/// The plan as procedures over tables. Their code depends on the model's text and structure, but not on its sizes or
/// on the values of its data.
[[nodiscard]] ir::Program lower(const graph::Graph& graph, const plan::Plan& plan, const plan::Layout& layout,
                                const std::vector<graph::Monitor>& monitors);

}  // namespace manychain::lower
