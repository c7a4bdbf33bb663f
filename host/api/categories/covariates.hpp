// Data that a model reads by level, as `height` in `alpha[j] ~ dnorm(b * height[j], tau)`.
#pragma once

#include <optional>

#include "host/api/categories/coding.hpp"
#include "host/api/categories/uses.hpp"

namespace manychain::categories {

struct Covariate {
  /// A column whose labels say which level each row of its table is about.
  struct Key {
    std::string name;  // in words
    std::vector<std::string> labels;
  };

  std::string name;
  std::size_t extent = 0;
  std::optional<Key> key;
};

/// Without those that are the same for all levels. `has_order` tells that the user gave the levels their order.
[[nodiscard]] std::vector<Covariate> covariates_of(const Group& group, bool has_order, const Uses& uses,
                                                   const data::Arrays& data, const data::Usage& usage);

}  // namespace manychain::categories
