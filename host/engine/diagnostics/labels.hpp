// What a summary says of modes, and of those that differ only in which element of an array has which value.
#pragma once

#include "host/engine/run/ensemble.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// Adds a note if there are several. `names` are of values in which they differ, and `method` has weighed them. A
/// share is of a region, which may hold modes that the chains pass between by themselves.
void note_modes(std::vector<double> shares, const std::vector<std::string>& names, const std::string& method,
                Summary& summary);

/// Adds a note if the kept draws show elements that swap labels among the monitors and the witnesses.
void note_swapped_labels(const Job& job, const Ensemble& chains, Summary& summary);

}  // namespace manychain::run
