// Simulated data and whole studies as plain values.
#pragma once

#include <string>
#include <vector>

#include "bindings/common/request.hpp"
#include "manychain/study.hpp"

namespace manychain::bindings {

struct Simulated {
  std::vector<SimulatedSet> sets;
  std::vector<std::string> names;     // of the true values
  std::vector<std::string> warnings;  // reworded
};

/// `sets` is their number as the user gave it.
[[nodiscard]] Simulated simulate(const Request& request, const Simulation& how, double sets);

struct Studied {
  std::string json;  // these three reworded
  std::string table;
  std::vector<std::string> warnings;  // on the files
};

/// `table` names a CSV file to write, unless it is empty. The callbacks are as for `fit`.
[[nodiscard]] Studied study(const Request& request, const Simulation& how, double sets, const std::string& table);

}  // namespace manychain::bindings
