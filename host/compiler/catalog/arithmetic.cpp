#include "host/compiler/catalog/arithmetic.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "kernels/distributions/distribution.hpp"

namespace manychain::catalog {

Scalar Arithmetic::call(std::string_view function, const Scalars& arguments) {
  const Function* row = find_function(function);
  if (row == nullptr) throw std::logic_error("the catalog lacks " + std::string(function));
  return apply(*row, arguments);
}

Scalar Arithmetic::multiply(Scalar a, Scalar b) {
  if (is_zero(a) || is_zero(b)) return number(0);
  if (a.is(1)) return b;
  return b.is(1) ? a : call("*", {a, b});
}

Scalar Arithmetic::divide(Scalar a, Scalar b) { return is_zero(a) ? a : call("/", {a, b}); }

Scalar Arithmetic::sum(std::span<const Scalar> terms) {
  double known = 0;
  Scalars rest;
  for (const Scalar& term : terms) {
    if (term.is_known()) {
      known += term.number;
    } else {
      rest.push_back(term);
    }
  }
  if (rest.size() > kLongestInline) rest = {call("sum", {list(rest)})};
  Scalar total = number(known);
  for (const Scalar& term : rest) total = add(total, term);
  return total;
}

Scalar Arithmetic::dot(std::span<const Scalar> a, std::span<const Scalar> b) {
  double known = 0;
  Scalars left;
  Scalars right;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (is_zero(a[i]) || is_zero(b[i])) continue;
    if (a[i].is_known() && b[i].is_known()) {
      known += a[i].number * b[i].number;
    } else {
      left.push_back(a[i]);
      right.push_back(b[i]);
    }
  }
  Scalar total = number(known);
  if (left.size() > kLongestInline) return add(total, call("inprod", {list(left), list(right)}));
  for (std::size_t i = 0; i < left.size(); ++i) total = add(total, call("*", {left[i], right[i]}));
  return total;
}

Scalar Arithmetic::select(std::span<const Scalar> elements, Scalar position) {
  if (!position.is_known()) return call(kSelectElement, {list(elements), position});
  const bool inside = position.number >= 1 && position.number <= static_cast<double>(elements.size()) &&
                      kernels::is_whole(position.number);
  return inside ? elements[static_cast<std::size_t>(position.number) - 1] : number(kernels::kNaN);
}

Scalars Arithmetic::cells(std::string_view function, const Scalars& in) {
  Scalars out(in.size());
  if (std::ranges::all_of(in, &Scalar::is_known)) {
    std::vector<double> numbers(in.size());
    std::vector<double> results(in.size());
    std::ranges::transform(in, numbers.begin(), &Scalar::number);
    find_function(function)->triangle.numeric({numbers}, results.data());
    std::ranges::transform(results, out.begin(), Scalar::constant);
    return out;
  }
  out[0] = keep(call(function, {list(in)}));
  for (std::size_t cell = 1; cell < out.size(); ++cell) out[cell] = keep(call(kCell, {out[0]}));
  return out;
}

}  // namespace manychain::catalog
