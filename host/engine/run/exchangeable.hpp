// Keeps exchangeable unknowns in the same order in all chains.
#pragma once

#include "host/engine/run/ensemble.hpp"

namespace manychain::run {

/// Makes each set ascend in every chain, which changes nothing else. The chains must have no ladder.
void put_in_order(std::span<const Exchangeable> sets, Ensemble& chains);

}  // namespace manychain::run
