#pragma once

#include <vector>

#include "host/compiler/start/state.hpp"

namespace manychain::start {

/// Gives each discrete unknown that is alike in all starts another value in one of them, where the data allow that.
/// Chains that cannot get from the one to the other then disagree, and do not pass for converged.
void vary_discrete_nodes(Search& search, std::vector<State>& states);

}  // namespace manychain::start
