// A user's program, for g++ or nvcc, that checks every method against an exact answer.
//   consumer [auto|cpu|cuda]
#include <manychain/manychain.hpp>
#include <map>

#include "../../../examples/check.hpp"

using namespace manychain;

// Counts are Poisson with a rate that is gamma(2, 1) beforehand, so the rate is gamma(2 + sum, 1 + size) afterwards.
// A second coordinate is normal around the rate.
struct Counts {
  static constexpr int kDimension = 2;
  Data counts;

  template <class Real>
  MANYCHAIN_FN Real operator()(const Vector<Real, 2>& x) const {
    return log_prior(x) + log_likelihood(x);
  }

  template <class Real>
  MANYCHAIN_FN Real log_prior(const Vector<Real, 2>& x) const {
    return dgamma(2, 1).log_density(x[0]) + dnorm(x[0], 1).log_density(x[1]);
  }

  template <class Real>
  MANYCHAIN_FN Real log_likelihood(const Vector<Real, 2>& x) const {
    Real sum = 0;
    for (const double count : counts) sum += dpois(x[0]).log_density(count);
    return sum;
  }

  template <class Real>
  MANYCHAIN_FN Vector<Real, 2> draw_prior(Random<Real>& random) const {
    const Real rate = random.draw(dgamma(2, 1));
    return {rate, rate + random.normal()};
  }

  template <class Real>
  MANYCHAIN_FN Real conditional(int /*i*/, const Vector<Real, 2>& x, Random<Real>& random) const {
    return x[0] + random.normal();
  }
  [[nodiscard]] MANYCHAIN_FN bool has_conditional(int i) const { return i == 1; }

  template <class Real>
  MANYCHAIN_FN Real expectations(const Vector<Real, 2>& x) const {
    return x[0] * x[1];
  }

  [[nodiscard]] MANYCHAIN_FN Bounds bounds(int i) const { return i == 0 ? Bounds{.lower = 0} : Bounds{}; }
  [[nodiscard]] std::vector<std::string> names() const { return {"rate", "noisy", "product"}; }
};

struct Prior {
  static constexpr int kDimension = 2;

  template <class Real>
  MANYCHAIN_FN Vector<Real, 2> draw(Random<Real>& random) const {
    const Real rate = random.draw(dgamma(2, 1));
    return {rate, rate + random.normal()};
  }

  template <class Real>
  MANYCHAIN_FN Real log_density(const Vector<Real, 2>& x) const {
    return dgamma(2, 1).log_density(x[0]) + dnorm(x[0], 1).log_density(x[1]);
  }
};

struct FromPrior {
  template <class Real>
  MANYCHAIN_FN Vector<Real, 2> draw(const Vector<Real, 2>& /*from*/, Random<Real>& random) const {
    return Prior{}.draw(random);
  }

  template <class Real>
  MANYCHAIN_FN Real log_density(const Vector<Real, 2>& to, const Vector<Real, 2>& /*from*/) const {
    return Prior{}.log_density(to);
  }
};

int check_all(const RunOptions& options) {
  const std::vector<double> counts{3, 1, 4};
  constexpr double kShape = 2 + 8;
  constexpr double kRate = 1 + 3;
  const Counts target{counts};

  Check check;
  const auto check_run = [&](const std::string& method, const auto& summary) {
    check.that(method + " converged on the " + (summary.backend == Backend::kCuda ? "GPU" : "CPU"),
               summary.converged && (options.backend == Backend::kAuto || summary.backend == options.backend));
  };
  const auto check_posterior = [&](const std::string& method, const Summary& summary) {
    check_run(method, summary);
    check.near("  rate", summary["rate"], kShape / kRate);
    check.near("  product", summary["product"], kShape * (kShape + 1) / square(kRate));
  };

  check_posterior("metropolis", metropolis(target, options));
  check_posterior("metropolis_hastings", metropolis_hastings(target, FromPrior{}, options));
  check_posterior("gibbs", gibbs(target, options));
  check_posterior("hamiltonian", hamiltonian(target, options));
  check_posterior("tempering", tempering(target, options));
  check_posterior("smc", smc(target, options));
  check_posterior("importance", importance(target, Prior{}, options));
  // The likelihood is largest at the mean count.
  const double log_bound = 8 * std::log(8.0 / 3) - 8 - std::log(6 * 1 * 24) + 1e-9;
  check_posterior("rejection", rejection(target, Prior{}, log_bound, options));

  const Summary prior = monte_carlo(Prior{}, options);
  check_run("monte_carlo", prior);
  check.near("  rate", prior["x[0]"], 2);

  ModelFiles files;
  files.text = "model { rate ~ dgamma(2, 1); for (i in 1:3) { y[i] ~ dpois(rate) } }";
  files.arrays = {{"y", {counts}}};
  const Summary bugs = Model::load(files).run(options);
  check_run("a BUGS model", bugs);
  check.near("  rate", bugs["rate"], kShape / kRate);

  const MarkovSummary markov = MarkovChain::from_rows({{0.5, 0.5}, {0.35, 0.65}}).run(options);
  check_run("a finite chain", markov);
  check.near("  first state", markov.states[0].frequency, markov.states[0].mcse, 7.0 / 17);
  return check.status();
}

int main(int argc, char** argv) {
  try {
    const std::map<std::string, Backend> backends{
        {"auto", Backend::kAuto}, {"cpu", Backend::kCpu}, {"cuda", Backend::kCuda}};
    const auto backend = backends.find(argc > 1 ? argv[1] : "auto");
    if (argc <= 2 && backend != backends.end()) return check_all({.backend = backend->second});
    std::fputs("usage: consumer [auto|cpu|cuda]\n", stderr);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
