#pragma once

#include <vector>

#include "host/engine/run/ensemble.hpp"

namespace manychain::test {

using ChainValues = std::vector<std::vector<double>>;  // [chain][row]

inline ChainValues values_of(const run::Ensemble& chains) {
  const kernels::Rows rows = chains.shape().rows;
  const std::vector<double> all = chains.read({0, chains.shape().chains});
  ChainValues values;
  for (auto first = all.begin(); first != all.end(); first += rows.count())
    values.emplace_back(first, first + rows.values);
  return values;
}

}  // namespace manychain::test
