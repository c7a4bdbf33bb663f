// A probability is the mean of an indicator: five balls, with replacement, from an urn of blue and green at 2:3.
#include <manychain/manychain.hpp>

#include "check.hpp"

using namespace manychain;

struct Urn {
  static constexpr int kDimension = 5;
  static constexpr double kBlue = 0;  // its place among the weights

  template <class Real>
  MANYCHAIN_FN Vector<Real, 5> draw(Random<Real>& random) const {
    Vector<Real, 5> balls;
    for (Real& ball : balls) ball = random.categorical(Vector<Real, 2>{2, 3});
    return balls;
  }

  template <class Real>
  MANYCHAIN_FN Vector<Real, 3> expectations(const Vector<Real, 5>& balls) const {
    Real blue = 0;
    for (const Real& ball : balls) blue += select(ball == kBlue, 1.0, 0.0);
    return {blue / 5, select(blue == 2, 1.0, 0.0), select(blue == 5, 1.0, 0.0)};
  }
};

int main() {
  const Summary summary = monte_carlo(Urn{}, {.ess = 100'000});

  Check check;
  check.near("share of blue", summary["f[0]"], 0.4);
  check.near("P(exactly two are blue)", summary["f[1]"], 10 * std::pow(0.4, 2) * std::pow(0.6, 3));
  check.near("P(all five are blue)", summary["f[2]"], std::pow(0.4, 5));
  check.that("the run converged", summary.converged);
  return check.status();
}
