#pragma once

#include <string>

#include "host/compiler/plan/plan.hpp"

namespace manychain::plan {

/// A paragraph for each group: its update, the reason, and the factors of its conditional. Users and tests read it.
[[nodiscard]] std::string explain(const Graph& graph, const Plan& plan);

}  // namespace manychain::plan
