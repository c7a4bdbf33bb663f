#include "host/compiler/propriety/cone.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>

namespace manychain::propriety {
namespace {

using Eigen::VectorXd;
using Rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// The ridge that makes a singular cross-product definite, and the share of its terms below which a row is unchanged.
constexpr double kTiny = 1e-11;

struct TooCostly {};

/// The factors of AᵀA + kTiny diag(AᵀA). A column of zeros gets kTiny alone.
class CrossProduct : public Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> {
 public:
  CrossProduct(const Rows& rows, double& work_left) {
    constexpr double kWorkPerEntry = 50;
    const auto spend = [&](double work) {
      if (work > work_left) throw TooCostly{};
      work_left -= work;
    };
    double products = kWorkPerEntry * static_cast<double>(rows.nonZeros() + rows.cols());
    for (Eigen::Index i = 0; i < rows.rows(); ++i) products += std::pow(rows.row(i).nonZeros(), 2);
    spend(products);
    Eigen::SparseMatrix<double> product = rows.transpose() * rows;
    diagonal_ = VectorXd(product.diagonal()).unaryExpr([](double x) { return x > 0 ? x : 1; });
    product += Eigen::SparseMatrix<double>((kTiny * diagonal_).asDiagonal());
    analyzePattern(product);
    spend(m_nonZerosPerCol.cast<double>().squaredNorm());
    factorize(product);
    if (info() != Eigen::Success) throw TooCostly{};
  }

  /// The pivot of a dependent column is the ridge, times the columns that it depends on.
  [[nodiscard]] int rank() const {
    const VectorXd shares = vectorD().cwiseQuotient(permutationP() * diagonal_);
    return static_cast<int>((shares.array() > 100 * kTiny * std::sqrt(shares.size())).count());
  }

 private:
  VectorXd diagonal_;
};

/// Its part in the null space, or 0. The residuals come from the rows themselves, which keeps the digits that their
/// cross-product loses.
VectorXd null_part(const Rows& rows, VectorXd direction, double& work_left) {
  constexpr int kRefinements = 12;
  constexpr double kNegligible = 1e-9;
  constexpr double kLeastShareLeft = 1e-6;
  const double size = direction.lpNorm<Eigen::Infinity>();
  const CrossProduct factors(rows, work_left);
  for (int i = 0; i < kRefinements; ++i) direction -= factors.solve(rows.transpose() * (rows * direction)).eval();
  const double left = direction.lpNorm<Eigen::Infinity>();
  if (!(left > kLeastShareLeft * size)) return VectorXd::Zero(direction.size());
  return (direction / left).unaryExpr([](double x) { return std::abs(x) > kNegligible ? x : 0; });
}

/// With the largest slope of each column 1, and then each row of length 1.
Rows scaled_matrix(std::span<const Predictor* const> rows, int columns, const auto& position_of) {
  VectorXd largest = VectorXd::Zero(columns);
  Eigen::Index entries = 0;
  for (const Predictor* row : rows) {
    entries += std::ssize(row->slopes);
    for (const Slope& slope : row->slopes)
      largest[position_of(slope)] = std::max(largest[position_of(slope)], std::abs(slope.value));
  }
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(entries);
  for (int i = 0; i < std::ssize(rows); ++i) {
    const auto scaled = [&](const Slope& slope) { return slope.value / largest[position_of(slope)]; };
    double length = 0;
    for (const Slope& slope : rows[i]->slopes) length = std::hypot(length, scaled(slope));
    if (rows[i]->may_fall) length = -length;
    for (const Slope& slope : rows[i]->slopes) triplets.emplace_back(i, position_of(slope), scaled(slope) / length);
  }
  Rows matrix(std::ssize(rows), columns);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  return matrix;
}

/// Rows that must stay, and one-sided rows, which are turned so that they may rise.
struct Cone {
  Rows rows;
  Eigen::ArrayX<bool> is_one_sided;

  [[nodiscard]] Cone subset(const Eigen::ArrayX<bool>& is_chosen) const {
    Cone part{Rows(is_chosen.count(), rows.cols()), Eigen::ArrayX<bool>(is_chosen.count())};
    for (Eigen::Index i = 0, next = 0; i < rows.rows(); ++i) {
      if (!is_chosen[i]) continue;
      part.rows.startVec(next);
      for (Rows::InnerIterator entry(rows, i); entry; ++entry) part.rows.insertBack(next, entry.col()) = entry.value();
      part.is_one_sided[next++] = is_one_sided[i];
    }
    part.rows.finalize();
    return part;
  }

  [[nodiscard]] Eigen::ArrayX<bool> violated_by(const VectorXd& direction) const {
    const Eigen::ArrayXd changes = rows * direction;
    const Eigen::ArrayXd round_off = kTiny * (rows.cwiseAbs() * direction.cwiseAbs());
    return changes < -round_off || (!is_one_sided && changes > round_off);
  }

