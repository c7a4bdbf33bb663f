// The place of summed-out states in a sweep.
#pragma once

#include "host/compiler/plan/plan.hpp"

namespace manychain::plan {

/// Gives a plan, whose groups are chosen, its marginal. Unless that is empty, it gets its HMC too. With `is_needed`,
/// a marginal is kept even if no update gains by it.
void sum_out(const Graph& graph, bool is_needed, Plan& plan);

/// Whether an exact draw from the circuit does all that the group's update could.
[[nodiscard]] bool is_drawn_by_circuit(const Plan& plan, const Group& group);
/// Whether a program needs the group's update, since the circuit does not always draw in its place.
[[nodiscard]] bool has_own_update(const Plan& plan, const Group& group);

}  // namespace manychain::plan
