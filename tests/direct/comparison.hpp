// Compares a probe with the oracle, at ordinary and extreme states of one component after another.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/direct/joined.hpp"

namespace manychain::test {

struct Findings {
  /// For each component and check that failed, the most probable state at which it did.
  std::vector<std::string> failures;
  /// By check: how often it was made with a tolerance that is small enough to mean something.
  std::map<std::string, int> made;
};

/// `tamper` may change each answer, to plant a fault.
[[nodiscard]] Findings compare_with_oracle(const JoinedModel& model, int seed,
                                           const std::function<void(api::Probe::Answer&)>& tamper = nullptr);

}  // namespace manychain::test
