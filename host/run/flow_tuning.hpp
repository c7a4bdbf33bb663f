// A flow's settings from the pooled tallies of all chains.
#pragma once

#include <span>

#include "host/run/job.hpp"

namespace manychain::run {

/// These take the flow's own part of the tallies and settings.
void begin_flow_settings(const Flow& flow, std::span<double> settings);

/// Keeps the metric.
void restart_trajectories(const Flow& flow, std::span<double> settings);

struct FlowRound {
  double draws = 0;         // in all chains
  bool recentres = false;   // which changes the coordinates, so that their covariance is then only a guess
  bool is_rescued = false;  // whether other updates free the chains that trajectories cannot move
};

void retune_flow(const Flow& flow, const FlowRound& round, std::span<const double> tallies, std::span<double> settings);

}  // namespace manychain::run
