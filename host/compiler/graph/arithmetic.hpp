// Builds scalar expressions that no model spells out, such as the steps of a matrix factorisation. Known values fold.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "host/compiler/graph/form_builder.hpp"

namespace manychain::graph {

using Scalars = std::vector<Scalar>;

class Arithmetic {
 public:
  /// The formulas made here are few, whatever the data, and are never inlined.
  Arithmetic(FormBuilder& forms, const Origin& origin)
      : forms_(forms), origin_{origin.relation, origin.loops, true, false} {}

  [[nodiscard]] static Scalar number(double x) { return Scalar::constant(x); }
  [[nodiscard]] static bool is_zero(const Scalar& x) { return x.is_known() && x.number == 0; }

  [[nodiscard]] Scalar call(std::string_view function, const Scalars& arguments);
  [[nodiscard]] Scalar add(Scalar a, Scalar b) { return is_zero(a) ? b : call("+", {a, b}); }
  [[nodiscard]] Scalar subtract(Scalar a, Scalar b) { return is_zero(b) ? a : call("-", {a, b}); }
  [[nodiscard]] Scalar multiply(Scalar a, Scalar b);
  [[nodiscard]] Scalar divide(Scalar a, Scalar b);

  /// Computed once and stored, for a value that is used more than once.
  [[nodiscard]] Scalar keep(Scalar value) { return forms_.store(value, origin_); }
  [[nodiscard]] Scalar list(std::span<const Scalar> elements) { return forms_.list(elements, origin_); }

  [[nodiscard]] Scalar sum(std::span<const Scalar> terms);
  /// Known zeros cost nothing, so a sparse matrix stays cheap.
  [[nodiscard]] Scalar dot(std::span<const Scalar> a, std::span<const Scalar> b);
  /// The element at a position from 1, or NaN.
  [[nodiscard]] Scalar select(std::span<const Scalar> elements, Scalar position);

  /// Sums of up to this many terms are written out. Longer ones go through lists, so that code stays small.
  static constexpr std::size_t kLongestInline = 3;

 protected:
  FormBuilder& forms_;
  Origin origin_;
};

}  // namespace manychain::graph
