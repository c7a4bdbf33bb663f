// A stretch is the draws since the chains last forgot theirs: a round or window of warm-up, or the sampling so far.
#pragma once

#include <vector>

#include "host/engine/diagnostics/batches.hpp"
#include "host/engine/run/ensemble.hpp"

namespace manychain::run {

/// Its quantities are those that are judged: the monitors, the witnesses and the log density.
struct Stretch {
  Moments earlier;  // of the first `earlier_draws`
  std::int64_t earlier_draws = 0;
  Moments whole;
  std::int64_t draws = 0;
  std::vector<double> log_densities;  // means of chains
  int chains = 0;
  std::vector<Batches> batches = {};      // empty if the chains keep no marks
  double batched_share = 1;               // of the draws
  std::vector<double> folded_rhats = {};  // empty unless the chains are few
  std::vector<double> f_ratios = {};      // empty unless they are many, long, and each a superchain

  [[nodiscard]] int superchains() const { return static_cast<int>(whole[0].size()); }
};

[[nodiscard]] Moments judged_moments(const Job& job, const Ensemble& chains);

[[nodiscard]] Stretch read_stretch(const Job& job, const Ensemble& chains, Moments earlier, std::int64_t earlier_draws);

}  // namespace manychain::run
