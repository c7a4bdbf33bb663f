// The summary's figures for each monitor, from the verdict and the kept draws.
#pragma once

#include "host/engine/diagnostics/verdict.hpp"

namespace manychain::run {

/// Adds the parameters, and notes on what is withheld.
void add_parameters(const Job& job, const RunOptions& options, const Verdict& verdict, const Ensemble& chains,
                    Summary& summary);

/// A chosen quantile with hardly any draws beyond it would be the sample's extreme. This takes those away, with a note.
/// It reads the ESS, so it must come before that is withheld.
void withhold_far_quantiles(int filled_places, const backend::Shape& shape, Summary& summary);

/// Takes the error bar and the ESS from the parameters at these positions, and adds notes that say why.
void withhold_error_bars(const std::vector<int>& positions, Summary& summary);

/// With very many monitors, memory holds fewer draws of each than the ESS promises. The chains then go on for as long
/// again, and the quantiles come from a sketch of all those draws.
void refine_quantiles(const RunOptions& options, double ess, Ensemble& chains, Summary& summary);

}  // namespace manychain::run
