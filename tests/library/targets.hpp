// Functors that several tests share. They vary by their members, since each new type costs seconds to compile.
#pragma once

#include <string>
#include <vector>

#include "manychain/manychain.hpp"

namespace manychain::test {

/// x[0] / scale and x[1] are standard normals with correlation `rho`.
struct Gaussian {
  static constexpr int kDimension = 2;
  double rho = 0.5;
  double scale = 1;
  double log_integral = 0;
  int walking = 0;  // how many coordinates lack a conditional
  Bounds second = {};
  std::vector<std::string> labels = {"a", "b", "ab", "bb"};

  template <class Real>
  Real operator()(const Vector<Real, 2>& x) const {
    return log_integral + dnorm(0, 1).log_density(x[1]) +
           dnorm(rho * scale * x[1], 1 / square(scale * spread())).log_density(x[0]);
  }
  template <class Real>
  Real conditional(int i, const Vector<Real, 2>& x, Random<Real>& random) const {
    const Real noise = spread() * random.normal();
    return i == 0 ? scale * (rho * x[1] + noise) : rho * x[0] / scale + noise;
  }
  template <class Real>
  Vector<Real, 2> expectations(const Vector<Real, 2>& x) const {
    return {x[0] * x[1], square(x[1])};
  }
  [[nodiscard]] bool has_conditional(int i) const { return i >= walking; }
  [[nodiscard]] Bounds bounds(int i) const { return i == 1 ? second : Bounds{}; }
  [[nodiscard]] std::vector<std::string> names() const { return labels; }

  [[nodiscard]] double spread() const { return std::sqrt(1 - rho * rho); }
  [[nodiscard]] std::vector<double> means() const { return {0, 0, rho * scale, 1}; }
};

/// Independent normals around 0.
template <int Size>
struct Spherical {
  double sd = 2;
  double lowest = -kInfinity;  // a mistake: the density rules out what lies below, but `draw` does not

  template <class Real>
  Vector<Real, Size> draw(Random<Real>& random) const {
    Vector<Real, Size> x;
    for (Real& element : x) element = sd * random.normal();
    return x;
  }
  template <class Real>
  Real log_density(const Vector<Real, Size>& x) const {
    Real sum = 0;
    for (const Real& element : x) sum += dnorm(0, 1 / square(sd)).log_density(element);
    return select(x[0] < lowest, -kInfinity, sum);
  }
};

/// Normals whose means and standard deviations are both `first`, `first * ratio`, ... It needs two passes of forward
/// differentiation, of unequal use.
struct Ladder {
  static constexpr int kDimension = 11;
  double first = 1;
  double ratio = 1;

  template <class Real>
  Real operator()(const Vector<Real, kDimension>& x) const {
    Real sum = 0;
    double scale = first;
    for (int i = 0; i < kDimension; ++i, scale *= ratio) sum -= 0.5 * square(x[i] / scale - 1);
    return sum;
  }
};

/// Targets on a line that something is wrong with.
struct Awkward {
  enum Kind { kTwoModes, kWall, kOnePoint, kNowhere, kPole };
  static constexpr int kDimension = 1;
  Kind kind;

  template <class Real>
  Real operator()(const Vector<Real, 1>& x) const {
    if (kind == kTwoModes) return -1e8 * square(abs(x[0]) - 1);
    if (kind == kWall) return select(x[0] > 0, -x[0], -kInfinity);
    if (kind == kOnePoint) return select(x[0] == 1, 0, -kInfinity);
    if (kind == kPole) return select(x[0] > 3, kInfinity, -square(x[0]));
    return log(-1 - square(x[0]));
  }
  template <class Real>
  Real start(Random<Real>& random) const {
    return kind == kTwoModes ? select(random.uniform() < 0.5, -1, 1) : Real(1);
  }
};

}  // namespace manychain::test
