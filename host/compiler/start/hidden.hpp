// Starts for nodes that are summed out jointly, whose constraints a search of single changes is slow to meet.
#pragma once

#include "host/compiler/marginalise/marginal.hpp"
#include "host/compiler/start/inits.hpp"
#include "host/compiler/start/proposals.hpp"

namespace manychain::start {

/// The `given` values, and for each joint component that has none of those, the values along a random path of the
/// circuit. It has no edge that is impossible whatever the parameters are. A lone node is among them if the data leave
/// it one value.
[[nodiscard]] Inits with_hidden_states(const marginalise::Marginal& marginal, Inits given, Proposals& proposals);

}  // namespace manychain::start
