// Non-reversible parallel tempering (Syed, Bouchard-Côté, Deligiannidis and Doucet 2022). One chain holds a whole
// ladder, so all lanes are on the same rung and share its tuning, and a swap needs no other lane or thread.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/samplers/rung_layout.hpp"

namespace manychain::kernels {

/// The chain must be on its cold rung.
template <class Real>
MC_FN int count_rungs(const Chain<Real>& chain, const int* table) {
  return static_cast<int>(chain.tuner(table[RungTable::kFirstSetting]).settings[RungLayout::kRungs]);
}

/// Makes the chain see the rung that is so many hotter.
template <class Real>
MC_FN void climb_rungs(Chain<Real>& chain, const int* table, int rungs) {
  chain.climb(rungs, table[RungTable::kFirstRow] + RungLayout::kRows,
              table[RungTable::kFirstSetting] + RungLayout::kWidth);
}

/// Offers a swap to the even pairs of rungs in even sweeps, and to the odd ones in the others. A state then keeps
/// its direction for as long as its swaps are accepted.
template <class Real>
MC_FN void swap_rungs(Chain<Real>& chain, const int* table) {
  const int rungs = count_rungs(chain, table);
  if (rungs < 2) return;
  const int first = table[RungTable::kFirstRow];
  const int rows = first + RungLayout::kRows;
  const int settings = table[RungTable::kFirstSetting] + RungLayout::kWidth;
  const auto tuner = [&](int rung) { return chain.tuner((rung + 1) * settings - RungLayout::kWidth); };
  const auto log_acceptance = [&](int rung) {
    const double step = tuner(rung).settings[RungLayout::kPower] - tuner(rung + 1).settings[RungLayout::kPower];
    const Real hotter = chain.load((rung + 1) * rows + first + RungLayout::kLogRatio);
    return select(is_finite(hotter), step * (hotter - chain.load(rung * rows + first + RungLayout::kLogRatio)),
                  Real(-kInfinity));
  };
  MC_NO_UNROLL
  for (int rung = 0; rung + 1 < rungs; ++rung) {
    const Real log_ratio = log_acceptance(rung);
    tuner(rung).tally(RungLayout::kSwapRejections,
                      select(log_ratio >= 0, Real(0), select(log_ratio < 0, 1 - exp(log_ratio), Real(1))));
  }
  const Stream<Real> stream = chain.stream(kSwapSite);
  const int state_rows = table[RungTable::kRowsOfState];
  MC_NO_UNROLL
  for (int rung = static_cast<int>(stream.iteration % 2); rung + 1 < rungs; rung += 2) {
    const Mask<Real> accepted = log(stream.uniforms(rung).first) < log_acceptance(rung);
    MC_SHARED_FOR(chain.team, i, 0, state_rows + RungLayout::kRows, true) {
      const int row = rung * rows + (i < state_rows ? i : first + i - state_rows);
      const Real colder = chain.load(row);
      const Real hotter = chain.load(row + rows);
      chain.store(row, select(accepted, hotter, colder));
      chain.store(row + rows, select(accepted, colder, hotter));
    }
  }
  tuner(0).tally(RungLayout::kRoundTrips, chain.load(first + RungLayout::kHasBeenHot));
  chain.store(first + RungLayout::kHasBeenHot, 0);
  chain.store((rungs - 1) * rows + first + RungLayout::kHasBeenHot, 1);
}

}  // namespace manychain::kernels
