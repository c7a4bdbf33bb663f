// Predictions and pointwise likelihoods as relations added to the model, so that they run on any back end and for any
// distribution.
#pragma once

#include <string>
#include <vector>

#include "host/compiler/graph/build.hpp"
#include "host/compiler/graph/monitors.hpp"
#include "manychain/model.hpp"

namespace manychain::checks {

/// An observation as the criteria list it.
struct Point {
  std::string name;
  std::string observed;
  bool has_likelihood = true;  // otherwise its monitor is a mere 0
  bool can_be_left_out = true;
};

/// What is watched beside the monitors, in this order. Each has the name of its observation.
struct Extras {
  std::vector<graph::Monitor> predictions;
  std::vector<graph::Monitor> likelihoods;
  std::vector<graph::Monitor> held_out;  // the likelihoods of what a fold leaves out, which no check reads
  std::vector<double> observed;          // by prediction
  std::vector<Point> points;             // by likelihood
  /// From an observation to the point that it is a part of, if its hidden states are summed out.
  std::unordered_map<std::string, std::string> joined;
  // Sentences on what is withheld, and why.
  std::vector<std::string> prediction_warnings;
  std::vector<std::string> criteria_warnings;
};

/// Adds to the graph what the checks need. A prior prediction builds another, without the observations.
[[nodiscard]] Extras add_checks(std::unique_ptr<graph::Builder>& builder, Predict predict, bool criteria);

/// Throws InputError if no model can have both.
void require_compatible(Predict predict, bool criteria);

}  // namespace manychain::checks
