// The normalising constant of a posterior that has been sampled.
#pragma once

#include "host/engine/tempering/particles.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// Whether the particles' estimate is as precise as a run to that ESS asks.
[[nodiscard]] bool has_precise_evidence(const Particles& particles, double ess);

/// Particles go to the posterior from a reference that is fitted to it, or from the prior if that fails, or costs less
/// for a posterior that `has_modes`. They must end with the summary's means. Adds the evidence to it, or else a
/// problem. `chains` are at the posterior, with these settings for their cold rung.
void add_evidence(const Job& job, const Host& host, const Ensemble& chains, std::span<const double> settings,
                  bool has_modes, Summary& summary);

}  // namespace manychain::run
