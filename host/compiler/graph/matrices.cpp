#include "host/compiler/graph/matrices.hpp"

#include <algorithm>

#include "host/compiler/graph/triangles.hpp"
#include "kernels/math/triangles.hpp"

namespace manychain::graph {
namespace {

/// Whether they are computed alike, but perhaps for one constant.
bool are_alike(const Graph& graph, const Scalar& a, const Scalar& b, int free_column = kNone) {
  if (a.is_known() || b.is_known()) return a.is_known() && b.is_known() && a.number == b.number;
  if (a.id == b.id) return true;
  const Node& first = graph.nodes[a.id];
  const Node& second = graph.nodes[b.id];
  const Form& form = graph.form(a.id);
  if (first.form != second.form || form.distribution != nullptr || form.is_cell()) return false;
  for (int column = 0; column < form.constant_columns; ++column) {
    if (column != free_column && form.constant(first.instance, column) != form.constant(second.instance, column))
      return false;
  }
  return std::ranges::equal(graph.parents(a.id), graph.parents(b.id));
}

Scalars lower_triangle(Arithmetic& math, const Scalars& matrix, std::size_t size) {
  const auto at = [&](std::size_t i, std::size_t j) { return matrix[i + j * size]; };
  Scalars triangle;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      triangle.push_back(are_alike(math.forms().graph(), at(i, j), at(j, i))
                             ? at(i, j)
                             : math.call("(symmetrised)", {at(i, j), at(j, i), math.multiply(at(i, i), at(j, j))}));
    }
  }
  return triangle;
}

/// The matrix over its first element, if that is fixed, as it is for `tau * K` and `K / variance`.
std::optional<Scalars> without_scale(const Graph& graph, const Scalars& matrix) {
  if (matrix[0].is_known() || !graph.is_deterministic(matrix[0].id)) return std::nullopt;
  const Form& form = graph.form(matrix[0].id);
  const Term& root = form.terms[form.roots[0]];
  const std::string_view name = root.kind == Term::Kind::kCall ? root.function->name : "";
  if (name != "*" && name != "/") return std::nullopt;
  const Term* factor = &form.terms[root.arguments[0]];
  if (name == "*" && factor->kind != Term::Kind::kConstant) factor = &form.terms[root.arguments[1]];
  if (factor->kind != Term::Kind::kConstant) return std::nullopt;
  const auto fixed = [&](const Scalar& x) { return form.constant(graph.nodes[x.id].instance, factor->column); };
  Scalars ratios;
  for (const Scalar& element : matrix) {
    if (!Arithmetic::is_zero(element) && !are_alike(graph, matrix[0], element, factor->column)) return std::nullopt;
    ratios.push_back(Arithmetic::number(element.is_known() ? 0 : fixed(element) / fixed(matrix[0])));
  }
  return ratios;
}

Scalars cells_of(const Factors& factors) {
  Scalars cells;
  for (int i = 0; i < factors.size(); ++i) {
    cells.insert(cells.end(), factors.rows[i].begin(), factors.rows[i].end());
    cells.push_back(factors.pivots[i]);
  }
  return cells;
}

Factors from_cells(const Scalars& cells) {
  Factors factors;
  for (int i = 0; kernels::row_start(i) < std::ssize(cells); ++i) {
    factors.rows.emplace_back(cells.begin() + kernels::row_start(i), cells.begin() + kernels::diagonal(i));
    factors.pivots.push_back(cells[kernels::diagonal(i)]);
  }
  return factors;
}

/// The triangle mirrored in its other diagonal. That turns L D L' into the T' D T of the matrix in reverse order.
Scalars reversed_triangle(const Scalars& cells) {
  const int last = kernels::triangle_rows(static_cast<int>(cells.size())) - 1;
  Scalars reversed;
  for (int i = 0; i <= last; ++i) {
    for (int j = 0; j <= i; ++j) reversed.push_back(cells[kernels::row_start(last - j) + last - i]);
  }
  return reversed;
}

