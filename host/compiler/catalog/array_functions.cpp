#include "host/compiler/catalog/array_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/compiler/catalog/binomial_products.hpp"
#include "host/compiler/catalog/matrix_functions.hpp"
#include "host/compiler/catalog/spatial/spatial.hpp"

namespace manychain::catalog {
namespace {

Shaped concatenate(Call& call) {
  Shaped result;
  for (int i = 0; i < call.arguments(); ++i) {
    const Shaped part = call.array(i);
    call.check_size(static_cast<double>(result.elements.size() + part.elements.size()));
    result.elements.insert(result.elements.end(), part.elements.begin(), part.elements.end());
  }
  return as_vector(std::move(result));
}

Shaped repeat(Call& call) {
  const Shaped values = call.array(0);
  const std::vector<int> counts = call.whole_numbers(1, "the count of `rep`");
  if ((counts.size() != 1 && counts.size() != values.elements.size()) ||
      std::ranges::any_of(counts, [](int count) { return count < 0; })) {
    call.refuse(1, "`rep` takes one count, or one for each element, and none may be negative");
  }
  const std::size_t stretch = counts.size() == 1 ? values.elements.size() : 1;
  double size = 0;
  for (const int count : counts) size += static_cast<double>(stretch) * count;
  call.check_size(size);
  Shaped result;
  for (std::size_t i = 0; i < counts.size() && stretch > 0; ++i) {
    const Scalar* first = &values.elements[i];
    for (int copy = 0; copy < counts[i]; ++copy) result.elements.insert(result.elements.end(), first, first + stretch);
  }
  return as_vector(std::move(result));
}

Shaped transpose(Call& call) {
  const Shaped matrix = call.array(0);
  if (matrix.extents.size() > 2)
    call.refuse(Call::kWhole, fmt::format("`t` takes a matrix, not {}", data::describe(matrix.extents)));
  const int rows = matrix.extents[0];
  const int columns = matrix.extents.size() == 2 ? matrix.extents[1] : 1;
  Shaped result{{columns, rows}, {}};
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) result.elements.push_back(matrix.elements[row + column * rows]);
  }
  return result;
}

Shaped multiply_matrices(Call& call) {
  const Shaped left = call.array(0);
  const Shaped right = call.array(1);
  const int inner = left.extents.back();
  if (left.extents.size() > 2 || right.extents.size() > 2 || inner != right.extents[0] || inner == 0) {
    call.refuse(Call::kWhole, fmt::format("`%*%` cannot multiply {} by {}", data::describe(left.extents),
                                          data::describe(right.extents)));
  }
  const auto lines = [&](const Shaped& matrix, bool by_row) {
    const int count = static_cast<int>(matrix.elements.size()) / inner;
    std::vector<Scalars> result(count);
    for (int i = 0; i < count; ++i) {
      for (int k = 0; k < inner; ++k) result[i].push_back(matrix.elements[by_row ? i + k * count : k + i * inner]);
    }
    return result;
  };
  const std::vector<Scalars> rows = lines(left, true);
  const std::vector<Scalars> columns = lines(right, false);
  call.check_size(static_cast<double>(rows.size() * columns.size()));
  const auto is_same = [](const Scalars& row, const Scalars& column) {
    return std::ranges::equal(row, column, [](const Scalar& a, const Scalar& b) {
      return a.is_known() ? b.is_known() && a.number == b.number : a.kind == b.kind && a.id == b.id;
    });
  };
  // As in t(U) %*% U.
  if (inner > 1 && std::ssize(rows) == inner && std::ranges::equal(rows, columns, is_same))
    return as_square(call.cross_product({right.elements.begin(), right.elements.end()}, false));
  const Scalars products = call.inner_products(rows, columns);
  return {dropped({static_cast<int>(rows.size()), static_cast<int>(columns.size())}),
          {products.begin(), products.end()}};
}

