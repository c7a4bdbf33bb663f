#pragma once

#include "host/start/proposals.hpp"

namespace manychain::start {

/// Moves unknowns one by one, never raising the count of violated factors, until there is none. Throws InputError,
/// naming a factor and its values, if that fails within a bounded effort.
void repair(const graph::Graph& graph, const std::vector<plan::Use>& uses, plan::Dependents& dependents,
            Proposals& proposals, State& state);

}  // namespace manychain::start
