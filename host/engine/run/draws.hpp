// Ways to read the draws of an ensemble.
#pragma once

#include <vector>

#include "host/engine/run/ensemble.hpp"

namespace manychain::run {

/// The first watched quantities now, in `count` of the chains, as [chain][value].
[[nodiscard]] std::vector<double> read_watched(const Job& job, const Ensemble& chains, int count, int values);

/// About `most` of a watched quantity's kept draws. Those of two quantities belong together, position by position.
[[nodiscard]] std::vector<double> sample_of(const Ensemble& chains, int quantity, int most);
[[nodiscard]] std::vector<double> sample_of(const std::vector<double>& all, int chains, int most);

/// Every `stride`th place of kept draws, as [chain][draw].
[[nodiscard]] std::vector<std::vector<double>> by_chain(const std::vector<double>& kept, int chains, int stride);

}  // namespace manychain::run
