// Chains whose log density lies far from that of the others, as in a minor mode.
#pragma once

#include <string>
#include <vector>

#include "host/engine/diagnostics/diagnostics.hpp"
#include "host/engine/run/ensemble.hpp"

namespace manychain::run {

/// Whether the mean log density of some chain lies absurdly far from those of most others. Nested R-hat and the tests
/// of agreement cannot see such chains, since they widen the spread within superchains as much as that between them.
/// Few chains are judged by the spread within them, as `whole` and any `batches` give it.
[[nodiscard]] bool has_stray_chain(std::vector<double> log_densities, const Sample& whole, const Batches& batches = {});

/// Whether the chains whose mean log density lies far from the others' have all come back. A chain does so from the
/// heavy tail of a log density, as beside a pole, and not from another mode.
[[nodiscard]] bool have_strays_returned(const Job& job, const Ensemble& chains);

/// For a run that has a stray chain: the monitors in which it differs most.
[[nodiscard]] std::string describe_strays(const Job& job, const Ensemble& chains);

}  // namespace manychain::run
