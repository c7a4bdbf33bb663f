// Sorts the targets into groups that share their code, and their factors into classes.
#pragma once

#include "host/compiler/plan/plan.hpp"

namespace manychain::plan {

/// Gives a plan, whose uses are known, its crowds, its groups and their cost. Throws InputError if their tables would
/// be too long.
void plan_groups(const Graph& graph, const RunOptions& options, Dependents& dependents, Plan& plan);

}  // namespace manychain::plan
