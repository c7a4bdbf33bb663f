// Large hidden counts, which pin the rates on either side of them far more tightly than the data do.
#pragma once

#include "host/compiler/plan/targets.hpp"

namespace manychain::plan {

/// Each scales some counts and rates at once, so that binomial and Poisson counts stay in proportion to their means.
/// `choices` is as for `choose_ties`.
[[nodiscard]] std::vector<Target> choose_ridges(const Graph& graph, const std::vector<Use>& uses,
                                                const std::vector<int>& choices);

}  // namespace manychain::plan
