#include "host/compiler/catalog/matrix_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/math/squares.hpp"

namespace manychain::catalog {
namespace {

constexpr int kLargestEliminated = 500;
constexpr int kLargestIterated = 200;  // for the exponential and eigenvalues, which take tens of times as long

/// The cells of a function of kernels/math/squares.hpp.
Scalars cells_of(Call& call, int argument, std::string_view function, int limit, const SquareMatrix& matrix,
                 const Scalars& more = {}) {
  if (matrix.rows > limit)
    call.refuse(argument, fmt::format("this matrix has {} rows, past the limit of {} here", matrix.rows, limit));
  Scalars list = matrix.elements;
  list.insert(list.end(), more.begin(), more.end());
  list.resize(kernels::kSquaresOfCells * matrix.elements.size(), Scalar::constant(0));
  return call.shared_cells(function, list);
}

Scalars eliminated(Call& call, const SquareMatrix& matrix) {
  return cells_of(call, 0, kInvertSquare, kLargestEliminated, matrix);
}

/// Round-off may keep a pivot off 0. The terms of the inverse times the matrix then cancel to the last digits.
bool is_singular(const SquareMatrix& matrix, const SquareMatrix& inverse) {
  constexpr double kMostCancellation = 1e14;
  double size = 0;
  for (int i = 0; i < matrix.rows; ++i) {
    for (int k = 0; k < matrix.rows; ++k) size += std::abs(inverse(i, k).number * matrix(k, i).number);
  }
  return !(size < kMostCancellation);
}

SquareMatrix inverse_by_elimination(Call& call, const SquareMatrix& matrix) {
  SquareMatrix inverse{matrix.rows, eliminated(call, matrix)};
  inverse.elements.resize(matrix.elements.size());
  if (inverse.elements[0].is_known() && is_singular(matrix, inverse)) call.refuse(0, "this matrix is singular");
  return inverse;
}

/// The columns of the second argument, and its shape.
std::pair<std::vector<Scalars>, data::Extents> right_sides(Call& call, int rows) {
  const Shaped sides = call.array(1);
  const data::Extents extents = rows == 1 ? sides.extents : dropped(sides.extents);
  if (sides.elements.empty() || extents.size() > 2 || (extents[0] != rows && rows > 1)) {
    call.refuse(1, fmt::format("the right side must have the matrix's {} rows, but is {}", rows,
                               data::describe(sides.extents)));
  }
  std::vector<Scalars> columns;
  for (auto first = sides.elements.begin(); first != sides.elements.end(); first += rows)
    columns.emplace_back(first, first + rows);
  return {columns, extents};
}

/// Only one triangle of the matrix is read.
Shaped substitute(Call& call, bool is_upper) {
  const SquareMatrix matrix = square_argument(call, 0);
  const auto [columns, extents] = right_sides(call, matrix.rows);
  std::vector<Scalars> solutions(columns.size());
  const auto in_turn = [&](int step) { return is_upper ? matrix.rows - 1 - step : step; };
  for (int step = 0; step < matrix.rows; ++step) {
    const int i = in_turn(step);
    if (Arithmetic::is_zero(matrix(i, i))) call.refuse(0, "this matrix has a 0 on its diagonal, so it is singular");
    Scalars row;
    for (int before = 0; before < step; ++before) row.push_back(call.keep(matrix(i, in_turn(before))));
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const Scalar rest = call.subtract(columns[j][i], call.dot(row, solutions[j]));
      solutions[j].push_back(call.keep(call.divide(rest, matrix(i, i))));
    }
  }
  Shaped result{extents, {}};
  for (const Scalars& solution : solutions) {
    for (int i = 0; i < matrix.rows; ++i) result.elements.push_back(solution[in_turn(i)]);
  }
  return result;
}

Shaped inverse_of(Call& call, const Factors& factors) {
  return as_square(call.multiply_out(factors, Factoring::kPrecision));
}

Shaped log_determinant_of(Call& call, const Factors& factors) {
  Scalars terms = factors.pivots;
  for (Scalar& term : terms) term = call.call("log", {term});
  return {{1}, {call.sum(terms)}};
}

}  // namespace

SquareMatrix square_argument(Call& call, int argument) {
  const Shaped matrix = call.array(argument);
  const data::Extents extents = dropped(matrix.extents);
  if (matrix.elements.empty() || !is_square(extents))
    call.refuse(argument, fmt::format("a square matrix is needed here, not {}", data::describe(extents)));
  return {extents[0], {matrix.elements.begin(), matrix.elements.end()}};
}

