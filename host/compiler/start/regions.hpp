// Starts in the separate regions that an observed function can leave of a few unknowns, as `dinterval(a * b, 2)` does.
#pragma once

#include <optional>

#include "host/compiler/start/state.hpp"

namespace manychain::start {

/// Whether the model is small and has such a function.
[[nodiscard]] bool may_have_regions(const Search& search);

/// A draw of all unknowns from the prior that is possible as it is, and fits the data not far worse than a state with
/// that log likelihood. Repairs would tend to the same region each time.
[[nodiscard]] std::optional<State> draw_possible_state(Search& search, double usual_log_likelihood);

}  // namespace manychain::start
