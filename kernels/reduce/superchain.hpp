// The reduction of the chains' running moments.
#pragma once

#include "kernels/reduce/pieces.hpp"

namespace manychain::kernels {

/// One quantity over the chains of a superchain or a piece. For chain c, m is its mean, and v = S / n + (m - mean)^2 is
/// its mean squared distance from `mean`.
struct SuperchainMoments {
  double mean = 0;             // of m
  double mean_squares = 0;     // of S
  double spread_of_means = 0;  // sum of (m - mean)^2
  double spread_of_v = 0;      // sum of (v - mean of v)^2
  double cross = 0;            // sum of (m - mean) (v - mean of v)
};

/// Result number i is for quantity first + i / pieces.count, and piece i % pieces.count. Chains are added in order,
/// so a result does not depend on threads or tiles.
struct ReduceMoments {
  StateView state;
  Pieces pieces;
  int first = 0;
  double draws = 1;

  MC_FN SuperchainMoments operator()(Offset result) const {
    const int quantity = first + pieces.row_of(result);
    const int begin = pieces.begin_of(result);
    const int count = pieces.end_of(result) - begin;
    const auto mean_of = [&](int c) { return state.at(begin + c, state.rows.first_mean() + quantity); };

    SuperchainMoments out;
    const double origin = mean_of(0);  // keeps a constant exact, and a large mean from drowning its spread
    for (int c = 0; c < count; ++c) out.mean += mean_of(c) - origin;
    out.mean = origin + out.mean / count;

    double mean_v = 0;
    for (int c = 0; c < count; ++c) {
      const double squares = state.at(begin + c, state.rows.first_squares() + quantity);
      const double distance = mean_of(c) - out.mean;
      const double v = squares / draws + distance * distance;
      const double step = v - mean_v;
      mean_v += step / (c + 1);
      out.mean_squares += squares / count;
      out.spread_of_means += distance * distance;
      out.spread_of_v += step * (v - mean_v);
      out.cross += distance * v;
    }
    return out;
  }
};

}  // namespace manychain::kernels
