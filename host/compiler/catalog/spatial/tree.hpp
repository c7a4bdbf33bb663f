// A binary tree over the areas of a map, whose branches are compact regions.
#pragma once

#include "host/compiler/catalog/contrasts.hpp"
#include "host/compiler/catalog/spatial/map.hpp"

namespace manychain::catalog::spatial {

struct Tree {
  std::vector<int> leaves;  // areas
  std::vector<Fork> forks;  // each before those of its branches
  /// By fork: the sum over the edges of the size of the weight, times the squared difference that its contrast makes.
  /// It is 0 for a fork between components.
  Numbers stiffnesses;

  /// The contrasts of values by area, and then their mean.
  [[nodiscard]] Numbers contrasts_of(const Numbers& values) const;
};

/// One tree over those components, or one for each. The depth grows with the logarithm of the size.
[[nodiscard]] std::vector<Tree> grow_trees(const Map& map, const std::vector<std::vector<int>>& components, bool joins);

}  // namespace manychain::catalog::spatial
