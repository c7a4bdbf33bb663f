// A predictive density, as the mean of a likelihood over the draws of a fit.
#pragma once

#include <array>
#include <vector>

#include "host/engine/diagnostics/statistics.hpp"

namespace manychain::folds {

struct Density {
  static constexpr std::size_t kBatches = 32;
  /// Below it the largest terms may be yet to come, and the error says little.
  static constexpr double kLeastEss = 20;

  double logarithm = 0;
  double ess = 0;  // Kish's: (sum of terms)^2 / sum of their squares
  /// What each batch of draws adds to the error of the logarithm. Those of one fit can be added up, with their
  /// correlation.
  std::array<double, kBatches> errors{};

  [[nodiscard]] bool is_known() const { return ess >= kLeastEss; }
  [[nodiscard]] double mcse() const;
  /// Becomes the product of both.
  void multiply(const Density& other);
};

/// It keeps batch means, whose batches are whole chains or long stretches of them.
class MeanLikelihood {
 public:
  /// `logarithms` are as [place][chain].
  void add(const std::vector<double>& logarithms, std::size_t chains);

  [[nodiscard]] bool is_finite() const { return is_finite_; }
  [[nodiscard]] Density density() const;

 private:
  std::array<checks::LogSum, Density::kBatches> sums_;
  std::array<double, Density::kBatches> counts_{};
  checks::LogSum total_;
  checks::LogSum squares_;
  bool is_finite_ = true;
};

}  // namespace manychain::folds
