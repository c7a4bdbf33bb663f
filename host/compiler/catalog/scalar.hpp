// What the catalog's functions of arrays and its multivariate distributions compute with.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <iterator>
#include <vector>

#include "host/text/arrays.hpp"

namespace manychain::catalog {

enum class TermKind {
  kLiteral,   // a number from the model's text
  kConstant,  // one that follows from the data
  kOperand,   // a node
  kList,
  kCall,
};

/// The value of a scalar expression in one instance.
struct Scalar {
  TermKind kind = TermKind::kLiteral;
  int id = -1;  // a vertex, or a pending call. A constant may keep the call that it was folded from
  double number = 0;
  double residual = 0;  // what rounding took from `number`, if that is huge or near 1

  [[nodiscard]] static Scalar literal(double number) { return {TermKind::kLiteral, -1, number}; }
  [[nodiscard]] static Scalar constant(double number) { return {TermKind::kConstant, -1, number}; }
  [[nodiscard]] static Scalar vertex(int vertex) { return {TermKind::kOperand, vertex, 0}; }
  [[nodiscard]] bool is_known() const { return kind == TermKind::kLiteral || kind == TermKind::kConstant; }
  /// Whether it is known to be that.
  [[nodiscard]] bool is(double value) const { return is_known() && number == value; }
  [[nodiscard]] bool is_nan() const { return is_known() && std::isnan(number); }
};

using Scalars = std::vector<Scalar>;

/// An array of scalars, in column-major order.
struct Shaped {  // NOLINT(bugprone-exception-escape): moving a small_vector never allocates
  data::Extents extents{1};
  boost::container::small_vector<Scalar, 1> elements;
};

/// The extents without those of 1. Two arrays fit each other if these are equal.
[[nodiscard]] inline data::Extents dropped(const data::Extents& extents) {
  data::Extents kept;
  std::ranges::copy_if(extents, std::back_inserter(kept), [](int extent) { return extent != 1; });
  return kept.empty() ? data::Extents{1} : kept;
}

/// A scalar counts as a matrix of one row.
[[nodiscard]] inline bool is_square(const data::Extents& extents) {
  const data::Extents shape = dropped(extents);
  return shape == data::Extents{1} || shape == data::Extents{shape[0], shape[0]};
}

/// Of a square matrix with so many elements.
[[nodiscard]] inline int rows_of_square(std::size_t elements) {
  return static_cast<int>(std::lround(std::sqrt(elements)));
}

/// For a count, a size or an index: the whole number that x misses only by round-off, as 0.29 * 100 does, or else x.
[[nodiscard]] inline double without_round_off(double x) {
  const double whole = std::round(x) + 0.0;  // not -0
  return std::abs(x - whole) <= std::max(1e-9, 1e-14 * std::abs(whole)) ? whole : x;
}

[[nodiscard]] inline Scalar without_round_off(Scalar x) {
  if (!x.is_known() || without_round_off(x.number) == x.number) return x;
  return {x.kind, -1, without_round_off(x.number)};
}

}  // namespace manychain::catalog