  /// Of each change, the part that is not allowed.
  [[nodiscard]] VectorXd excess(const VectorXd& changes) const {
    return is_one_sided.select(changes.cwiseMin(0), changes);
  }
};

/// Where the derivative of the objective of `rising_direction` turns positive along a step.
double step_length(const Cone& cone, const VectorXd& changes, const VectorXd& step_changes, double gain) {
  constexpr int kBisections = 60;
  constexpr double kLeastLogLength = -60;
  const auto descends = [&](double t) { return cone.excess(changes + t * step_changes).dot(step_changes) < gain; };
  if (descends(1)) return 1;
  double low = kLeastLogLength;
  double high = 0;
  for (int i = 0; i < kBisections; ++i) (descends(std::exp((low + high) / 2)) ? low : high) = (low + high) / 2;
  return std::exp(high);
}

/// One in the cone in which some one-sided row rises, or 0. Half the squared excess less the sum of those rows has a
/// minimum unless there is one, and Newton's method (Mangasarian 2002) then comes to rows that leave a null space.
VectorXd rising_direction(const Cone& cone, double& work_left) {
  constexpr int kMostSteps = 400;
  const VectorXd reward = cone.rows.transpose() * cone.is_one_sided.cast<double>().matrix();
  VectorXd at = VectorXd::Zero(cone.rows.cols());
  Eigen::ArrayX<bool> earlier;
  for (int i = 0; i < kMostSteps && cone.is_one_sided.any(); ++i) {
    const VectorXd changes = cone.rows * at;
    const Eigen::ArrayX<bool> is_tight = !cone.is_one_sided || changes.array() <= 0;
    if (i > 0 && (is_tight == earlier).all()) break;
    earlier = is_tight;
    const Rows tight = cone.subset(is_tight).rows;
    for (const VectorXd& start : {at, reward}) {
      VectorXd direction = null_part(tight, start, work_left);
      if (!direction.isZero(0) && !cone.violated_by(direction).any()) return direction;
    }
    const VectorXd step = CrossProduct(tight, work_left).solve(reward - cone.rows.transpose() * cone.excess(changes));
    at += step_length(cone, changes, cone.rows * step, reward.dot(step)) * step;
  }
  return VectorXd::Zero(cone.rows.cols());
}

/// Constraint generation. Some rows usually close the cone already, so it adds the others only as they rule out what it
/// has found.
VectorXd direction_in(const Cone& cone, double& work_left) {
  constexpr int kMostRounds = 40;
  constexpr Eigen::Index kSpareRows = 1000;
  constexpr Eigen::Index kRowsPerColumn = 8;
  // A fixed direction in general position.
  const VectorXd anywhere = VectorXd::NullaryExpr(
      cone.rows.cols(), [](Eigen::Index i) { return std::sin(std::pow(static_cast<double>(i % 100'003) + 1, 2)); });
  Eigen::ArrayX<bool> is_chosen = Eigen::ArrayX<bool>::Constant(cone.rows.rows(), false);
  Eigen::ArrayX<bool> is_wanted = !is_chosen;
  for (int round = 0; round < kMostRounds; ++round) {
    const double share =
        static_cast<double>(std::max(kSpareRows + kRowsPerColumn * cone.rows.cols(), is_chosen.count())) /
        static_cast<double>(is_wanted.count());
    // By the golden ratio, which no period in the data matches.
    for (Eigen::Index i = 0; i < is_chosen.size(); ++i)
      is_chosen[i] = is_chosen[i] || (is_wanted[i] && std::fmod(static_cast<double>(i) * std::numbers::phi, 1) < share);
    const Cone part = cone.subset(is_chosen);
    VectorXd direction = null_part(part.rows, anywhere, work_left);
    if (direction.isZero(0) || part.violated_by(direction).any()) direction = rising_direction(part, work_left);
    is_wanted = cone.violated_by(direction);
    if (!is_wanted.any()) return direction;
  }
  throw TooCostly{};
}

}  // namespace

std::optional<OpenDirection> find_open_direction(const Predictors& predictors, double& work_left) {
  std::vector<const Predictor*> binding;
  for (const Predictor& row : predictors.rows) {
    if (!row.may_rise || !row.may_fall) binding.push_back(&row);
  }
  const int columns = static_cast<int>(predictors.nodes.size());
  Cone cone{scaled_matrix(binding, columns, [](const Slope& slope) { return slope.column; }),
            Eigen::ArrayX<bool>(binding.size())};
  for (int i = 0; i < std::ssize(binding); ++i) cone.is_one_sided[i] = binding[i]->may_rise || binding[i]->may_fall;
  VectorXd direction;
  try {
    direction = direction_in(cone, work_left);
  } catch (const TooCostly&) {
    return std::nullopt;
  }
  if (direction.isZero(0)) return std::nullopt;

  VectorXd largest = VectorXd::Zero(columns);
  for (const Predictor* row : binding) {
    for (const auto& [column, value] : row->slopes) largest[column] = std::max(largest[column], std::abs(value));
  }
  OpenDirection open;
  for (int column = 0; column < columns; ++column) {
    if (largest[column] > 0) direction[column] /= largest[column];
    if (direction[column] != 0) open.steps.push_back({column, direction[column]});
  }
  for (std::size_t i = 0; i < predictors.rows.size(); ++i) {
    double change = 0;
    double size = 0;
    for (const auto& [column, value] : predictors.rows[i].slopes) {
      change += value * direction[column];
      size += std::abs(value * direction[column]);
    }
    if (std::abs(change) > 2 * kTiny * size) open.moved.push_back(i);
  }
  return open;
}

std::optional<int> rank_of(std::span<const Predictor* const> rows, double& work_left) {
  std::unordered_map<int, int> positions;
  for (const Predictor* row : rows) {
    for (const Slope& slope : row->slopes) positions.try_emplace(slope.column, positions.size());
  }
  if (positions.empty()) return 0;
  try {
    const auto position_of = [&](const Slope& slope) { return positions.at(slope.column); };
    return CrossProduct(scaled_matrix(rows, static_cast<int>(positions.size()), position_of), work_left).rank();
  } catch (const TooCostly&) {
    return std::nullopt;
  }
}

}  // namespace manychain::propriety
