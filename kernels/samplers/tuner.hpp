#pragma once

#include "kernels/lanes/team.hpp"

namespace manychain::kernels {

/// One update's link to the tuning on the host: settings that all chains share, and as many tallies per chain.
template <class Real>
struct Tuner {
  const double* settings;
  double* tallies;
  double* impossible = nullptr;  // a tally that the updates of one relation share
  TeamView team = {};

  [[nodiscard]] MC_FN Tuner counting_in(const Tuner& counter) const {
    return {settings, tallies, counter.tallies, team};
  }

  MC_FN void count_impossible(Real proposals) const { team->count(impossible, proposals); }

  /// Adds a whole number to its first tally, which other updates may share.
  MC_FN void count(Real amount) const { team->count(tallies, amount); }

  MC_FN void tally(int index, Real amount) const {
    double* row = tallies + index * kRowStride<Real>;
    team->store(row, Lanes<Real>::load(row) + amount);
  }
};

}  // namespace manychain::kernels
