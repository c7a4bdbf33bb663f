// Spreads starts out, so that chains which agree have come from different places.
#pragma once

#include "host/compiler/start/effects.hpp"
#include "host/compiler/start/inits.hpp"
#include "host/compiler/start/state.hpp"

namespace manychain::start {

/// Where the unknowns without an initial value head for.
enum class Aim { kNearby, kPriorCentre, kPriorDraw };

/// Moves each unknown towards its aim, as far as the data tolerate. Draws come from another quarter of each prior for
/// four successive values of `round`. The state stays possible, unless the search subsamples. Returns how much log
/// density all moves were allowed to cost.
double disperse(Search& search, State& state, const Inits& inits, std::span<const Role> roles, Aim aim, int round);

}  // namespace manychain::start
