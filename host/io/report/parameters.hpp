// What every kind of table shows of one value: its name with labels, and its quantiles. `Value` is a Parameter, a
// Prediction or a row of a DrawsSummary.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "manychain/summary.hpp"

namespace manychain::report {

/// The indices of a name with the labels in their places, as "north,2". Empty if there are no labels.
[[nodiscard]] std::string label_of(const std::string& name, const std::vector<std::string>& labels);
/// As "y[north,2]". A label that could pass for an index stands in quotes, and control characters become spaces.
[[nodiscard]] std::string labelled(const std::string& name, const std::vector<std::string>& labels);

template <class Value>
std::string shown_name(const Value& value) {
  if constexpr (requires { value.labels; }) return labelled(value.name, value.labels);
  return value.name;
}

/// "2.5" for 0.025.
[[nodiscard]] std::string per_cent(double probability);

/// Those that were chosen, ascending and each once, or else the usual ones.
[[nodiscard]] std::vector<double> shown_probabilities(std::vector<double> chosen = {});

template <class Value>
std::vector<double> probabilities_in(const std::vector<Value>& values) {
  std::vector<double> chosen;
  if (!values.empty()) {
    for (const auto& quantile : values[0].chosen_quantiles) chosen.push_back(quantile.first);
  }
  return shown_probabilities(chosen);
}

/// NaN if the value has none at that probability.
template <class Value>
double quantile_at(const Value& value, double probability) {
  if constexpr (requires { value.chosen_quantiles; }) {
    if (value.chosen_quantiles.contains(probability)) return value.chosen_quantiles.at(probability);
  }
  const auto usual = std::ranges::find(kQuantileLevels, probability);
  return usual != kQuantileLevels.end() ? value.quantiles.at(usual - kQuantileLevels.begin()) : NAN;
}

}  // namespace manychain::report
