// Small models that are fitted with criteria and predictions.
#pragma once

#include <limits>

#include "manychain/model.hpp"

namespace manychain::test {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

inline Model checked(const std::string& relations, Arrays arrays, Predict predict = Predict::kPosterior) {
  return Model::load({.text = "model {\n m ~ dnorm(0, 1)\n" + relations + "}",
                      .monitors = {"m"},
                      .arrays = std::move(arrays),
                      .predict = predict,
                      .criteria = predict != Predict::kPrior});
}

/// Each observation has a parameter of its own, with that precision.
inline Summary fit_of_groups(const std::vector<double>& y, double precision, const RunOptions& options = {}) {
  return checked("for (i in 1:length(y)) { u[i] ~ dnorm(0, tau)  y[i] ~ dnorm(u[i], 1) }",
                 {{"y", {y}}, {"tau", {{precision}}}})
      .run(options);
}

}  // namespace manychain::test
