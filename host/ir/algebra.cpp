// Arithmetic and lists.
#include "host/ir/algebra.hpp"

#include "host/ir/extremes.hpp"
#include "kernels/math/extremes.hpp"

namespace manychain::ir {
namespace {

Value arithmetic(Op op, const char* format, const Value& a, const Value& b, Evaluate evaluate) {
  return make(op, Type::kReal, format, {a, b}, evaluate, a->finite && b->finite);
}

/// The rule of a function of a list whose other arguments are positions in it.
Value at_whole_positions(const Value& /*value*/, std::size_t /*argument*/) { return 0; }

Value whole(const Value& x) { return with_partial(x, no_derivative); }

Value with_log_of_sum(const Value& sum, const Value& list, const Value& first, const Value& last) {
  if (!list.is(Op::kCarry)) return sum;
  const Value logarithm = with_partial(
      call(Type::kReal, "list_log_sum", {list[1], sum, first, last}),
      [](const Value& y, std::size_t i) { return i == 1 ? select(kernels::is_extreme(y), 0, 1 / y[1]) : 0; });
  return carry(sum, logarithm, std::nullopt, !list->own_log.is_nonnegative);
}

bool is_nonzero_literal(const Value& x) { return x.is(Op::kLiteral) && x->finite && !x.is(0.0); }

}  // namespace

Value operator+(const Value& a, const Value& b) {
  if (a.is(0.0)) return b;
  if (b.is(0.0)) return a;
  if (b.is(Op::kNegate)) return a - b[0];
  return arithmetic(Op::kAdd, "{} + {}", a, b, [](auto x) { return x[0] + x[1]; });
}

Value operator-(const Value& a, const Value& b) {
  if (b.is(0.0)) return a;
  if (a.is(0.0)) return -b;
  return arithmetic(Op::kSubtract, "{} - {}", a, b, [](auto x) { return x[0] - x[1]; });
}

Value operator-(const Value& x) {
  if (x.is(Op::kNegate)) return x[0];
  return make(
      Op::kNegate, Type::kReal, "-{}", {x}, [](auto v) { return 0 - v[0]; }, x->finite);
}

Value operator*(const Value& a, const Value& b) {
  if (a.is(0.0) || b.is(1.0)) return a;
  if (b.is(0.0) || a.is(1.0)) return b;
  if (a.is(-1.0)) return -b;
  if (b.is(-1.0)) return -a;
  return arithmetic(Op::kMultiply, "{} * {}", a, b, [](auto x) { return x[0] * x[1]; });
}

Value operator/(const Value& a, const Value& b) {
  if (b.is(1.0) || b.is(2.0) || b.is(4.0)) return Value(1 / b->number) * a;  // exact, and far cheaper
  if (std::optional<Value> exact = exact_quotient(a, b)) return *exact;
  return make(
      Op::kDivide, Type::kReal, "{} / {}", {a, b}, [](auto x) { return x[0] / x[1]; },
      a->finite && is_nonzero_literal(b));
}

Value weighted(const Value& weight, const Value& x) {
  if (x->finite || weight.is(Op::kLiteral)) return weight * x;
  return arithmetic(Op::kWeighted, "weighted({}, {})", weight, x, [](auto v) { return kernels::weighted(v[0], v[1]); });
}

Value product(const Value& a, const Value& b) {
  if (is_nonzero_literal(a) || is_nonzero_literal(b)) return a * b;
  if (a->finite) return weighted(a, b);
  if (b->finite) return weighted(b, a);
  return arithmetic(Op::kProduct, "product({}, {})", a, b, [](auto x) { return kernels::product(x[0], x[1]); });
}

Value square(const Value& x) {
  return make(
      Op::kSquare, Type::kReal, "square({})", {x}, [](auto v) { return v[0] * v[0]; }, x->finite);
}

/// A root that may be NaN does not count as finite, or a factor of 0 would not stop it.
Value sqrt(const Value& x) {
  return make(
      Op::kSqrt, Type::kReal, "sqrt({})", {x}, [](auto v) { return kernels::sqrt(v[0]); },
      x->finite && x->own_log.is_nonnegative);
}

Value inverse_root(const Value& x) {
  return with_partial(make(
                          Op::kInverseRoot, Type::kReal, "inverse_root({})", {x},
                          [](auto v) { return kernels::inverse_root(v[0]); }, true),
                      [](const Value& root, std::size_t) { return -0.5 * root * square(root); });
}

Value pow(const Value& x, const Value& y) {
  if (y.is(1.0)) return x;
  if (y.is(2.0)) return square(x);
  if (y.is(3.0)) return square(x) * x;
  if (y.is(0.5)) return sqrt(x);
  if (y.is(-1.0) || y.is(-2.0) || y.is(-0.5)) return 1 / pow(x, -y);
  if (has_free_log(x)) return exp(product(y, log(x)));
  return with_partial(
      make(Op::kPower, Type::kReal, "pow({}, {})", {x, y}, [](auto v) { return kernels::pow(v[0], v[1]); }),
      [](const Value& power, std::size_t i) { return weighted(power, i == 0 ? power[1] / power[0] : log(power[0])); });
}

Value abs(const Value& x) {
  return make(
      Op::kAbs, Type::kReal, "abs({})", {x}, [](auto v) { return kernels::abs(v[0]); }, x->finite);
}

Value floor(const Value& x) {
  return whole(make(
      Op::kOther, Type::kReal, "floor({})", {x}, [](auto v) { return kernels::floor(v[0]); }, x->finite));
}

// A list is finite if all its elements are.
Value list_size(const Value& list) {
  return whole(make(Op::kOther, Type::kReal, "list_size({})", {list}, nullptr, true));
}
Value list_sum(const Value& list) {
  const Value sum = make(Op::kListSum, Type::kReal, "list_sum({})", {plain(list)}, nullptr, list->finite);
  return with_log_of_sum(sum, list, 1, kernels::kInfinity);
}
Value list_dot(const Value& a, const Value& b) { return arithmetic(Op::kListDot, "list_dot({}, {})", a, b, nullptr); }
Value list_at(const Value& list, const Value& position) {
  if (list.is(Op::kCarry)) {
    return carry(list_at(list[0], position), list_at(list[1], position),
                 carries_log1m(list) ? std::optional(list_at(list[2], position)) : std::nullopt,
                 !list->own_log.is_nonnegative);
  }
  return make(Op::kListAt, Type::kReal, "list_at({}, {})", {list, position});
}
Value list_weighted_logs(const Value& weights, const Value& values) {
  if (values.is(Op::kCarry)) return call(Type::kReal, "list_weighted_sum", {weights, values[1]});
  return call(Type::kReal, "list_weighted_logs", {weights, values});
}
Value list_sum_by_sign(const Value& values, const Value& keys, const Value& sign) {
  return call(Type::kReal, "list_sum_by_sign", {values, keys, sign});
}
Value list_product(const Value& list) { return call(Type::kReal, "list_product", {list}); }
Value list_min(const Value& list) { return call(Type::kReal, "list_min", {list}); }
Value list_max(const Value& list) { return call(Type::kReal, "list_max", {list}); }
Value list_sd(const Value& list) { return call(Type::kReal, "list_sd", {list}); }
Value list_below(const Value& list, const Value& x) { return whole(call(Type::kReal, "list_below", {list, x})); }
Value list_rank(const Value& list, const Value& position) {
  return whole(call(Type::kReal, "list_rank", {list, position}));
}
Value list_ranked(const Value& list, const Value& rank) {
  return with_partial(call(Type::kReal, "list_ranked", {list, rank}), at_whole_positions);
}
Value list_order(const Value& list, const Value& rank) { return whole(call(Type::kReal, "list_order", {list, rank})); }
Value list_sum_between(const Value& list, const Value& first, const Value& last) {
  const Value sum = with_partial(call(Type::kReal, "list_sum_between", {list, first, last}), at_whole_positions);
  return with_log_of_sum(sum, list, first, last);
}
Value list_rises(const Value& list) { return whole(call(Type::kReal, "list_rises", {list})); }
Value list_interpolate(const Value& x, const Value& knots, const Value& heights) {
  return call(Type::kReal, "list_interpolate", {x, knots, heights});
}

}  // namespace manychain::ir
