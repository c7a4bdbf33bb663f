// Gibbs sampling on a Boltzmann machine that is small enough to check by visiting every state.
#include <manychain/manychain.hpp>

#include "check.hpp"

using namespace manychain;

constexpr int kUnits = 6;

// Each unit is 0 or 1, and log P(s) is the sum of bias[i] s[i] and of weight[i][j] s[i] s[j] over i < j.
struct Machine {
  static constexpr int kDimension = kUnits;
  Data bias;
  Data weight;  // by rows; symmetric, with a diagonal of zeros

  template <class Real>
  MANYCHAIN_FN Real conditional(int i, const Vector<Real, kUnits>& s, Random<Real>& random) const {
    Real input = bias[i];
    for (int j = 0; j < kUnits; ++j) input += weight[i * kUnits + j] * s[j];
    return random.draw(dbern(ilogit(input)));
  }

  template <class Real>
  Vector<Real, kUnits> start(Random<Real>& random) const {
    Vector<Real, kUnits> s;
    for (Real& unit : s) unit = random.draw(dbern(0.5));
    return s;
  }
};

double exact_probability_on(const Machine& machine, int unit) {
  double on = 0;
  double total = 0;
  for (int state = 0; state < 1 << kUnits; ++state) {
    const auto s = [state](int i) { return (state >> i) & 1; };
    double log_p = 0;
    for (int i = 0; i < kUnits; ++i) {
      log_p += machine.bias[i] * s(i);
      for (int j = 0; j < i; ++j) log_p += machine.weight[i * kUnits + j] * s(i) * s(j);
    }
    total += std::exp(log_p);
    on += std::exp(log_p) * s(unit);
  }
  return on / total;
}

int main() {
  const Machine machine{.bias = {-1, 0.5, -0.5, 1, 0, -2}, .weight = {0,  2,  -1, 0,  0,  1,   //
                                                                      2,  0,  1,  -2, 0,  0,   //
                                                                      -1, 1,  0,  1,  -1, 0,   //
                                                                      0,  -2, 1,  0,  2,  -1,  //
                                                                      0,  0,  -1, 2,  0,  1,   //
                                                                      1,  0,  0,  -1, 1,  0}};
  const Summary summary = gibbs(machine, {.scan = Scan::kRandom, .ess = 100'000});

  Check check;
  for (int i = 0; i < kUnits; ++i) {
    check.near("P(unit " + std::to_string(i) + " is on)", summary.parameters[i], exact_probability_on(machine, i));
  }
  check.that("the run converged", summary.converged);
  return check.status();
}
