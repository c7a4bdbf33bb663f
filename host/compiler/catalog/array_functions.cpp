#include "host/compiler/catalog/array_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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

Shaped inverse(Call& call) {
  const Factors factors = call.factorise(0, Factoring::kCovariance);
  const Scalars elements = call.multiply_out(factors);
  return {{factors.size(), factors.size()}, {elements.begin(), elements.end()}};
}

Shaped log_determinant(Call& call) {
  Scalars terms = call.factorise(0, Factoring::kPrecision).pivots;
  for (Scalar& term : terms) term = call.call("log", {term});
  return {{1}, {call.sum(terms)}};
}

}  // namespace

std::span<const ArrayFunction> array_functions() {
  static constexpr auto kTable = std::to_array<ArrayFunction>({
      {"c", ArrayFunction::kAny, concatenate},
      {"rep", 2, repeat},
      {"t", 1, transpose},
      {"%*%", 2, multiply_matrices},
      {"dsum", ArrayFunction::kAny, add_arrays},
      {"inverse", 1, inverse},
      {"logdet", 1, log_determinant},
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