Shaped add_arrays(Call& call) {
  if (call.arguments() == 0) call.refuse(Call::kWhole, "`dsum` takes 2 arguments, not 0");
  std::vector<Shaped> arrays;
  for (int i = 0; i < call.arguments(); ++i) {
    arrays.push_back(call.array(i));
    if (dropped(arrays.back().extents) != dropped(arrays[0].extents))
      call.refuse(i, "the arguments of `dsum` must all have one shape");
  }
  Shaped result{arrays[0].extents, {}};
  for (std::size_t i = 0; i < arrays[0].elements.size(); ++i) {
    Scalars terms(arrays.size());
    std::ranges::transform(arrays, terms.begin(), [&](const Shaped& array) { return array.elements[i]; });
    result.elements.push_back(call.sum(terms));
  }
  return result;
}

/// One fixed number from 1 up.
int size_argument(Call& call, int argument) {
  const std::vector<int> size = call.whole_numbers(argument, "the size of a matrix");
  if (size.size() != 1 || size[0] < 1) call.refuse(argument, "the size of a matrix must be one number from 1 up");
  return size[0];
}

Shaped diagonal_of(Call& call) {
  const Shaped argument = call.array(0);
  const data::Extents extents = dropped(argument.extents);
  if (extents.size() > 2 || argument.elements.empty())
    call.refuse(0, fmt::format("`diag` takes a size, a vector or a matrix, not {}", data::describe(extents)));
  if (extents.size() == 2) {
    Shaped result{{std::min(extents[0], extents[1])}, {}};
    for (int i = 0; i < result.extents[0]; ++i) result.elements.push_back(argument.elements[i + i * extents[0]]);
    return result;
  }
  const bool is_size = argument.elements.size() == 1 && argument.elements[0].is_known();
  const std::size_t size = is_size ? size_argument(call, 0) : extents[0];
  call.check_size(static_cast<double>(size * size));
  Scalars matrix(size * size, Scalar::constant(0));
  const Shaped values = as_vector(argument);
  for (std::size_t i = 0; i < size; ++i) matrix[i + i * size] = is_size ? Scalar::constant(1) : values.elements[i];
  return as_square(matrix);
}

template <bool IsRow>
Shaped as_matrix(Call& call) {
  Shaped vector = call.array(0);
  if (dropped(vector.extents).size() > 1)
    call.refuse(0, fmt::format("a vector is needed here, not {}", data::describe(vector.extents)));
  const auto length = static_cast<int>(vector.elements.size());
  vector.extents = {IsRow ? 1 : length, IsRow ? length : 1};
  return vector;
}

Shaped fill_matrix(Call& call) {
  const Shaped values = as_vector(call.array(0));
  Shaped result{{size_argument(call, 1), size_argument(call, 2)}, {}};
  const std::size_t size = static_cast<std::size_t>(result.extents[0]) * result.extents[1];
  call.check_size(static_cast<double>(size));
  if (values.elements.empty() || size % values.elements.size() != 0)
    call.refuse(0, fmt::format("{} values do not fill {}", values.elements.size(), data::describe(result.extents)));
  while (result.elements.size() < size)
    result.elements.insert(result.elements.end(), values.elements.begin(), values.elements.end());
  return result;
}

Shaped in_steps(Call& call) {
  if (call.arguments() < 2 || call.arguments() > 3)
    call.refuse(Call::kWhole, fmt::format("`seq` takes 2 or 3 arguments, not {}", call.arguments()));
  const auto fixed = [&](int argument) {
    const Shaped x = call.array(argument);
    if (x.elements.size() != 1 || !x.elements[0].is_known() || !std::isfinite(x.elements[0].number))
      call.refuse(argument, "each argument of `seq` must be one fixed and finite number");
    return x.elements[0].number;
  };
  const double from = fixed(0);
  const double to = fixed(1);
  const double by = call.arguments() == 3 ? fixed(2) : std::copysign(1.0, to - from);
  const double steps = from == to ? 0 : std::floor(without_round_off((to - from) / by));
  if (steps < 0 || (by == 0 && from != to))
    call.refuse(2, fmt::format("steps of {} do not lead from {} to {}", by, from, to));
  call.check_size(steps + 1);
  Shaped result;
  for (int i = 0; i <= static_cast<int>(steps); ++i)
    result.elements.push_back(Scalar::constant(by > 0 ? std::min(from + i * by, to) : std::max(from + i * by, to)));
  return as_vector(std::move(result));
}

