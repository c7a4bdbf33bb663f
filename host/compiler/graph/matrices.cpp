#include "host/compiler/graph/matrices.hpp"

#include <algorithm>
#include <cmath>

namespace manychain::graph {
namespace {

Factors plain_factors(Arithmetic& math, const Scalars& matrix, std::size_t size) {
  const auto at = [&](std::size_t i, std::size_t j) { return matrix[i + j * size]; };
  Factors factors;
  for (std::size_t i = 0; i < size; ++i) {
    Scalars row;
    Scalars scaled;  // the row times the pivots
    for (std::size_t j = 0; j < i; ++j) {
      const Scalar& a = at(i, j);
      const Scalar& b = at(j, i);
      const bool same = a.kind == b.kind && a.id == b.id && a.number == b.number;
      const Scalar element = same ? a : math.call("(symmetrised)", {a, b, math.multiply(at(i, i), at(j, j))});
      scaled.push_back(math.keep(math.subtract(element, math.dot(scaled, factors.rows[j]))));
      row.push_back(math.keep(math.divide(scaled.back(), factors.pivots[j])));
    }
    factors.pivots.push_back(math.keep(math.call("(positive)", {math.subtract(at(i, i), math.dot(scaled, row))})));
    factors.rows.push_back(std::move(row));
  }
  return factors;
}

/// The plain factors of the matrix with its rows and columns in reverse order.
Factors precision_factors(Arithmetic& math, const Scalars& matrix, std::size_t size) {
  const Factors reversed = plain_factors(math, {matrix.rbegin(), matrix.rend()}, size);
  Factors factors{std::vector<Scalars>(size), {reversed.pivots.rbegin(), reversed.pivots.rend()}};
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) factors.rows[i].push_back(reversed.rows[size - 1 - j][size - 1 - i]);
  }
  return factors;
}

Factors inverted(Arithmetic& math, const Factors& plain) {
  Factors factors;
  std::vector<Scalars> columns;  // of the inverse so far, below the diagonal
  for (int i = 0; i < plain.size(); ++i) {
    Scalars& row = factors.rows.emplace_back();
    for (int j = 0; j < i; ++j) {
      const Scalar sum = math.add(math.dot(std::span(plain.rows[i]).subspan(j + 1), columns[j]), plain.rows[i][j]);
      row.push_back(math.keep(math.subtract(Arithmetic::number(0), sum)));
      columns[j].push_back(row.back());
    }
    columns.emplace_back();
    factors.pivots.push_back(math.keep(math.divide(Arithmetic::number(1), plain.pivots[i])));
  }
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
  const auto size = static_cast<std::size_t>(std::lround(std::sqrt(matrix.size())));
  if (factoring == Factoring::kPrecision) return known_[{list, factoring}] = precision_factors(math, matrix, size);
  const Factors plain = plain_factors(math, matrix, size);
  return known_[{list, factoring}] = factoring == Factoring::kPlain ? plain : inverted(math, plain);
}

Scalars Matrices::multiply_out(FormBuilder& forms, const Origin& origin, const Factors& factors) {
  Arithmetic math(forms, origin);
  const std::size_t size = factors.size();
  std::vector<Scalars> columns(size);  // from the diagonal down
  std::vector<Scalars> scaled(size);   // the same, times the pivots
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = j; i < size; ++i) {
      columns[j].push_back(i == j ? Arithmetic::number(1) : factors.rows[i][j]);
      scaled[j].push_back(math.keep(math.multiply(factors.pivots[i], columns[j].back())));
    }
  }
  Scalars matrix(size * size);
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = j; i < size; ++i) {
      matrix[i + j * size] = matrix[j + i * size] =
          math.keep(math.dot(scaled[i], std::span(columns[j]).subspan(i - j)));
    }
  }
  // Factors that an index has picked are pending calls, which end with the instance.
  Factors kept = factors;
  const auto keep = [&](Scalars& parts) {
    for (Scalar& part : parts) part = math.keep(part);
  };
  keep(kept.pivots);
  std::ranges::for_each(kept.rows, keep);
  known_.emplace(std::pair(math.list(matrix).id, Factoring::kPrecision), std::move(kept));
  return matrix;
}

}  // namespace manychain::graph
