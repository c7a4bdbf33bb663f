// What a chain keeps of its draws: running moments, and an evenly thinned sample of fixed size.
#pragma once

#include "kernels/chain/chain.hpp"

namespace manychain::kernels {

/// The distance between kept draws after `draws` of them: the least power of two at which they fit.
MC_FN Word thinning(Word draws, int places) {
  Word stride = 1;
  for (; draws > static_cast<Word>(places); draws /= 2) stride *= 2;
  return stride;
}

/// Adds draw number `draw`, counted from 1, to the moments by Welford's update.
template <class Real>
MC_FN void update_moments(Chain<Real>& chain, const Rows& rows, Word draw) {
  const double weight = 1.0 / draw;
  const int* watched = chain.indices(kWatchedTable);
  const Operands<Real> values = chain.values();
  MC_SHARED_FOR(chain.team, i, 0, rows.watched, true) {
    const Real x = values[watched[i]];
    const Real distance = x - chain.load(rows.first_mean() + i);
    const Real mean = chain.load(rows.first_mean() + i) + distance * weight;
    chain.store(rows.first_mean() + i, mean);
    chain.store(rows.first_squares() + i, chain.load(rows.first_squares() + i) + distance * (x - mean));
  }
}

/// Keeps draw number `draw` if it is due, first dropping every other kept draw if the places are full.
template <class Real>
MC_FN void keep_thinned(Chain<Real>& chain, const Launch& launch, int first_chain, Word draw) {
  const Word stride = thinning(draw, launch.kept_places);
  const bool halve = stride > thinning(draw - 1, launch.kept_places);
  if (!halve && (draw & (stride - 1)) != 0) return;
  const int* watched = chain.indices(kWatchedTable);
  const Offset place = launch.chains;
  const int lanes = launch.chains - first_chain;
  MC_SHARED_FOR(chain.team, i, 0, launch.rows.watched, true) {
    double* kept = launch.kept + place * launch.kept_places * i + first_chain;
    // The last pack may reach past the last chain, so each lane writes for itself.
    Lanes<Real>::map(chain.values()[watched[i]], [&](double x, int lane) {
      if (lane >= lanes || !chain.team.writes()) return x;
      for (int j = 0; halve && j < launch.kept_places / 2; ++j)
        kept[j * place + lane] = kept[(2 * j + 1) * place + lane];
      if (draw % stride == 0) kept[(draw / stride - 1) * place + lane] = x;
      return x;
    });
  }
}

}  // namespace manychain::kernels
