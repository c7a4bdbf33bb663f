#pragma once

#include <manychain/random.hpp>

/// A proposal for metropolis_hastings, which adds normal noise to every coordinate.
template <int N>
struct RandomWalk {
  template <class Real>
  using Point = manychain::Vector<Real, N>;

  double step;

  template <class Real>
  MANYCHAIN_FN Point<Real> draw(const Point<Real>& from, manychain::Random<Real>& random) const {
    Point<Real> to = from;
    for (Real& coordinate : to) coordinate += step * random.normal();
    return to;
  }

  // The way back is as likely as the way there, so any constant will do.
  template <class Real>
  MANYCHAIN_FN Real log_density(const Point<Real>& /*to*/, const Point<Real>& /*from*/) const {
    return 0;
  }
};
