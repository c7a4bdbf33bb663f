#pragma once

#include <string>
#include <vector>

namespace manychain::output {

/// The monitors of one variable.
struct Family {
  std::string name;
  std::vector<std::size_t> values;                // their positions among all
  std::vector<std::vector<std::size_t>> indices;  // of each, from 1
};

/// Splits names such as "y[3,1]", which need not be adjacent.
[[nodiscard]] std::vector<Family> families_of(const std::vector<std::string>& names);

}  // namespace manychain::output