Scalars symmetric_matrix(const Scalars& triangle) {
  const int size = kernels::triangle_rows(static_cast<int>(triangle.size()));
  Scalars matrix;
  for (int j = 0; j < size; ++j) {
    for (int i = 0; i < size; ++i) matrix.push_back(triangle[kernels::row_start(std::max(i, j)) + std::min(i, j)]);
  }
  return matrix;
}

/// The plain factors of U' U, for an upper triangular U.
Factors factors_of_square(Arithmetic& math, const Scalars& upper, std::size_t size) {
  Factors factors{std::vector<Scalars>(size), {}};
  for (std::size_t j = 0; j < size; ++j) {
    const Scalar root = upper[j + j * size];
    factors.pivots.push_back(math.keep(math.call("(positive)", {math.multiply(root, root)})));
    for (std::size_t i = j + 1; i < size; ++i)
      factors.rows[i].push_back(math.keep(math.divide(upper[j + i * size], root)));
  }
  return factors;
}

/// A precision's are the plain factors of the matrix with its rows and columns in reverse order.
Factors factors_of(Arithmetic& math, Scalars matrix, Factoring factoring) {
  const int size = rows_of_square(matrix.size());
  const bool is_reversed = factoring == Factoring::kPrecision;
  if (is_reversed) std::ranges::reverse(matrix);
  Scalars cells = triangle_factors(math, lower_triangle(math, matrix, size));
  if (factoring == Factoring::kCovariance) cells = triangle_inverse_factors(math, cells);
  return from_cells(is_reversed ? reversed_triangle(cells) : cells);
}

/// A fixed matrix times a scale is factorised once, and its scale can then be conjugate.
std::optional<Factors> scaled_factors(Arithmetic& math, const Scalars& matrix, Factoring factoring) {
  const std::optional<Scalars> ratios = without_scale(math.forms().graph(), matrix);
  if (!ratios) return std::nullopt;
  Factors factors = factors_of(math, *ratios, factoring);
  if (!std::ranges::all_of(factors.pivots, [](const Scalar& x) { return x.number > 0; })) return std::nullopt;
  for (Scalar& pivot : factors.pivots)
    pivot = math.keep(math.call(factoring == Factoring::kCovariance ? "/" : "*", {pivot, matrix[0]}));
  return factors;
}

Factors selected(Arithmetic& math, const std::vector<Factors>& candidates, Scalar position) {
  const auto select = [&](const auto& part) {
    Scalars parts(candidates.size());
    std::ranges::transform(candidates, parts.begin(), part);
    return math.select(parts, position);
  };
  Factors factors;
  for (int i = 0; i < candidates[0].size(); ++i) {
    factors.pivots.push_back(select([&](const Factors& candidate) { return candidate.pivots[i]; }));
    Scalars& row = factors.rows.emplace_back();
    for (int j = 0; j < i; ++j) row.push_back(select([&](const Factors& candidate) { return candidate.rows[i][j]; }));
  }
  return factors;
}

}  // namespace

bool may_be_factorised(FormBuilder& forms, const Origin& origin, const Scalars& matrix) {
  if (const std::optional<Selection> selection = forms.common_selection(matrix)) {
    return std::ranges::all_of(selection->candidates,
                               [&](const Scalars& candidate) { return may_be_factorised(forms, origin, candidate); });
  }
  const std::size_t size = rows_of_square(matrix.size());
  const std::size_t limit = std::ranges::all_of(matrix, &Scalar::is_known) ? kLargestMatrix : kLargestUnknownMatrix;
  if (size > limit) return false;
  const Scalars stored = forms.elements(Arithmetic(forms, origin).list(matrix).id);
  for (std::size_t i = 0; i < size; ++i) {
    if (const Scalar& own = stored[i + i * size]; own.is_known() && !(own.number > 0)) return false;
    for (std::size_t j = 0; j < i; ++j) {
      if (!are_alike(forms.graph(), stored[i + j * size], stored[j + i * size])) return false;
    }
  }
  return true;
}

