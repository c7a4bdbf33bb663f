#include "host/compiler/graph/triangles.hpp"

#include <algorithm>
#include <optional>

#include "kernels/math/triangles.hpp"

namespace manychain::graph {
namespace {

using kernels::diagonal, kernels::row_start;

int rows_of(const Scalars& triangle) { return kernels::triangle_rows(static_cast<int>(triangle.size())); }

/// Written out, a small triangle keeps what is known of its logarithms, and a sparse one skips its zeros.
std::optional<Scalars> as_a_whole(Arithmetic& math, std::string_view name, const Scalars& in) {
  constexpr int kSparseness = 8;
  if (std::ranges::all_of(in, &Scalar::is_known)) return math.cells(name, in);
  // Factors fill each row from its first cell that is not 0.
  std::size_t envelope = 0;
  for (int i = 0; i < rows_of(in); ++i) {
    const auto end = in.begin() + diagonal(i);
    envelope += end - std::find_if_not(in.begin() + row_start(i), end, Arithmetic::is_zero);
  }
  if (in.size() <= row_start(Arithmetic::kLongestInline + 1) || kSparseness * envelope < in.size()) return std::nullopt;
  return math.cells(name, in);
}

}  // namespace

Scalars triangle_factors(Arithmetic& math, const Scalars& matrix) {
  if (std::optional<Scalars> whole = as_a_whole(math, "(factorise)", matrix)) return std::move(*whole);
  Scalars factors(matrix.size());
  const auto row = [&](int i) { return std::span(factors).subspan(row_start(i), i); };
  for (int i = 0; i < rows_of(matrix); ++i) {
    Scalars scaled;  // the row times the pivots
    for (int j = 0; j < i; ++j) {
      scaled.push_back(math.keep(math.subtract(matrix[row_start(i) + j], math.dot(scaled, row(j)))));
      row(i)[j] = math.keep(math.divide(scaled.back(), factors[diagonal(j)]));
    }
    factors[diagonal(i)] =
        math.keep(math.call("(positive)", {math.subtract(matrix[diagonal(i)], math.dot(scaled, row(i)))}));
  }
  return factors;
}

Scalars triangle_inverse_factors(Arithmetic& math, const Scalars& factors) {
  if (std::optional<Scalars> whole = as_a_whole(math, "(invert factors)", factors)) return std::move(*whole);
  Scalars inverse;
  std::vector<Scalars> columns(rows_of(factors));  // of the inverse so far, below the diagonal
  for (int i = 0; i < rows_of(factors); ++i) {
    const std::span row = std::span(factors).subspan(row_start(i), i);
    for (int j = 0; j < i; ++j) {
      inverse.push_back(
          math.keep(math.subtract(Arithmetic::number(0), math.add(math.dot(row.subspan(j + 1), columns[j]), row[j]))));
      columns[j].push_back(inverse.back());
    }
    inverse.push_back(math.keep(math.divide(Arithmetic::number(1), factors[diagonal(i)])));
  }
  return inverse;
}

Scalars triangle_product(Arithmetic& math, const Scalars& factors) {
  if (std::optional<Scalars> whole = as_a_whole(math, "(multiply out)", factors)) return std::move(*whole);
  const int size = rows_of(factors);
  std::vector<Scalars> columns(size);  // from the diagonal down
  std::vector<Scalars> scaled(size);   // the same, times the pivots
  for (int j = 0; j < size; ++j) {
    for (int i = j; i < size; ++i) {
      columns[j].push_back(i == j ? Arithmetic::number(1) : factors[row_start(i) + j]);
      scaled[j].push_back(math.keep(math.multiply(factors[diagonal(i)], columns[j].back())));
    }
  }
  Scalars product;
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j <= i; ++j)
      product.push_back(math.keep(math.dot(scaled[i], std::span(columns[j]).subspan(i - j))));
  }
  return product;
}

}  // namespace manychain::graph
