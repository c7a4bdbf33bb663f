// The transcendental primitives. A logarithm is taken of how its argument was made, where that is known, so that
// dbern(ilogit(800)) or a gamma draw of 1e-2000 still has a finite log density.
#include <utility>

#include "host/compiler/ir/algebra.hpp"
#include "host/compiler/ir/extremes.hpp"
#include "kernels/config.hpp"

namespace manychain::ir {
namespace {

/// The x of 1 - x.
const Value* complemented(const Value& y) {
  if (y.is(Op::kRemainder)) return complemented(y[0]);
  if (y.is(Op::kComplement)) return &y[0];
  return y.is(Op::kSubtract) && y[0].is(1.0) ? &y[1] : nullptr;
}

Value plain_log(const Value& x) { return call(Primitive::log, {x}); }
Value plain_log1p(const Value& x) { return call(Primitive::log1p, {x}); }
Value plain_log1m(const Value& x) { return call(Primitive::log1m, {x}); }

/// Two negative factors have a product with a logarithm, but none of their own.
Value log_by_factors(const Value& x) {
  if (x.is(Op::kSqrt)) return 0.5 * log(x[0]);
  Value parts;
  bool has_no_sign = x[0]->own_log.is_nonnegative;
  if (x.is(Op::kSquare) || x.is(Op::kPower)) {
    parts = product(x.is(Op::kSquare) ? 2 : x[1], log(x[0]));
  } else {
    parts = x.is(Op::kDivide) ? log(x[0]) - log(x[1]) : log(x[0]) + log(x[1]);
    has_no_sign = has_no_sign || x[1]->own_log.is_nonnegative;
  }
  return has_no_sign ? parts : log_or(parts, x);
}

Value log_of_sum(const Value& a, const Value& b) {
  if (a.is(1.0) || b.is(1.0)) return log1p(a.is(1.0) ? b : a);
  const auto is_worth_it = [](const Value& x) {
    return x->own_log.is_clamped || x->own_log.extent == OwnLog::kAllFactors || x.is(Op::kShare);
  };
  return is_worth_it(a) || is_worth_it(b) ? log_sum(a, b) : plain_log(a + b);
}

bool is_minus_expm1(const Value& x) { return x.is(Op::kNegate) && x[0].is(Op::kExpm1); }

}  // namespace

Value carry(const Value& value, const Value& log, const std::optional<Value>& log1m, bool may_leave_range) {
  std::vector<Value> arguments{value, log};
  if (log1m) arguments.push_back(*log1m);
  Node node = structure(Op::kCarry, value->type, std::move(arguments));
  node.finite = value->finite;
  node.own_log = {OwnLog::kAllFactors, !may_leave_range, true};
  return Value(std::move(node));
}

Value as_stored(const Value& x) {
  Node node = *plain(x).get();
  node.own_log = {};
  return Value(std::move(node));
}

Value exp(const Value& x) { return call(Primitive::exp, {x}); }
Value expm1(const Value& x) { return call(Primitive::expm1, {x}); }
Value ilogit(const Value& x) { return call(Primitive::ilogit, {x}, x->finite); }
Value phi(const Value& x) { return call(Primitive::phi, {x}, x->finite); }
Value log_phi(const Value& x) { return call(Primitive::log_phi, {x}); }
Value log_gamma(const Value& x) { return call(Primitive::log_gamma, {x}); }
Value digamma(const Value& x) { return call(Primitive::digamma, {x}); }

Value log1p(const Value& x) {
  if (x.is(Op::kExp)) return softplus(x[0]);
  return x->own_log.extent == OwnLog::kAllFactors ? -log_share(1, x) : plain_log1p(x);
}

Value probit(const Value& p) {
  if (p.is(Op::kPhi)) return p[0];
  return is_probability(p) ? call(Primitive::probit_from_logs, {log(p), log1m(p)}) : call(Primitive::probit, {p});
}

Value logistic_tail(const Value& x) {
  return call(Primitive::logistic_tail, {x.is(Op::kNegate) ? x[0] : x}, x->finite);
}

/// The values at x and -x share their tail.
Value softplus(const Value& x) { return call(Primitive::softplus_from, {x, logistic_tail(x)}, x->finite); }

#define MC_DEFINE_SYMBOLIC(name) \
  Value name(const Value& x) { return call(Primitive::name, {x}); }
MC_RARE_FUNCTIONS(MC_DEFINE_SYMBOLIC)
#undef MC_DEFINE_SYMBOLIC

Value log(const Value& x) {
  if (x.is(Op::kExp)) return x[0];
  if (x.is(Op::kCarry)) return x[1];
  if (x.is(Op::kIlogit)) return -softplus(-x[0]);
  if (x.is(Op::kPhi)) return log_phi(x[0]);
  if (x.is(Op::kShare)) return log_share(x[0], x[1]);
  if (x.is(Op::kAdd)) return log_of_sum(x[0], x[1]);
  if (x.is(Op::kRemainder) && !has_own_log(x)) {
    const Value* rest = complemented(x);
    return rest == nullptr ? plain_log(x) : select(x == 0 && !(x[0] == 0), -kernels::kInfinity, log1m(*rest));
  }
  if (const Value* rest = complemented(x)) return log1m(*rest);
  if (x.is(Op::kRemainder)) return log(x[0]);
  if (has_own_log(x)) return log_by_factors(x);
  if (!is_minus_expm1(x)) return plain_log(x);
  // 1 - exp(-h) is h to the last bit long before h underflows.
  constexpr double kLogOfNegligible = -40;
  const Value hazard = -x[0][0];
  if (!has_own_log(hazard)) return plain_log(x);
  return select(log(hazard) < kLogOfNegligible, log(hazard), plain_log(x));
}

Value log1m(const Value& x) {
  if (carries_log1m(x)) return x[2];
  if (x.is(Op::kIlogit)) return -softplus(x[0]);
  if (const Value* rest = complemented(x)) return log(*rest);
  const std::optional<Value> complement = exact_complement(x);
  if (!complement) return plain_log1m(x);
  if (is_product(x)) return log1m_given(x, *complement);
  // The logarithm of a complement near 1 has lost the digits of a small x.
  constexpr double kSmall = 1e-3;
  return x.is(Op::kExp) || x.is(Op::kSubtract) ? select(x < kSmall, plain_log1m(x), log(*complement))
                                               : log(*complement);
}

Value log_either(const Value& first, const Value& p) {
  if (p.is(Op::kIlogit)) return -softplus(select(first, -p[0], p[0]));
  if (p.is(Op::kPhi)) return log_phi(select(first, p[0], -p[0]));
  if (p.is(Op::kShare) && p[0].is(1.0) && p[1].is(Op::kExp)) return log_either(first, ilogit(-p[1][0]));
  if (p.is(Op::kShare) && p[1].is(1.0) && p[0].is(Op::kExp)) return log_either(first, ilogit(p[0][0]));
  if (const Value* rest = complemented(p)) return log_either(!first, *rest);
  if (p.is(Op::kExp)) return select(first, p[0], log(-expm1(p[0])));
  if (carries_log1m(p) || is_minus_expm1(p) || p.is(Op::kShare)) return select(first, log(p), log1m(p));
  return log(select(first, p, difference(1, p)));
}

/// The larger of a normal's tails follows from the smaller, which is the cheaper side of log_phi.
kernels::Pair<Value> log_both(const Value& p) {
  if (!p.is(Op::kPhi)) return {log(p), log1m(p)};
  const Value smaller = log_phi(-abs(p[0]));
  const Value larger = plain_log1m(exp(smaller));
  return {select(p[0] < 0, smaller, larger), select(p[0] < 0, larger, smaller)};
}

}  // namespace manychain::ir
