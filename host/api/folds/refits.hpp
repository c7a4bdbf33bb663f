// Cross-validation by fitting again, with the folds as populations.
#pragma once

#include "host/api/compiled.hpp"

namespace manychain::folds {

/// Runs the further fits that the problem asks for, and adds their figures to the summary of its own fit.
void add_refits(const api::Problem& problem, const RunOptions& of_run, Summary& summary);

}  // namespace manychain::folds
