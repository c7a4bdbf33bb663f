// A small hierarchical model, whose warm-up has tuning, a choice of samplers and HMC.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "manychain/model.hpp"

namespace manychain::test {

inline ModelFiles schools() {
  return {.text =
              "model { mu ~ dnorm(0, 0.25)  sigma ~ dunif(0, 3)\n"
              "  for (j in 1:4) { theta[j] ~ dnorm(mu, 1 / sigma^2)  y[j] ~ dnorm(theta[j], 0.5) } }",
          .monitors = {"mu,sigma"},
          .arrays = {{"y", {{1.5, -0.3, 0.8, 2.1}}}}};
}

/// Every figure that should repeat.
inline std::string figures(Summary summary) {
  summary.seconds = {};
  nlohmann::json all{nlohmann::json::parse(to_json(summary)), summary.log_weights};
  for (const Parameter& parameter : summary.parameters) all.push_back({parameter.draws, parameter.histogram});
  return all.dump();
}

}  // namespace manychain::test
