// Builds scalar expressions that no model spells out, such as the steps of a matrix factorisation. Known values fold.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "host/compiler/catalog/functions.hpp"
#include "host/compiler/catalog/scalar.hpp"

namespace manychain::catalog {

class Arithmetic {
 public:
  virtual ~Arithmetic() = default;

  [[nodiscard]] static Scalar number(double x) { return Scalar::constant(x); }
  [[nodiscard]] static bool is_zero(const Scalar& x) { return x.is(0); }

  [[nodiscard]] Scalar call(std::string_view function, const Scalars& arguments);
  [[nodiscard]] Scalar add(Scalar a, Scalar b) { return is_zero(a) ? b : call("+", {a, b}); }
  [[nodiscard]] Scalar subtract(Scalar a, Scalar b) { return is_zero(b) ? a : call("-", {a, b}); }
  [[nodiscard]] Scalar multiply(Scalar a, Scalar b);
  [[nodiscard]] Scalar divide(Scalar a, Scalar b);

  /// Computed once and stored, for a value that is used more than once.
  [[nodiscard]] virtual Scalar keep(Scalar value) = 0;
  [[nodiscard]] virtual Scalar list(std::span<const Scalar> elements) = 0;

  [[nodiscard]] Scalar sum(std::span<const Scalar> terms);
  /// Known zeros cost nothing, so a sparse matrix stays cheap.
  [[nodiscard]] Scalar dot(std::span<const Scalar> a, std::span<const Scalar> b);
  /// The element at a position from 1, or NaN.
  [[nodiscard]] Scalar select(std::span<const Scalar> elements, Scalar position);

  /// The results of a function of a triangle or a square.
  [[nodiscard]] Scalars cells(std::string_view function, const Scalars& in);

  /// Sums of up to this many terms are written out. Longer ones go through lists, so that code stays small.
  static constexpr std::size_t kLongestInline = 3;

 protected:
  [[nodiscard]] virtual Scalar apply(const Function& function, std::span<const Scalar> arguments) = 0;
};

}  // namespace manychain::catalog
