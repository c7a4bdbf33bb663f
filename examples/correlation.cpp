// Gibbs sampling moves along the axes, so it slows as a Gaussian's correlation nears 1. HMC follows the ridge.
#include <manychain/manychain.hpp>

#include "check.hpp"

using namespace manychain;

struct Correlated {
  static constexpr int kDimension = 2;
  double rho;

  // For HMC, which differentiates it.
  template <class Real>
  MANYCHAIN_FN Real operator()(const Vector<Real, 2>& x) const {
    return -(square(x[0]) - 2 * rho * x[0] * x[1] + square(x[1])) / (2 * (1 - square(rho)));
  }

  // For Gibbs sampling: coordinate i, given the other.
  template <class Real>
  MANYCHAIN_FN Real conditional(int i, const Vector<Real, 2>& x, Random<Real>& random) const {
    return random.draw(dnorm(rho * x[1 - i], 1 / (1 - square(rho))));
  }

  template <class Real>
  MANYCHAIN_FN Real expectations(const Vector<Real, 2>& x) const {
    return x[0] * x[1];
  }

  [[nodiscard]] std::vector<std::string> names() const { return {"x", "y", "xy"}; }
};

double ess_per_draw(const Summary& summary) {
  return summary["x"].ess / summary.chains / static_cast<double>(summary.draws);
}

int main() {
  constexpr int kChains = 256;
  Check check;
  std::uint64_t seed = 0;
  for (const double rho : {0.0, 0.9, 0.99, 0.999}) {
    ++seed;  // or the rows would share their errors
    const Summary by_gibbs = gibbs(Correlated{rho}, {.seed = seed, .draws = 50'000, .chains = kChains});
    const Summary by_hmc = hamiltonian(Correlated{rho}, {.seed = seed, .draws = 1000, .chains = kChains});
    std::printf("\ncorrelation   ESS per draw: Gibbs       HMC\n%11g %21.5f %9.5f\n", rho, ess_per_draw(by_gibbs),
                ess_per_draw(by_hmc));
    check.near("E[xy] by Gibbs", by_gibbs["xy"], rho);
    check.near("E[xy] by HMC", by_hmc["xy"], rho);

    // Under Gibbs sampling x is an autoregression with coefficient rho^2. An ESS rests on a variance of kChains means.
    const double exact = (1 + square(rho)) / (1 - square(rho));
    check.near("Gibbs draws per effective draw", 1 / ess_per_draw(by_gibbs), exact * std::sqrt(2.0 / kChains), exact);
  }
  return check.status();
}
