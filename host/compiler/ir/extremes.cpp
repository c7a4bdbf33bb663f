#include "host/compiler/ir/extremes.hpp"

#include <utility>

#include "host/compiler/ir/algebra.hpp"
#include "kernels/math/extremes.hpp"

namespace manychain::ir {
namespace {

using kernels::kNearOne;

/// A function of a, b and their own logarithms.
Value of_pair(Primitive primitive, const Value& a, const Value& b) {
  const auto known_log = [](const Value& x) { return has_own_log(x) ? log(x) : Value(kernels::kNaN); };
  return call(primitive, {a, b, known_log(a), known_log(b)});
}

/// `sum` without its term `part`, if it has that.
std::optional<Value> without(const Value& sum, const Value& part) {
  if (sum.is(Op::kAdd)) {
    if (same(sum[0], part)) return sum[1];
    if (same(sum[1], part)) return sum[0];
    if (const std::optional<Value> rest = without(sum[1], part)) return sum[0] + *rest;
  } else if (!sum.is(Op::kSubtract)) {
    return std::nullopt;
  }
  const std::optional<Value> rest = without(sum[0], part);
  if (!rest) return std::nullopt;
  return sum.is(Op::kAdd) ? *rest + sum[1] : *rest - sum[1];
}

/// Below kNearOne it is the plain difference, and above it follows from `hint`.
Value complement_node(Primitive primitive, const Value& x, const Value& hint) {
  Node node = *call(primitive, {x, hint}, x->finite).get();
  node.own_log = {carries_log1m(x) ? OwnLog::kAllFactors : OwnLog::kNone, is_probability(x), carries_log1m(x)};
  return Value(std::move(node));
}

/// A probability and 1 less it. A normal's share their costly part.
std::pair<Value, Value> with_complement(const Value& p) {
  if (!p.is(Op::kPhi)) return {p, difference(1, p)};
  const Value tail = phi(-abs(p[0]));
  return {select(p[0] < 0, tail, 1 - tail), select(p[0] < 0, 1 - tail, tail)};
}

std::optional<Value> complement_of_product(const Value& x) {
  // The parts count only near 1, so elsewhere they need no function.
  const auto complement = [](const Value& factor) -> std::optional<Value> {
    return factor.is(Op::kExp) ? call(Primitive::complement_from_exponent, {factor, factor[0]})
                               : exact_complement(factor);
  };
  const std::optional<Value> first = complement(x[0]);
  const std::optional<Value> second = complement(x[1]);
  if (!first && !second) return std::nullopt;
  const Value parts = first.value_or(1 - x[0]) + x[0] * second.value_or(1 - x[1]);
  const Value are_probabilities = Value(0) <= x[0] && x[0] <= 1 && x[1] <= 1;
  return complement_node(Primitive::complement_given, x, select(are_probabilities, parts, 1 - x));
}

}  // namespace

bool is_probability(const Value& x) {
  if (x.is(Op::kComplement) || x.is(Op::kRemainder)) return is_probability(x[0]);
  return x.is(Op::kIlogit) || x.is(Op::kPhi) || (carries_log1m(x) && x->own_log.is_nonnegative);
}

bool has_free_log(const Value& x) {
  return is_probability(x) || (x->own_log.extent == OwnLog::kAllFactors && x->own_log.is_nonnegative);
}

std::optional<Value> exact_quotient(const Value& a, const Value& b) {
  if (const std::optional<Value> rest = without(b, a)) return share(a, *rest);
  if (!b->own_log.is_clamped && b->own_log.extent != OwnLog::kAllFactors) return std::nullopt;
  Node node = *of_pair(Primitive::quotient, a, b).get();
  node.own_log.is_clamped = false;
  return Value(std::move(node));
}

std::optional<Value> exact_complement(const Value& x) {
  if (x.is(Op::kComplement) || (x.is(Op::kSubtract) && x[0].is(1.0))) return x[x.is(Op::kComplement) ? 0 : 1];
  if (x.is(Op::kRemainder)) return exact_complement(x[0]);
  if (x.is(Op::kPhi)) return phi(-x[0]);
  if (x.is(Op::kExp)) return -expm1(x[0]);
  if (x.is(Op::kNegate) && x[0].is(Op::kExpm1)) return exp(x[0][0]);
  if (x.is(Op::kShare)) return share(x[1], x[0]);
  if (is_product(x)) return complement_of_product(x);
  // As in size / (size + mean) - 1e-10 * is_zero.
  if (x.is(Op::kSubtract) && x[0].is(Op::kShare)) return share(x[0][1], x[0][0]) + x[1];
  if (x.is(Op::kIlogit)) return complement_node(Primitive::complement_from_logit, x, x[0]);
  if (!carries_log1m(x)) return std::nullopt;
  return complement_node(Primitive::complement_from_log, x, x[2]);
}

Value difference(const Value& a, const Value& b) {
  if (std::optional<Value> rest = a.is(1.0) ? exact_complement(b) : without(a, b)) return *rest;
  if (!is_probability(a) || !is_probability(b)) return a - b;
  const auto [first, rest_of_first] = with_complement(a);
  const auto [second, rest_of_second] = with_complement(b);
  return select(first > kNearOne, rest_of_second - rest_of_first, first - second);
}

Value remainder_of_one(const Value& x) {
  const bool is_exact = x->own_log.is_nonnegative || x.is(Op::kShare) || (x.is(Op::kNegate) && x[0].is(Op::kExpm1));
  if (is_exact || x.is(Op::kLiteral)) return is_exact ? x : kernels::remainder_of_one(x->number);
  return call(Primitive::remainder_of_one, {x}, x->finite);
}

Value share(const Value& a, const Value& b) { return of_pair(Primitive::share, a, b); }
Value log_share(const Value& a, const Value& b) { return of_pair(Primitive::log_share, a, b); }
Value log_sum(const Value& a, const Value& b) { return of_pair(Primitive::log_sum, a, b); }
Value log_or(const Value& logarithm, const Value& x) { return call(Primitive::log_or, {logarithm, x}); }
Value log1m_given(const Value& x, const Value& complement) { return call(Primitive::log1m_given, {x, complement}); }

}  // namespace manychain::ir
