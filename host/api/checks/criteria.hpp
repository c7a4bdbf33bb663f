// DIC, WAIC and Pareto-smoothed leave-one-out cross-validation (Vehtari, Gelman and Gabry 2017).
#pragma once

#include "host/api/checks/rewrite.hpp"
#include "host/engine/diagnostics/statistics.hpp"
#include "manychain/summary.hpp"

namespace manychain::checks {

/// All that the criteria need of a sample of one observation's log likelihood, in memory that grows with only the root
/// of its size.
class LikelihoodSample {
 public:
  explicit LikelihoodSample(std::size_t planned_draws);

  void add(double log_likelihood);

  [[nodiscard]] bool is_finite() const { return is_finite_; }
  [[nodiscard]] double log_mean_likelihood() const;
  /// Its elpd_loo and Pareto k.
  [[nodiscard]] std::pair<double, double> leave_out() const;

 private:
  std::size_t room_;
  std::size_t count_ = 0;
  bool is_finite_ = true;
  Numbers least_;  // a heap of the least log likelihoods, which have the largest weights
  LogSum other_weights_;
  LogSum likelihoods_;
};

class CriteriaBuilder {
 public:
  /// One observation, with the mean and variance of its log likelihood over all draws.
  void add(const Point& point, double mean, double variance, const LikelihoodSample& sample);
  /// `deviances` are those of the draws in the samples.
  [[nodiscard]] Criteria finish(const Numbers& deviances);

 private:
  void judge_weights(std::size_t draws);

  Criteria criteria_;
  Numbers means_;
  Numbers variances_;
  Numbers log_predictives_;  // log mean likelihoods
  std::vector<std::string> not_finite_;
};

}  // namespace manychain::checks
