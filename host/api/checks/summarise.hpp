// Predictions and criteria from the chains of a finished run.
#pragma once

#include "host/api/checks/rewrite.hpp"
#include "host/engine/run/ensemble.hpp"
#include "manychain/summary.hpp"

namespace manychain::checks {

struct Checked {
  std::vector<Prediction> predictions;
  std::optional<Criteria> criteria;
  std::vector<std::string> problems;
  bool interrupted = false;
  bool lacks_draws = false;  // the chains kept too few for these figures
};

/// From the moments and the kept draws.
[[nodiscard]] Checked summarise(const Extras& extras, const run::Job& job, const RunOptions& options,
                                run::Ensemble& chains);

/// Adds the figures to a summary that is otherwise complete. If they lack draws, the chains go on to give more.
void complete(Checked checked, const Extras& extras, const run::Job& job, const RunOptions& options,
              run::Ensemble& chains, Summary& summary);

}  // namespace manychain::checks
