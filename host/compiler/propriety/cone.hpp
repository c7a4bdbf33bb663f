// The recession cone: the directions in which predictors let their columns go without end. Each function takes its
// operations from `work_left`, and has no answer if they would exceed that.
#pragma once

#include <span>

#include "host/compiler/propriety/predictors.hpp"

namespace manychain::propriety {

struct OpenDirection {
  std::vector<Slope> steps;        // of the columns that move
  std::vector<std::size_t> moved;  // the rows that change
};

/// One that changes each row only in a way that the row allows. It has been checked against them all.
[[nodiscard]] std::optional<OpenDirection> find_open_direction(const Predictors& predictors, double& work_left);

[[nodiscard]] std::optional<int> rank_of(std::span<const Predictor* const> rows, double& work_left);

}  // namespace manychain::propriety
