// Burn-in: chains that start 20 standard deviations away say nothing about the target until they have reached it.
#include <manychain/manychain.hpp>

#include "check.hpp"
#include "random_walk.hpp"

using namespace manychain;

struct NormalFromAfar {
  static constexpr int kDimension = 1;

  template <class Real>
  MANYCHAIN_FN Real operator()(const Vector<Real, 1>& x) const {
    return -0.5 * square(x[0]);
  }

  template <class Real>
  Vector<Real, 1> start(Random<Real>& random) const {
    return {20 + random.normal()};
  }
};

int main() {
  constexpr int kSteps = 120;
  const RandomWalk<1> walk{.step = 1};
  const Summary hasty = metropolis_hastings(NormalFromAfar{}, walk, {.draws = kSteps, .warmup = 0, .keep = kSteps});
  const Summary patient = metropolis_hastings(NormalFromAfar{}, walk);

  std::puts("step   where five of the chains are");
  for (int step = 0; step < kSteps; step += 4) {
    std::printf("%4d", step + 1);
    for (int chain = 0; chain < 5; ++chain) std::printf(" %7.2f", hasty["x[0]"].draws[chain][step]);
    std::puts("");
  }
  std::printf("With no warm-up the mean is %.2f.\n", hasty["x[0]"].mean);

  Check check;
  check.that("that run is reported as not converged", !hasty.converged);
  check.near("mean after " + std::to_string(patient.warmup) + " steps of warm-up", patient["x[0]"], 0);
  check.that("that run converged", patient.converged);
  return check.status();
}
