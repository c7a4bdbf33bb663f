// Modes that differ only in which element of an array has which value.
#pragma once

#include "host/engine/run/ensemble.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// Adds a note if the kept draws show such elements among the monitors and the witnesses.
void note_swapped_labels(const Job& job, const Ensemble& chains, Summary& summary);

}  // namespace manychain::run
