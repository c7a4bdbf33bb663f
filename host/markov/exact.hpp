// What can be known of a finite chain without simulating it.
#pragma once

#include "host/markov/matrix.hpp"
#include "manychain/markov.hpp"

namespace manychain::markov {

/// With their periods, in the order of their first states. There is at least one.
[[nodiscard]] std::vector<ClosedClass> closed_classes(const Rows& rows);

/// The expected share of a long run from `start` that is spent in each state. It is a stationary distribution.
[[nodiscard]] Distribution limit_from(const Rows& rows, const std::vector<ClosedClass>& classes, int start);

/// The total-variation distance to `limit` after 0 to `steps` steps from `start`.
[[nodiscard]] std::vector<double> distances_to(const Distribution& limit, const Rows& rows, int start, int steps);

}  // namespace manychain::markov
