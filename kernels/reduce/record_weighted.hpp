// What a chain keeps of weighted draws. The last watched quantity is the log weight. Sums of weights are kept as
// logarithms and moments as shares of those sums, so nothing overflows.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/math/functions.hpp"

namespace manychain::kernels {

/// The tallies of rejection sampling.
enum RejectionTally { kViolations, kExcess, kRejectionTallies };

/// The log weight, 0 or -infinity, of a draw that is accepted with probability exp(log_ratio).
template <class Real>
MC_FN Real accept_or_reject(const Chain<Real>& chain, Real log_ratio) {
  const Mask<Real> violated = log_ratio > 1e-9;
  chain.tuner(0).tally(kViolations, indicator<Real>(violated));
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

}  // namespace manychain::kernels
