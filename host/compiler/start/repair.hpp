#pragma once

#include "host/compiler/start/state.hpp"

namespace manychain::start {

/// Moves unknowns, never raising the count of violated factors, until there is none. Throws InputError, naming a factor
/// and its values, if that many passes in a row get no nearer.
void repair(Search& search, State& state, int patience);

}  // namespace manychain::start
