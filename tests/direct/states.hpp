// Seeded states, in which each unknown is ordinary or at one of the extremes of its support.
#pragma once

#include <random>
#include <span>
#include <string>

#include "tests/direct/oracle.hpp"

namespace manychain::test {

/// A step that is small beside the local scale.
constexpr double kNudge = 0x1p-16;

class StateMaker {
 public:
  /// For each unknown of the component: one of its extremes, counted round, or this.
  using Choices = std::vector<int>;
  static constexpr int kOrdinary = -1;

  StateMaker(const Component& component, const std::string& seed);

  [[nodiscard]] WideState make(const Choices& choices);
  /// The same state with new ordinary values for those unknowns, which must ascend.
  [[nodiscard]] WideState with_ordinary(WideState state, std::span<const Vertex> unknowns);
  [[nodiscard]] int count_extremes(const WideLaw& law);
  /// From 0 up to `end`.
  [[nodiscard]] int pick(std::size_t end) { return static_cast<int>(random_() % end); }

 private:
  double uniform(double from, double to);
  Wide ordinary(const WideLaw& law);
  Wides extremes(const WideLaw& law);

  const Component& component_;
  std::mt19937_64 random_;
};

/// The length over which a density near that value changes: the distance to a bound, or to 0 from far out. It is 1 for
/// a whole number. A density times this is roughly a probability.
[[nodiscard]] Wide local_scale(const WideState& state, Vertex unknown);
[[nodiscard]] WideState nudged(WideState state, Vertex unknown);

/// "1.25", "exp(-800.1)" or "1 - exp(-40.2)"
[[nodiscard]] std::string describe(const Wide& x);

}  // namespace manychain::test