Factors Matrices::factorise(FormBuilder& forms, const Origin& origin, std::span<const Scalar> elements,
                            Factoring factoring) {
  Arithmetic math(forms, origin);
  if (const std::optional<Selection> selection = forms.common_selection(elements)) {
    std::vector<Factors> candidates;
    for (const Scalars& candidate : selection->candidates)
      candidates.push_back(factorise(forms, origin, candidate, factoring));
    return selected(math, candidates, selection->position);
  }
  const Vertex list = math.list(elements).id;
  if (const auto found = known_.find({list, factoring}); found != known_.end()) return found->second;
  const Scalars matrix = forms.elements(list);
  if (const auto plain = known_.find({list, Factoring::kPlain});
      factoring == Factoring::kCovariance && plain != known_.end() && !without_scale(forms.graph(), matrix))
    return remember(list, factoring, from_cells(triangle_inverse_factors(math, cells_of(plain->second))));
  std::optional<Factors> scaled = scaled_factors(math, matrix, factoring);
  return remember(list, factoring, scaled ? std::move(*scaled) : factors_of(math, matrix, factoring));
}

const Factors& Matrices::remember(Vertex list, Factoring factoring, Factors factors) {
  factors.id = static_cast<int>(known_.size());
  return known_.emplace(std::pair(list, factoring), std::move(factors)).first->second;
}

Scalars Matrices::multiply_out(FormBuilder& forms, const Origin& origin, const Factors& factors, Factoring factoring) {
  Arithmetic math(forms, origin);
  // Factors that an index has picked are pending calls, which end with the instance.
  Factors kept = factors;
  const auto keep = [&](Scalars& parts) {
    for (Scalar& part : parts) part = math.keep(part);
  };
  keep(kept.pivots);
  std::ranges::for_each(kept.rows, keep);
  Scalars cells = cells_of(kept);
  for (int i = 0; i < kept.size(); ++i) {
    Scalar& pivot = cells[kernels::diagonal(i)];
    const bool may_be_negative = !pivot.is_known() && forms.graph().is_deterministic(pivot.id);  // by its scale
    if (may_be_negative) pivot = math.keep(math.call("(positive)", {pivot}));
  }
  const bool is_covariance = factoring == Factoring::kCovariance;
  if (is_covariance) cells = triangle_inverse_factors(math, cells);
  Scalars matrix = symmetric_matrix(triangle_product(math, is_covariance ? reversed_triangle(cells) : cells));
  if (is_covariance) std::ranges::reverse(matrix);
  const Vertex list = math.list(matrix).id;
  remember(list, factoring, std::move(kept));
  if (is_covariance) remember(list, Factoring::kPlain, from_cells(cells));
  return matrix;
}

Scalars Matrices::cross_product(FormBuilder& forms, const Origin& origin, Scalars matrix, bool is_upper) {
  Arithmetic math(forms, origin);
  if (std::optional<Selection> selection = forms.common_selection(matrix)) {
    for (Scalars& candidate : selection->candidates) candidate = cross_product(forms, origin, candidate, is_upper);
    for (std::size_t i = 0; i < matrix.size(); ++i) {
      Scalars options;
      for (const Scalars& candidate : selection->candidates) options.push_back(candidate[i]);
      matrix[i] = math.select(options, selection->position);
    }
    return matrix;
  }
  const std::size_t size = rows_of_square(matrix.size());
  bool is_triangular = true;
  for (std::size_t cell = 0; cell < matrix.size(); ++cell) {
    if (cell % size <= cell / size) continue;
    if (is_upper) matrix[cell] = Scalar::constant(0);
    is_triangular = is_triangular && Arithmetic::is_zero(matrix[cell]);
  }
  const Vertex list = math.list(matrix).id;
  const auto [entry, is_new] = cross_products_.try_emplace(list);
  if (!is_new) return entry->second;
  matrix = forms.elements(list);
  const auto column = [&](std::size_t j) { return std::span(matrix).subspan(j * size, size); };
  Scalars triangle;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) triangle.push_back(math.keep(math.dot(column(i), column(j))));
  }
  entry->second = symmetric_matrix(triangle);
  if (is_triangular) {
    Factors factors = factors_of_square(math, matrix, size);
    remember(math.list(entry->second).id, Factoring::kPlain, std::move(factors));
  }
  return entry->second;
}

}  // namespace manychain::graph
