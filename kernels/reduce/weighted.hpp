// What a chain keeps of weighted draws, and the reduction of that. The last watched quantity is the log weight. Sums
// of weights are kept as logarithms and moments as shares of those sums, so nothing overflows.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/reduce/pieces.hpp"

namespace manychain::kernels {

/// The tallies of rejection sampling.
enum RejectionTally { kViolations, kExcess, kRejectionTallies };

/// log(exp(a) + exp(b))
template <class Real>
MC_FN Real log_add(Real a, Real b) {
  const Real larger = greater(a, b);
  return select(abs(larger) < kInfinity, larger + logistic_tail(a - b), larger);
}

/// The log weight, 0 or -infinity, of a draw that is accepted with probability exp(log_ratio).
template <class Real>
MC_FN Real accept_or_reject(const Chain<Real>& chain, Real log_ratio) {
  const Mask<Real> violated = log_ratio > 1e-9;
  chain.tuner(0).tally(kViolations, select(violated, Real(1), Real(0)));
  chain.tuner(0).tally(kExcess, select(violated, log_ratio, Real(0)));
  return barrier<Real>(log(chain.stream(kRejectionSite).uniform()) < log_ratio);
}

/// The least power of two of draws per place at which all fit.
MC_FN Word draws_per_place(Word draws, int places) {
  Word stride = 1;
  while (static_cast<Wide>(stride) * places < draws) stride *= 2;
  return stride;
}

/// Each place stands for a run of draws. It holds one of them, chosen by weight, with the weight of the whole run. So
/// the few draws that matter survive however many others there are. Chains must fill whole packs.
template <class Real>
MC_FN void keep_weighted(const Chain<Real>& chain, const Launch& launch, int first_chain, Word draw, Real log_weight) {
  const int last = launch.rows.watched - 1;
  const auto at = [&](int quantity, Word place) {
    return launch.kept + (static_cast<Offset>(quantity) * launch.kept_places + place) * launch.chains + first_chain;
  };
  const auto read = [&](int quantity, Word place) { return Lanes<Real>::load(at(quantity, place)); };
  const Stream<Real> stream = chain.stream(kKeepingSite);
  const Word stride = draws_per_place(draw, launch.kept_places);
  const bool halve = stride > draws_per_place(draw - 1, launch.kept_places);
  for (Word j = 0; halve && j < static_cast<Word>(launch.kept_places / 2); ++j) {
    const Real total = log_add(read(last, 2 * j), read(last, 2 * j + 1));
    const Mask<Real> second = log(stream.uniforms(1 + j).first) < read(last, 2 * j + 1) - total;
    for (int i = 0; i < last; ++i) Lanes<Real>::store(at(i, j), select(second, read(i, 2 * j + 1), read(i, 2 * j)));
    Lanes<Real>::store(at(last, j), total);
  }
  const Word place = (draw - 1) / stride;
  const bool opens = (draw - 1) % stride == 0;
  if (!opens && !any_lane(log_weight > -kInfinity)) return;
  const Real total = opens ? log_weight : log_add(read(last, place), log_weight);
  const Mask<Real> taken = Mask<Real>(opens) || log(stream.uniform()) < log_weight - total;
  const int* watched = chain.indices(kWatchedTable);
  for (int i = 0; i < last; ++i)
    Lanes<Real>::store(at(i, place), select(taken, chain.values()[watched[i]], read(i, place)));
  Lanes<Real>::store(at(last, place), total);
}

/// Adds draw number `draw`, counted from 1. A quantity's rows hold its weighted mean and variance, and the log
/// weight's hold the logarithms of the sums of the weights and of their squares.
template <class Real>
MC_FN void record_weighted(const Chain<Real>& chain, const Launch& launch, int first_chain, Word draw) {
  const Rows& rows = launch.rows;
  const int last = rows.watched - 1;
  const int* watched = chain.indices(kWatchedTable);
  const Real given = chain.values()[watched[last]];
  const Mask<Real> possible = given > -kInfinity;  // false for NaN
  const Real log_weight = select(possible, given, Real(-kInfinity));
  const Real total = draw == 1 ? log_weight : log_add(chain.load(rows.first_mean() + last), log_weight);
  const Real squares = draw == 1 ? 2 * log_weight : log_add(chain.load(rows.first_squares() + last), 2 * log_weight);
  chain.store(rows.first_mean() + last, total);
  chain.store(rows.first_squares() + last, squares);
  const Real share = select(possible, exp(log_weight - total), Real(0));
  for (int i = 0; i < last; ++i) {
    const Real mean = chain.load(rows.first_mean() + i);
    const Real distance = select(share == 0, Real(0), chain.values()[watched[i]] - mean);
    chain.store(rows.first_mean() + i, select(share == 1, chain.values()[watched[i]], mean + share * distance));
    chain.store(rows.first_squares() + i,
                (1 - share) * (chain.load(rows.first_squares() + i) + share * square(distance)));
  }
  keep_weighted(chain, launch, first_chain, draw, log_weight);
}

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
