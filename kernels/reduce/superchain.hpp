// The reduction over chains, as a functor that Thrust maps on a GPU and a plain loop maps on a CPU.
#pragma once

#include "kernels/chain/launch.hpp"

namespace manychain::kernels {

/// One quantity over the chains of one superchain. For chain c, m is its mean, and v = S / n + (m - mean)^2 is its
/// mean squared distance from the superchain's mean.
struct SuperchainMoments {
  double mean = 0;             // of m
  double mean_squares = 0;     // of S
  double spread_of_means = 0;  // sum of (m - mean)^2
  double spread_of_v = 0;      // sum of (v - mean of v)^2
  double cross = 0;            // sum of (m - mean) (v - mean of v)
};

/// Result number i is for row first_mean + i / superchains, and superchain i % superchains. Chains are added in
/// order, so a result does not depend on threads or tiles.
struct ReduceSuperchain {
  const double* state = nullptr;
  Rows rows;
  int tile_width = 0;
  int superchains = 0;
  int chains_each = 0;
  int first_mean = 0;
  int first_squares = -1;  // -1 for tallies, which have none
  double draws = 1;

  MC_FN SuperchainMoments operator()(Offset result) const {
    const auto quantity = static_cast<int>(result / superchains);
    const Offset first = result % superchains * chains_each;
    const auto mean_of = [&](int c) { return state[rows.position(tile_width, first + c, first_mean + quantity)]; };
    const auto squares_of = [&](int c) {
      return state[rows.position(tile_width, first + c, first_squares + quantity)];
    };

    SuperchainMoments out;
    const double origin = mean_of(0);  // keeps a constant exact, and a large mean from drowning its spread
    for (int c = 0; c < chains_each; ++c) out.mean += mean_of(c) - origin;
    out.mean = origin + out.mean / chains_each;
    if (first_squares < 0) return out;

    double mean_v = 0;
    for (int c = 0; c < chains_each; ++c) {
      const double distance = mean_of(c) - out.mean;
      const double v = squares_of(c) / draws + distance * distance;
      const double step = v - mean_v;
      mean_v += step / (c + 1);
      out.mean_squares += squares_of(c) / chains_each;
      out.spread_of_means += distance * distance;
      out.spread_of_v += step * (v - mean_v);
      out.cross += distance * v;
    }
    return out;
  }
};

}  // namespace manychain::kernels
