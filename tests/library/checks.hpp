#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <vector>

#include "manychain/errors.hpp"
#include "manychain/summary.hpp"
#include "tests/support/statistics.hpp"

namespace manychain::test {

using testing::HasSubstr;

/// Enough chains for an error over its MCSE to be normal.
inline const RunOptions kManyChains{.ess = 20000, .chains = 512};

inline void expect_means(const Summary& summary, const std::vector<double>& exact, double least_ess = kManyChains.ess) {
  EXPECT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
  ASSERT_EQ(summary.parameters.size(), exact.size());
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const Parameter& found = summary.parameters[i];
    EXPECT_NEAR(found.mean, exact[i], largest_z(exact.size()) * found.mcse) << found.name;
    EXPECT_GE(found.ess, least_ess) << found.name;
  }
}

inline void expect_log_evidence(const Summary& summary, double exact) {
  EXPECT_NEAR(summary.log_evidence.value(), exact, largest_z(1) * summary.log_evidence_mcse.value());
  EXPECT_LT(summary.log_evidence_mcse.value(), 0.02);
}

inline void expect_problem(const Summary& summary, const std::string& part) {
  EXPECT_FALSE(summary.converged);
  EXPECT_THAT(summary.problems, testing::Contains(HasSubstr(part)));
}

template <class Kind = InputError, class Action>
void expect_error(const Action& action, const std::string& part) {
  try {
    (void)action();
    ADD_FAILURE() << "no error with: " << part;
  } catch (const Kind& error) {
    EXPECT_THAT(error.what(), HasSubstr(part));
  }
}

inline double normal_cdf(double x) { return 0.5 * std::erfc(-x / std::sqrt(2.0)); }

}  // namespace manychain::test