Shaped running_sums(Call& call) {
  Shaped result = as_vector(call.array(0));
  Scalar total = Scalar::constant(0);
  for (Scalar& element : result.elements) element = total = call.keep(call.add(total, element));
  return result;
}

/// Whether all elements are true, or any is.
template <bool All>
Shaped quantify(Call& call) {
  const Shaped values = concatenate(call);
  Scalars exceptions;
  for (const Scalar& x : values.elements) exceptions.push_back(call.call(All ? "==" : "!=", {x, Scalar::literal(0)}));
  return {{1}, {call.call(All ? "==" : "!=", {call.sum(exceptions), Scalar::literal(0)})}};
}

}  // namespace

std::span<const ArrayFunction> array_functions() {
  static constexpr auto kTable = std::to_array<ArrayFunction>({
      {"c", ArrayFunction::kAny, concatenate},
      {"rep", 2, repeat},
      {"t", 1, transpose},
      {"%*%", 2, multiply_matrices},
      {"dsum", ArrayFunction::kAny, add_arrays},
      {"diag", 1, diagonal_of},
      {"asRow", 1, as_matrix<true>},
      {"asCol", 1, as_matrix<false>},
      {"matrix", 3, fill_matrix},
      {"seq", ArrayFunction::kAny, in_steps},
      {"(binomial coefficients)", 1, log_coefficients_of_binomial_product},
      {"cumsum", 1, running_sums},
      {"all", ArrayFunction::kAny, quantify<true>},
      {"any", ArrayFunction::kAny, quantify<false>},
      {"inverse", 1, linear_algebra::inverse},
      {"logdet", 1, linear_algebra::log_determinant},
      {"chol", 1, linear_algebra::cholesky},
      {"(from cholesky)", 1, linear_algebra::from_cholesky},
      {"(general inverse)", 1, linear_algebra::general_inverse},
      {"(general logdet)", 1, linear_algebra::general_log_determinant},
      {"det", 1, linear_algebra::determinant},
      {"solve", ArrayFunction::kAny, linear_algebra::solve},
      {"forwardsolve", 2, linear_algebra::solve_forwards},
      {"backsolve", 2, linear_algebra::solve_backwards},
      {"trace", 1, linear_algebra::trace},
      {"mexp", 1, linear_algebra::exponential},
      {"expm", 1, linear_algebra::exponential},
      {"eigen.vals", 1, linear_algebra::eigenvalues},
      {"min.bound", 4, spatial::least_dependence},
      {"max.bound", 4, spatial::most_dependence},
      {"carMinBound", 4, spatial::least_dependence},
      {"carMaxBound", 4, spatial::most_dependence},
      {"carBounds", 4, spatial::bounds_of_dependence},
      {"CAR_calcC", 2, spatial::equal_shares},
      {"CAR_calcM", 1, spatial::inverse_counts},
      {"CAR_calcNumIslands", 2, spatial::count_components},
  });
  return kTable;
}

const ArrayFunction* find_array_function(std::string_view name) {
  const auto table = array_functions();
  const auto found = std::ranges::find(table, name, &ArrayFunction::name);
  return found == table.end() ? nullptr : &*found;
}

Shaped as_vector(Shaped array) {
  array.extents = {static_cast<int>(array.elements.size())};
  for (Scalar& element : array.elements) element = element.is_known() ? Scalar::constant(element.number) : element;
  return array;
}

}  // namespace manychain::catalog
