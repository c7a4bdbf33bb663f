// One fit without some observations, and its predictions of them.
#pragma once

#include <string>
#include <vector>

#include "host/api/batch/populations.hpp"
#include "host/api/folds/density.hpp"
#include "host/api/folds/plan.hpp"

namespace manychain::folds {

struct FoldFit {
  std::vector<Density> densities = {};  // by target, unless it was refused
  std::string refusal = {};             // NOLINT(readability-redundant-string-init): lets callers leave it out
  std::vector<std::string> problems = {};
};

/// The observations leave the likelihood, but keep their values where other nodes read them.
[[nodiscard]] FoldFit fit_without(const api::Problem& whole, const std::vector<Target>& targets,
                                  api::batch::Slot& slot);

}  // namespace manychain::folds