Shaped as_square(const Scalars& elements) {
  const int rows = rows_of_square(elements.size());
  return {{rows, rows}, {elements.begin(), elements.end()}};
}

SquareMatrix exponential_of(Call& call, int argument, const SquareMatrix& matrix, Scalar time, bool is_chain) {
  Scalars cells =
      cells_of(call, argument, kExponentiate, kLargestIterated, matrix, {time, Scalar::constant(is_chain ? 1 : 0)});
  cells.resize(matrix.elements.size());
  return {matrix.rows, std::move(cells)};
}

namespace linear_algebra {

Shaped inverse(Call& call) { return inverse_of(call, call.factorise(0, Factoring::kCovariance)); }

Shaped log_determinant(Call& call) { return log_determinant_of(call, call.factorise(0, Factoring::kPrecision)); }

Shaped cholesky(Call& call) {
  const Factors factors = call.factorise(0, Factoring::kPlain);
  const std::size_t size = factors.pivots.size();
  Scalars upper(size * size, Scalar::constant(0));
  for (std::size_t i = 0; i < size; ++i) {
    const Scalar root = upper[i + i * size] = call.keep(call.call("sqrt", {factors.pivots[i]}));
    for (std::size_t j = i + 1; j < size; ++j) upper[i + j * size] = call.multiply(factors.rows[j][i], root);
  }
  return as_square(upper);
}

Shaped from_cholesky(Call& call) { return as_square(call.cross_product(square_argument(call, 0).elements, true)); }

Shaped general_inverse(Call& call) {
  const SquareMatrix matrix = square_argument(call, 0);
  if (const std::optional<Factors> factors = call.factors_if_symmetric(matrix.elements, Factoring::kCovariance))
    return inverse_of(call, *factors);
  return as_square(inverse_by_elimination(call, matrix).elements);
}

Shaped general_log_determinant(Call& call) {
  const SquareMatrix matrix = square_argument(call, 0);
  if (const std::optional<Factors> factors = call.factors_if_symmetric(matrix.elements, Factoring::kPrecision))
    return log_determinant_of(call, *factors);
  return {{1}, {eliminated(call, matrix)[matrix.elements.size() + 1]}};
}

Shaped determinant(Call& call) {
  const SquareMatrix matrix = square_argument(call, 0);
  return {{1}, {eliminated(call, matrix)[matrix.elements.size()]}};
}

Shaped solve(Call& call) {
  if (call.arguments() == 0 || call.arguments() > 2)
    call.refuse(Call::kWhole, fmt::format("`solve` takes 1 or 2 arguments, not {}", call.arguments()));
  const SquareMatrix inverse = inverse_by_elimination(call, square_argument(call, 0));
  if (call.arguments() == 1) return as_square(inverse.elements);
  const auto [columns, extents] = right_sides(call, inverse.rows);
  std::vector<Scalars> rows(inverse.rows);
  for (int i = 0; i < inverse.rows; ++i) {
    for (int j = 0; j < inverse.rows; ++j) rows[i].push_back(inverse(i, j));
  }
  const Scalars products = call.inner_products(rows, columns);
  return {extents, {products.begin(), products.end()}};
}

Shaped solve_forwards(Call& call) { return substitute(call, false); }

Shaped solve_backwards(Call& call) { return substitute(call, true); }

Shaped trace(Call& call) {
  const SquareMatrix matrix = square_argument(call, 0);
  Scalars terms;
  for (int i = 0; i < matrix.rows; ++i) terms.push_back(matrix(i, i));
  return {{1}, {call.sum(terms)}};
}

Shaped exponential(Call& call) {
  return as_square(exponential_of(call, 0, square_argument(call, 0), Scalar::constant(1), false).elements);
}

Shaped eigenvalues(Call& call) {
  const SquareMatrix matrix = square_argument(call, 0);
  const Scalars cells = cells_of(call, 0, kDiagonalise, kLargestIterated, matrix);
  const std::span values = std::span(cells).subspan(matrix.elements.size(), matrix.rows);
  if (values[0].is_nan()) call.refuse(0, "`eigen.vals` takes a symmetric matrix of finite numbers");
  Shaped result{{matrix.rows}, {values.begin(), values.end()}};
  if (values[0].is_known()) {
    std::ranges::sort(result.elements, {}, &Scalar::number);
    return result;
  }
  const Scalar list = call.list(values);
  for (int i = 0; i < matrix.rows; ++i) result.elements[i] = call.call("sort", {list, Scalar::constant(i + 1)});
  return result;
}

}  // namespace linear_algebra
}  // namespace manychain::catalog
