// Masks and choices. Values that may have underflowed or rounded to 1 are compared by their logarithms.
#include <utility>

#include "host/compiler/ir/algebra.hpp"
#include "host/compiler/ir/extremes.hpp"
#include "kernels/config.hpp"

namespace manychain::ir {
namespace {

using kernels::kInfinity;

bool is_literal_within(const Value& x, double lower, double upper) {
  return x.is(Op::kLiteral) && x->number >= lower && x->number <= upper;
}

bool is_link(const Value& x) { return x.is(Op::kIlogit) || x.is(Op::kPhi); }

bool may_both_saturate(const Value& a, const Value& b) {
  const auto may_saturate = [](const Value& x) { return x->own_log.is_clamped || x.is(Op::kExp) || is_link(x); };
  const auto is_ordered = [](const Value& x) { return x->own_log.is_nonnegative; };
  return may_saturate(a) && may_saturate(b) && is_ordered(a) && is_ordered(b);
}

/// Two values in the same order as these, which tell them apart better.
std::optional<std::pair<Value, Value>> on_log_scale(const Value& a, const Value& b) {
  if (a.is(0.0) && b.is(Op::kSubtract) && may_both_saturate(b[0], b[1])) return on_log_scale(b[1], b[0]);
  if (b.is(0.0) && a.is(Op::kSubtract) && may_both_saturate(a[0], a[1])) return on_log_scale(a[0], a[1]);
  if (!may_both_saturate(a, b)) return std::nullopt;
  if (is_probability(a) && is_probability(b)) return std::pair(log(a) - log1m(a), log(b) - log1m(b));
  return std::pair(log(a), log(b));
}

}  // namespace

Value operator<(const Value& a, const Value& b) {
  if ((a.is(-kInfinity) && b->finite) || (b.is(kInfinity) && a->finite)) return truth(true);
  if (a.is(0.0) && is_link(b)) return Value(-kInfinity) < b[0];
  if (b.is(1.0) && is_link(a)) return a[0] < kInfinity;
  if (a.is(0.0) && has_own_log(b)) return Value(-kInfinity) < log(b);
  if (b.is(1.0) && is_probability(a)) return Value(-kInfinity) < log1m(a);
  if (const auto pair = on_log_scale(a, b)) return pair->first < pair->second;
  Value less = call(Primitive::is_less, {a, b});
  if (!b.is(kInfinity) || !has_own_log(a)) return less;
  return a->own_log.is_nonnegative ? log(a) < kInfinity : less || log(a) < kInfinity;
}

Value operator<=(const Value& a, const Value& b) {
  // A NaN would fail these tests, but it reaches the density's other terms, and a model's comparisons test for it.
  if (is_literal_within(a, -kInfinity, 0) && b->own_log.is_nonnegative) return truth(true);
  if (is_literal_within(b, 1, kInfinity) && is_probability(a)) return truth(true);
  if (b.is(0.0) && (has_own_log(a) || is_link(a))) return !(b < a);
  if (a.is(1.0) && is_probability(b)) return !(b < a);
  if (const auto pair = on_log_scale(a, b)) return pair->first <= pair->second;
  return call(Primitive::is_at_most, {a, b});
}

Value operator==(const Value& a, const Value& b) {
  if ((b.is(0.0) && has_free_log(a)) || (b.is(1.0) && is_probability(a)))
    return (b.is(0.0) ? log(a) : log1m(a)) == -kInfinity;
  if (const auto pair = on_log_scale(a, b)) return pair->first == pair->second;
  return call(Primitive::is_equal, {a, b});
}

Value is_number(const Value& x) {
  if (x->finite) return truth(true);
  return call(Primitive::is_number, {x});
}

Value operator!(const Value& mask) { return call(Primitive::opposite, {mask}); }

Value operator&&(const Value& a, const Value& b) {
  if (a.is(1.0) || b.is(0.0)) return b;
  if (b.is(1.0) || a.is(0.0)) return a;
  return call(Primitive::both, {a, b});
}

Value operator||(const Value& a, const Value& b) {
  if (a.is(0.0) || b.is(1.0)) return b;
  if (b.is(0.0) || a.is(1.0)) return a;
  return call(Primitive::one_or_both, {a, b});
}

Value select(const Value& mask, const Value& yes, const Value& no) {
  if (mask.is(Op::kLiteral)) return mask.is(1.0) ? yes : no;
  if (yes.is(Op::kLiteral) && no.is(yes->number)) return yes;
  // A barrier on several conditions is a sum of barriers, so that each can be dropped or hoisted by itself.
  if (mask.is(Op::kAnd) && yes.is(0.0) && no.is(-kInfinity)) return select(mask[0], yes, no) + select(mask[1], yes, no);
  return call(Primitive::select, {mask, yes, no}, yes->finite && no->finite);
}

Value either(const Value& mask, const Value& yes, const Value& no) {
  Value chosen = select(mask, yes, no);
  const auto needs_logs = [](const Value& x) {
    return x->own_log.is_clamped || x.is(Op::kShare) || (x.is(Op::kDivide) && has_own_log(x));
  };
  if (!chosen.is(Op::kSelect) || !(needs_logs(yes) || needs_logs(no))) return chosen;
  return carry(chosen, select(mask, log(yes), log(no)), select(mask, log1m(yes), log1m(no)), true);
}

}  // namespace manychain::ir
