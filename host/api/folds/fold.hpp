// One fit without some observations, and its predictions of them.
#pragma once

#include <array>

#include "host/api/batch/populations.hpp"
#include "host/api/folds/plan.hpp"

namespace manychain::folds {

/// The logarithm of a mean over draws.
struct Density {
  static constexpr std::size_t kBatches = 32;
  /// With fewer deciding draws, the largest terms may be yet to come, and the error says little.
  static constexpr double kFewestDeciding = 20;

  double logarithm = 0;
  double deciding = 0;  // (sum of terms)^2 / sum of their squares
  /// What each batch of draws adds to its error. Those of one fit can be added up, with their correlation.
  std::array<double, kBatches> errors{};

  [[nodiscard]] bool is_known() const { return deciding >= kFewestDeciding; }
  [[nodiscard]] double mcse() const;
  /// Becomes the product of both.
  void multiply(const Density& other);
};

struct FoldFit {
  std::vector<Density> densities = {};  // by target, unless it was refused
  std::string refusal = {};             // NOLINT(readability-redundant-string-init): lets callers leave it out
  std::vector<std::string> problems = {};
};

/// The observations leave the likelihood, but keep their values where other nodes read them.
[[nodiscard]] FoldFit fit_without(const api::Problem& whole, const std::vector<Target>& targets,
                                  api::batch::Slot& slot);

}  // namespace manychain::folds
