// Spreads starts out, so that chains which agree have come from different places. Each function keeps a state possible.
#pragma once

#include "host/compiler/start/effects.hpp"
#include "host/compiler/start/inits.hpp"
#include "host/compiler/start/state.hpp"

namespace manychain::start {

/// Where the unknowns without an initial value head for.
enum class Aim { kNearby, kPriorCentre, kPriorDraw };

/// Moves each unknown towards its aim, as far as the data tolerate. Draws come from another quarter of each prior for
/// four successive values of `round`.
void disperse(Search& search, State& state, const Inits& inits, std::span<const Role> roles, Aim aim, int round);

/// Moves the continuous unknowns with most children, one by one in a random order, to the best of values of all sizes
/// and of those in the data. With `scales_only` the others stay, which finds modes that explain the data as noise.
void fit_to_data(Search& search, State& state, const Inits& inits, bool scales_only);

}  // namespace manychain::start
