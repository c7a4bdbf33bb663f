// Predictions and pointwise likelihoods as relations added to the model, so that they run on any back end and for any
// distribution.
#pragma once

#include <string>
#include <vector>

#include "host/graph/monitors.hpp"
#include "manychain/model.hpp"

namespace manychain::checks {

/// What is watched beside the monitors, in this order. Each has the name of its observation.
struct Extras {
  std::vector<graph::Monitor> predictions;
  std::vector<graph::Monitor> likelihoods;
  std::vector<double> observed;  // by prediction
  std::vector<std::string> warnings;
};

/// Builds the graph again with what the checks need. A prior prediction takes the observations out of it.
[[nodiscard]] Extras add_checks(graph::Graph& graph, Predict predict, bool criteria);

}  // namespace manychain::checks
