// The reduction of the chains' weighted moments, which record_weighted.hpp keeps.
#pragma once

#include "kernels/math/special.hpp"
#include "kernels/reduce/pieces.hpp"

namespace manychain::kernels {

/// One quantity over some chains. Chain c has the share w of their weight, and the weighted mean m.
struct WeightedMoments {
  double log_weight = -kInfinity;   // of the sum of all draws' weights
  double log_squares = -kInfinity;  // and of their squares
  double mean = 0;
  double variance = 0;
  double share_squares = 0;  // sum of w^2
  double cross = 0;          // sum of w^2 (m - mean)
  double spread = 0;         // sum of w^2 (m - mean)^2, which is the squared error of `mean`

  MC_FN void add(const WeightedMoments& other) {
    if (other.log_weight == -kInfinity) return;
    const double total = log_add(log_weight, other.log_weight);
    const double share = exp(other.log_weight - total);
    WeightedMoments sum{total, log_add(log_squares, other.log_squares),
                        share == 1 ? other.mean : mean + share * (other.mean - mean)};
    sum.add_part(*this, exp(log_weight - total));
    sum.add_part(other, share);
    *this = sum;
  }

 private:
  MC_FN void add_part(const WeightedMoments& part, double share) {
    if (share == 0) return;
    const double shift = part.mean - mean;
    variance += share * (part.variance + shift * shift);
    share_squares += share * share * part.share_squares;
    cross += share * share * (part.cross + shift * part.share_squares);
    spread += share * share * (part.spread + shift * (2 * part.cross + shift * part.share_squares));
  }
};

/// Result number i is for quantity i / pieces.count and piece i % pieces.count.
struct ReduceWeighted {
  StateView state;
  Pieces pieces;

  MC_FN WeightedMoments operator()(Offset result) const {
    const Rows& rows = state.rows;
    const int quantity = pieces.row_of(result);
    const int last = rows.watched - 1;
    WeightedMoments out;
    for (int c = pieces.begin_of(result); c < pieces.end_of(result); ++c) {
      out.add({state.at(c, rows.first_mean() + last), state.at(c, rows.first_squares() + last),
               state.at(c, rows.first_mean() + quantity), state.at(c, rows.first_squares() + quantity), 1});
    }
    return out;
  }
};

}  // namespace manychain::kernels
