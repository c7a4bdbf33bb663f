// Rejection and importance sampling collapse as the dimension grows, while MCMC only slows.
#include <manychain/manychain.hpp>

#include "check.hpp"
#include "random_walk.hpp"

using namespace manychain;

// N independent normals. It serves as the target and, twice as wide, as the proposal.
template <int N>
struct Normal {
  static constexpr int kDimension = N;
  double sd;

  template <class Real>
  MANYCHAIN_FN Real log_density(const Vector<Real, N>& x) const {
    return N * (dnorm(0, 1 / square(sd)).log_density(Real(0)) - 0.5 * expectations(x) / square(sd));
  }

  template <class Real>
  MANYCHAIN_FN Real operator()(const Vector<Real, N>& x) const {
    return log_density(x);
  }

  template <class Real>
  MANYCHAIN_FN Vector<Real, N> draw(Random<Real>& random) const {
    Vector<Real, N> x;
    for (Real& coordinate : x) coordinate = sd * random.normal();
    return x;
  }

  // The mean square of the coordinates.
  template <class Real>
  MANYCHAIN_FN Real expectations(const Vector<Real, N>& x) const {
    Real sum = 0;
    for (const Real& coordinate : x) sum += square(coordinate);
    return sum / N;
  }
};

template <int N>
void compare(Check& check, bool collapses) {
  constexpr int kChains = 256;
  constexpr int kDraws = 4096;
  const RunOptions options{.draws = kDraws, .chains = kChains};
  const Normal<N> target{.sd = 1};
  const Normal<N> proposal{.sd = 2};

  // The ratio of the densities is largest at 0, where it is 2^N.
  const Summary rejected = rejection(target, proposal, N * std::log(2.0), options);
  const Summary weighted = importance(target, proposal, options);
  const Summary walked = metropolis_hastings(target, RandomWalk<N>{2.38 / std::sqrt(N)}, options);

  std::printf("\ndimension   effective draws: rejection  importance        MCMC\n%9d %28.0f %11.1f %11.0f\n", N,
              *rejected.acceptance * kChains * kDraws, *weighted.weight_ess, walked["f[0]"].ess);
  if (collapses) {
    check.that("rejection sampling reports its collapse", !rejected.converged);
    check.that("importance sampling reports its collapse", !weighted.converged);
  } else {
    check.near("mean square by rejection", rejected["f[0]"], 1);
    check.near("mean square by importance", weighted["f[0]"], 1);
  }
  check.near("mean square by MCMC", walked["f[0]"], 1);
}

int main() {
  Check check;
  compare<2>(check, /*collapses=*/false);
  compare<8>(check, /*collapses=*/false);
  compare<32>(check, /*collapses=*/true);
  return check.status();
}
