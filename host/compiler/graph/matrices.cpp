#include "host/compiler/graph/matrices.hpp"

#include <algorithm>
#include <cmath>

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

/// A precision's are the plain factors of the matrix with its rows and columns in reverse order.
Factors factors_of(Arithmetic& math, Scalars matrix, Factoring factoring) {
  const int size = static_cast<int>(std::lround(std::sqrt(matrix.size())));
  const bool is_reversed = factoring == Factoring::kPrecision;
  if (is_reversed) std::ranges::reverse(matrix);
  Scalars cells = triangle_factors(math, lower_triangle(math, matrix, size));
  if (factoring == Factoring::kCovariance) cells = triangle_inverse_factors(math, cells);
  const auto at = [&](int i, int j) {
    return cells[is_reversed ? kernels::row_start(size - 1 - j) + size - 1 - i : kernels::row_start(i) + j];
  };
  Factors factors{std::vector<Scalars>(size), {}};
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < i; ++j) factors.rows[i].push_back(at(i, j));
    factors.pivots.push_back(at(i, i));
  }
  return factors;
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
  std::optional<Factors> scaled = scaled_factors(math, matrix, factoring);
  return remember(list, factoring, scaled ? std::move(*scaled) : factors_of(math, matrix, factoring));
}

const Factors& Matrices::remember(Vertex list, Factoring factoring, Factors factors) {
  factors.id = static_cast<int>(known_.size());
  return known_.emplace(std::pair(list, factoring), std::move(factors)).first->second;
}

Scalars Matrices::multiply_out(FormBuilder& forms, const Origin& origin, const Factors& factors) {
  Arithmetic math(forms, origin);
  // Factors that an index has picked are pending calls, which end with the instance.
  Factors kept = factors;
  const auto keep = [&](Scalars& parts) {
    for (Scalar& part : parts) part = math.keep(part);
  };
  keep(kept.pivots);
  std::ranges::for_each(kept.rows, keep);
  const int size = kept.size();
  Scalars cells;
  for (int i = 0; i < size; ++i) {
    cells.insert(cells.end(), kept.rows[i].begin(), kept.rows[i].end());
    const Scalar& pivot = kept.pivots[i];
    const bool may_be_negative = !pivot.is_known() && forms.graph().is_deterministic(pivot.id);  // by its scale
    cells.push_back(may_be_negative ? math.keep(math.call("(positive)", {pivot})) : pivot);
  }
  cells = triangle_product(math, cells);
  Scalars matrix;
  for (int j = 0; j < size; ++j) {
    for (int i = 0; i < size; ++i) matrix.push_back(cells[kernels::row_start(std::max(i, j)) + std::min(i, j)]);
  }
  remember(math.list(matrix).id, Factoring::kPrecision, std::move(kept));
  return matrix;
}

}  // namespace manychain::graph
