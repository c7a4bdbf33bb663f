// A simulation study as one HTML page.
#pragma once

#include <string>
#include <vector>

#include "manychain/study.hpp"

namespace manychain::report {

constexpr std::size_t kPlottedParameters = 24;
constexpr std::size_t kPlottedSets = 300;

/// One fit's estimate of one parameter.
struct Recovery {
  double truth = 0;
  double mean = 0;
  double lower = 0;  // of its 95% interval
  double upper = 0;
};

/// `recoveries` are of the first parameters in the first sets.
[[nodiscard]] std::string study_page(const Study& study, const std::vector<std::vector<Recovery>>& recoveries,
                                     const std::string& model_name, const std::string& model_text);

}  // namespace manychain::report
