#include "host/compiler/catalog/spatial/determinant.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SparseCholesky>
#include <numbers>
#include <numeric>

namespace manychain::catalog::spatial {
namespace {

// In t = log((gamma - least) / (most - gamma)), the log determinant is analytic within pi of the real line. So the
// error of its interpolant on [-kReach, kReach] falls as exp(-pi kPoints / kReach), which is 1e-11 for each area.
constexpr int kPoints = 160;
constexpr double kReach = 20;

class Pencil {
 public:
  explicit Pencil(const Map& map) : negated_(map.precision(Numbers(map.areas, 0))) { factor_.analyzePattern(negated_); }

  /// NaN unless it is positive definite.
  double log_determinant(double gamma) {
    factor_.setShift(1, 1);
    factor_.factorize(gamma * negated_);
    if (factor_.info() != Eigen::Success) return kernels::kNaN;
    return 2 * factor_.matrixL().nestedExpression().diagonal().array().log().sum();
  }

  /// By bisection, from a gamma outside the range.
  double end_before(double outside) {
    double inside = 0;
    for (double middle = outside / 2; middle != inside && middle != outside; middle = std::midpoint(inside, outside))
      (std::isnan(log_determinant(middle)) ? outside : inside) = middle;
    return inside;
  }

 private:
  Eigen::SparseMatrix<double> negated_;
  Eigen::SimplicialLLT<Eigen::SparseMatrix<double>> factor_;
};

Scalar log_of_one_less(Arithmetic& math, Scalar gamma, double eigenvalue) {
  return math.call("log", {math.call("-", {Scalar::literal(1), math.call("*", {gamma, Call::number(eigenvalue)})})});
}

Scalars by_eigenvalues(Arithmetic& math, const Map& map, Scalar gamma) {
  const Eigen::MatrixXd weights = -map.precision(Numbers(map.areas, 0)).toDense();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(weights, Eigen::EigenvaluesOnly);
  Scalars terms;
  for (const double eigenvalue : solver.eigenvalues()) terms.push_back(log_of_one_less(math, gamma, eigenvalue));
  return terms;
}

/// The terms of the two extreme eigenvalues, and a Chebyshev series for the rest. That takes only sparse factors.
Scalars by_interpolation(Arithmetic& math, const Map& map, Scalar gamma) {
  const auto [least, most] = definite_range(map);
  Pencil pencil(map);
  Numbers coefficients(kPoints);
  for (int point = 0; point < kPoints; ++point) {
    const double angle = std::numbers::pi * (point + 0.5) / kPoints;
    const double at = least + (most - least) / (1 + std::exp(-kReach * std::cos(angle)));
    const double rest = pencil.log_determinant(at) - std::log1p(-at / least) - std::log1p(-at / most);
    for (int k = 0; k < kPoints; ++k) coefficients[k] += (k == 0 ? 1 : 2) * rest * std::cos(k * angle) / kPoints;
  }
  const Scalar below = math.keep(log_of_one_less(math, gamma, 1 / least));
  const Scalar above = math.keep(log_of_one_less(math, gamma, 1 / most));
  const Scalar t = math.add(math.subtract(below, above), Call::number(std::log(-least / most)));
  const Scalar within = math.call("(max)", {math.call("(min)", {t, Call::number(kReach)}), Call::number(-kReach)});
  const Scalar twice = math.keep(math.multiply(within, Call::number(2 / kReach)));
  Scalar last = Call::number(0);  // Clenshaw's recurrence
  Scalar before = last;
  for (int k = kPoints - 1; k >= 0; --k) {
    const Scalar product = math.multiply(k == 0 ? math.multiply(Call::number(0.5), twice) : twice, last);
    before = std::exchange(last, math.keep(math.subtract(math.add(product, Call::number(coefficients[k])), before)));
  }
  return {math.add(math.add(below, above), last)};
}

}  // namespace

std::pair<double, double> definite_range(const Map& map) {
  // Some eigenvalue of each sign is at least as large as any weight.
  const double outside =
      1 / std::abs(std::ranges::max(map.edges, {}, [](const Map::Edge& edge) { return std::abs(edge.weight); }).weight);
  Pencil pencil(map);
  return {pencil.end_before(-outside), pencil.end_before(outside)};
}

Scalars log_determinant(Arithmetic& math, const Map& map, Scalar gamma) {
  if (map.edges.empty()) return {};
  if (gamma.is_known()) return {Call::number(Pencil(map).log_determinant(gamma.number))};
  return map.areas <= kPoints ? by_eigenvalues(math, map, gamma) : by_interpolation(math, map, gamma);
}

}  // namespace manychain::catalog::spatial
