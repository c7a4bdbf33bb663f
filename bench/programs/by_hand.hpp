// The target, and random-walk Metropolis on it as one would write it without a library. The plain loop and the CUDA
// kernel differ only in their generator, so a run of the first also checks the arithmetic of the second.
#pragma once

#include <cmath>

#include "manychain/methods.hpp"

namespace manychain::bench {

constexpr int kSize = 10;
constexpr int kStepsPerSweep = kMetropolisStepsPerDimension * kSize;
constexpr int kMoments = kSize + 2;
constexpr double kRho = 0.7;

/// Standard normals, of which numbers i and j have the correlation kRho^|i - j|.
struct Target {
  static constexpr int kDimension = kSize;

  template <class Real>
  MANYCHAIN_FN Real operator()(const Vector<Real, kSize>& x) const {
    Real sum = 0;
    for (int i = 1; i < kSize; ++i) sum += square(x[i] - kRho * x[i - 1]);
    return -0.5 * (square(x[0]) + sum * (1 / (1 - kRho * kRho)));
  }

  /// The mean square, and the mean product of neighbours.
  template <class Real>
  MANYCHAIN_FN Vector<Real, 2> expectations(const Vector<Real, kSize>& x) const {
    Vector<Real, 2> sums{square(x[0]), 0};
    for (int i = 1; i < kSize; ++i) {
      sums[0] += square(x[i]);
      sums[1] += x[i] * x[i - 1];
    }
    return {sums[0] * (1.0 / kSize), sums[1] * (1.0 / (kSize - 1))};
  }
};

/// The exact mean of each coordinate, and then of each expectation.
constexpr Vector<double, kMoments> kExact{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, kRho};

using Factor = Vector<Vector<double, kSize>, kSize>;

/// The target's Cholesky factor at the optimal scale, which is the proposal that the library has to learn.
inline Factor ideal_proposal() {
  Factor factor;
  for (int i = 0; i < kSize; ++i) {
    for (int j = 0; j <= i; ++j) {
      factor[i][j] = 2.38 / std::sqrt(kSize) * std::pow(kRho, i - j) * (j == 0 ? 1 : std::sqrt(1 - kRho * kRho));
    }
  }
  return factor;
}

struct Chain {
  Vector<double, kSize> x;
  Vector<double, kMoments> sums;
};

/// Adds to the sums once a sweep, as the library does.
template <class Generator>
MANYCHAIN_FN void walk(Chain& chain, Generator& generator, const Factor& factor, int sweeps, bool records) {
  double log_density = Target{}(chain.x);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (int step = 0; step < kStepsPerSweep; ++step) {
      const Vector<double, kSize> noise = generator.normals();
      Vector<double, kSize> proposal = chain.x;
      MC_UNROLL
      for (int i = 0; i < kSize; ++i) {
        MC_UNROLL
        for (int j = 0; j <= i; ++j) proposal[i] += factor[i][j] * noise[j];
      }
      const double proposed_log_density = Target{}(proposal);
      if (std::log(generator.uniform()) < proposed_log_density - log_density) {
        chain.x = proposal;
        log_density = proposed_log_density;
      }
    }
    if (!records) continue;
    const Vector<double, 2> expectations = Target{}.expectations(chain.x);
    for (int i = 0; i < kSize; ++i) chain.sums[i] += chain.x[i];
    for (int i = 0; i < 2; ++i) chain.sums[kSize + i] += expectations[i];
  }
}

}  // namespace manychain::bench
