// Arithmetic and lists.
#include "host/compiler/ir/algebra.hpp"

#include "host/compiler/ir/extremes.hpp"
#include "kernels/math/extremes.hpp"

namespace manychain::ir {
namespace {

/// It is finite if both its arguments are.
Value arithmetic(Primitive primitive, const Value& a, const Value& b) {
  return call(primitive, {a, b}, a->finite && b->finite);
}

Value with_log_of_sum(const Value& sum, const Value& list, const Value& first, const Value& last) {
  if (!list.is(Op::kCarry)) return sum;
  const Value logarithm = call(Primitive::list_log_sum, {list[1], sum, first, last});
  return carry(sum, logarithm, std::nullopt, !list->own_log.is_nonnegative);
}

bool is_nonzero_literal(const Value& x) { return x.is(Op::kLiteral) && x->finite && !x.is(0.0); }

}  // namespace

Value operator+(const Value& a, const Value& b) {
  if (a.is(0.0)) return b;
  if (b.is(0.0)) return a;
  if (b.is(Op::kNegate)) return a - b[0];
  return arithmetic(Primitive::add, a, b);
}

Value operator-(const Value& a, const Value& b) {
  if (b.is(0.0)) return a;
  if (a.is(0.0)) return -b;
  return arithmetic(Primitive::subtract, a, b);
}

Value operator-(const Value& x) {
  if (x.is(Op::kNegate)) return x[0];
  if (x.is(Op::kLiteral)) return 0 - x->number;  // never -0
  return call(Primitive::negate, {x}, x->finite);
}

Value operator*(const Value& a, const Value& b) {
  if (a.is(0.0) || b.is(1.0)) return a;
  if (b.is(0.0) || a.is(1.0)) return b;
  if (a.is(-1.0)) return -b;
  if (b.is(-1.0)) return -a;
  return arithmetic(Primitive::multiply, a, b);
}

Value operator/(const Value& a, const Value& b) {
  if (b.is(1.0) || b.is(2.0) || b.is(4.0)) return Value(1 / b->number) * a;  // exact, and far cheaper
  if (std::optional<Value> exact = exact_quotient(a, b)) return *exact;
  return call(Primitive::divide, {a, b}, a->finite && is_nonzero_literal(b));
}

Value weighted(const Value& weight, const Value& x) {
  if (x->finite || weight.is(Op::kLiteral)) return weight * x;
  return arithmetic(Primitive::weighted, weight, x);
}

Value product(const Value& a, const Value& b) {
  if (is_nonzero_literal(a) || is_nonzero_literal(b)) return a * b;
  if (a->finite) return weighted(a, b);
  if (b->finite) return weighted(b, a);
  return arithmetic(Primitive::product, a, b);
}

Value square(const Value& x) { return call(Primitive::square, {x}, x->finite); }

/// A root that may be NaN does not count as finite, or a factor of 0 would not stop it.
Value sqrt(const Value& x) { return call(Primitive::sqrt, {x}, x->finite && x->own_log.is_nonnegative); }

Value inverse_root(const Value& x) { return call(Primitive::inverse_root, {x}, true); }

Value pow(const Value& x, const Value& y) {
  if (y.is(1.0)) return x;
  if (y.is(2.0)) return square(x);
  if (y.is(3.0)) return square(x) * x;
  if (y.is(0.5)) return sqrt(x);
  if (y.is(-1.0) || y.is(-2.0) || y.is(-0.5)) return 1 / pow(x, -y);
  if (has_free_log(x)) return exp(product(y, log(x)));
  return call(Primitive::pow, {x, y});
}

Value abs(const Value& x) { return call(Primitive::abs, {x}, x->finite); }

Value floor(const Value& x) { return call(Primitive::floor, {x}, x->finite); }

// A list is finite if all its elements are.
Value list_size(const Value& list) { return call(Primitive::list_size, {list}, true); }
Value list_sum(const Value& list) {
  const Value sum = call(Primitive::list_sum, {plain(list)}, list->finite);
  return with_log_of_sum(sum, list, 1, kernels::kInfinity);
}
Value list_dot(const Value& a, const Value& b) { return arithmetic(Primitive::list_dot, a, b); }
Value list_at(const Value& list, const Value& position) {
  if (list.is(Op::kCarry)) {
    return carry(list_at(list[0], position), list_at(list[1], position),
                 carries_log1m(list) ? std::optional(list_at(list[2], position)) : std::nullopt,
                 !list->own_log.is_nonnegative);
  }
  return call(Primitive::list_at, {list, position});
}
Value list_weighted_logs(const Value& weights, const Value& values) {
  if (values.is(Op::kCarry)) return call(Primitive::list_weighted_sum, {weights, values[1]});
  return call(Primitive::list_weighted_logs, {weights, values});
}
Value list_sum_by_sign(const Value& values, const Value& keys, const Value& sign) {
  return call(Primitive::list_sum_by_sign, {values, keys, sign});
}
Value list_product(const Value& list) { return call(Primitive::list_product, {list}); }
Value list_min(const Value& list) { return call(Primitive::list_min, {list}); }
Value list_max(const Value& list) { return call(Primitive::list_max, {list}); }
Value list_sd(const Value& list) { return call(Primitive::list_sd, {list}); }
Value list_below(const Value& list, const Value& x) { return call(Primitive::list_below, {list, x}); }
Value list_rank(const Value& list, const Value& position) { return call(Primitive::list_rank, {list, position}); }
Value list_ranked(const Value& list, const Value& rank) { return call(Primitive::list_ranked, {list, rank}); }
Value list_order(const Value& list, const Value& rank) { return call(Primitive::list_order, {list, rank}); }
Value list_sum_between(const Value& list, const Value& first, const Value& last) {
  const Value sum = call(Primitive::list_sum_between, {list, first, last});
  return with_log_of_sum(sum, list, first, last);
}
Value list_rises(const Value& list) { return call(Primitive::list_rises, {list}); }
Value list_interpolate(const Value& x, const Value& knots, const Value& heights) {
  return call(Primitive::list_interpolate, {x, knots, heights});
}

}  // namespace manychain::ir
