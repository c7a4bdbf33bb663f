// Trajectories that diverge may miss a part of the target. The nodes' own updates can reach it, and a run must show
// that they did.
#pragma once

#include "host/engine/run/warmup.hpp"

namespace manychain::run {

/// Among the draws that the chains have now.
class Divergences {
 public:
  Divergences(const Job& job, const RunOptions& options, const Ensemble& chains, const Warmup& warmup);

  /// Whether there are some, and the own updates run too.
  [[nodiscard]] bool are_excusable() const { return rate_ > 0 && warmup_.period() > 0; }
  /// The draws per chain in which the own updates have had their chance.
  [[nodiscard]] std::int64_t draws_to_excuse() const;
  /// That every monitor then needs, or 0.
  [[nodiscard]] double tail_ess_to_excuse(double least_ess) const;

  /// Sets their number, and adds a problem unless they are excused.
  void report(double least_ess, Summary& summary) const;

 private:
  const Job& job_;
  const RunOptions& options_;
  const Ensemble& chains_;
  const Warmup& warmup_;
  double rate_;
};

}  // namespace manychain::run
