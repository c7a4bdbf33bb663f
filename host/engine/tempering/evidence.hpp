// The normalising constant of a posterior that has been sampled.
#pragma once

#include "host/engine/tempering/particles.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// Whether the particles' estimate is as precise as a run to that ESS asks.
[[nodiscard]] bool has_precise_evidence(const Particles& particles, double ess);

/// Chains that have draws from the posterior.
struct Sampled {
  const Ensemble& chains;
  std::span<const double> settings;  // those of their cold rung come first
  const ModesState& modes;
};

/// Particles go to the posterior from a reference that is fitted to it, or from the prior, and must end with the
/// chains' means. Adds the evidence to the summary, or else a problem.
void add_evidence(const Job& job, const RunContext& context, const Sampled& sampled, Summary& summary);

}  // namespace manychain::run
