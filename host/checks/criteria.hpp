// DIC, WAIC and Pareto-smoothed leave-one-out cross-validation (Vehtari, Gelman and Gabry 2017).
#pragma once

#include <string>

#include "host/checks/statistics.hpp"
#include "manychain/summary.hpp"

namespace manychain::checks {

class CriteriaBuilder {
 public:
  /// One observation's log likelihood: its mean and variance over all draws, and a sample whose positions are the same
  /// draws for every observation.
  void add(const std::string& name, double mean, double variance, const Numbers& sample);
  [[nodiscard]] Criteria finish();

 private:
  Criteria criteria_;
  Numbers means_;
  Numbers variances_;
  Numbers fits_;       // log mean likelihoods
  Numbers deviances_;  // by draw
};

}  // namespace manychain::checks
