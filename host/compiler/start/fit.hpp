#pragma once

#include "host/compiler/start/inits.hpp"
#include "host/compiler/start/state.hpp"

namespace manychain::start {

/// Moves the continuous unknowns with most children, one by one in a random order, to the best of values of all sizes
/// and of those in the data. With `scales_only` the others stay, which finds modes that explain the data as noise. The
/// state stays possible, unless the search subsamples.
void fit_to_data(Search& search, State& state, const Inits& inits, bool scales_only);

/// A flat prior has no scale of its own, so its starts are spread around a value that suits the data.
void fit_flat_nodes(Search& search, State& state, const Inits& inits);

}  // namespace manychain::start
