// Plain Monte Carlo: pi from random points in a square. The error falls as 1 / sqrt(n).
#include <manychain/manychain.hpp>
#include <numbers>

#include "check.hpp"

using namespace manychain;

struct Square {
  static constexpr int kDimension = 2;

  template <class Real>
  MANYCHAIN_FN Vector<Real, 2> draw(Random<Real>& random) const {
    return {random.uniform(), random.uniform()};
  }

  // The quarter circle covers pi / 4 of the square.
  template <class Real>
  MANYCHAIN_FN Real expectations(const Vector<Real, 2>& x) const {
    return select(square(x[0]) + square(x[1]) < 1, 4.0, 0.0);
  }

  [[nodiscard]] std::vector<std::string> names() const { return {"x", "y", "pi"}; }
};

int main() {
  constexpr int kChains = 256;
  constexpr double kPi = std::numbers::pi;
  Check check;
  RunOptions options{.chains = kChains};
  for (int draws = 4; draws <= 65536; draws *= 4) {
    options.draws = draws;
    ++options.seed;  // or each run would begin with the points of the last
    const Parameter pi = monte_carlo(Square{}, options)["pi"];
    const int n = kChains * draws;
    check.near("pi from " + std::to_string(n) + " points", pi, kPi);

    // The error bar is an estimate too, as good as a standard deviation of kChains numbers.
    const double sd = std::sqrt(kPi * (4 - kPi));
    check.near("  its error times sqrt(n)", pi.mcse * std::sqrt(n), sd / std::sqrt(2 * kChains), sd);
  }
  return check.status();
}
