// The unknowns of an intrinsic CAR. Its areas are the leaves of a binary tree, and each fork has the contrast between
// the means of its two branches (a Haar basis). So a sum of 0 holds by construction, and an area depends on few
// unknowns.
#pragma once

#include <cmath>
#include <vector>

namespace manychain::catalog {

/// The leaves from `begin` to `middle`, against those from there to `end`.
struct Fork {
  int begin = 0;
  int middle = 0;
  int end = 0;

  /// Of each leaf on that side. Their squares add up to 1.
  [[nodiscard]] double coefficient(bool is_left) const {
    const double left = middle - begin;
    const double right = end - middle;
    return is_left ? std::sqrt(right / (left * (left + right))) : -std::sqrt(left / (right * (left + right)));
  }
};

/// What a Gaussian field needs to take the areas for its variables, in which the precision is sparse. It has vertices.
struct Contrasts {
  std::vector<Fork> forks;
  /// One for each fork, and then the mean. If the areas sum to 0, a standard normal that nothing reads takes the place
  /// of the mean, so that a field has as many unknowns as variables.
  std::vector<int> unknowns;
  std::vector<int> areas;       // by leaf
  std::vector<int> deviations;  // by leaf: the area less the mean of its component, or -1. The prior reads these
  /// The vertices that lead from the unknowns to the areas, and factors that cancel but for powers of the precision.
  int first = 0;
  int end = 0;
  bool sums_to_zero = false;
  bool is_gaussian = true;
  std::vector<double> trend = {};  // by leaf: a slope that the prior leaves flat, as a walk of second order does
};

}  // namespace manychain::catalog
