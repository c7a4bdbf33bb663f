// A finite chain as a job for the runner.
#pragma once

#include <optional>

#include "host/markov/matrix.hpp"
#include "manychain/markov.hpp"

namespace manychain::markov {

/// The program for every matrix, on either back end.
[[nodiscard]] std::string program_source();

/// What to try when a run has not converged.
[[nodiscard]] std::string advice_for(const std::vector<ClosedClass>& classes);

/// The summary has one parameter for each state: whether the chain is in it. Without `start`, the chains start all
/// over the states.
[[nodiscard]] Summary simulate(const Matrix& matrix, const std::vector<ClosedClass>& classes, std::optional<int> start,
                               const RunOptions& options);

}  // namespace manychain::markov
