// The primitives of kernels/math for symbolic values. A formula from kernels/ that is called with Values finds these
// and returns its own expression, simplified on the way.
#pragma once

#include <optional>

#include "host/compiler/ir/value.hpp"
#include "kernels/math/scalar.hpp"

namespace manychain::ir {

Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator-(const Value& x);
Value operator*(const Value& a, const Value& b);
Value operator/(const Value& a, const Value& b);
Value difference(const Value& a, const Value& b);
Value remainder_of_one(const Value& x);
Value weighted(const Value& weight, const Value& x);
Value product(const Value& a, const Value& b);
inline bool is_product(const Value& x) { return x.is(Op::kMultiply) || x.is(Op::kWeighted) || x.is(Op::kProduct); }
Value square(const Value& x);
Value sqrt(const Value& x);
Value inverse_root(const Value& x);
Value pow(const Value& x, const Value& y);
Value abs(const Value& x);
Value floor(const Value& x);

Value operator<(const Value& a, const Value& b);
Value operator<=(const Value& a, const Value& b);
Value operator==(const Value& a, const Value& b);
inline Value operator>(const Value& a, const Value& b) { return b < a; }
inline Value operator>=(const Value& a, const Value& b) { return b <= a; }
Value is_number(const Value& x);
inline bool is_certain(const Value& mask) { return mask.is(1.0); }
Value operator!(const Value& mask);
Value operator&&(const Value& a, const Value& b);
Value operator||(const Value& a, const Value& b);
Value select(const Value& mask, const Value& yes, const Value& no);

Value either(const Value& mask, const Value& yes, const Value& no);

/// A value or a list whose logarithms are known more exactly than they could be computed from it. It lies within the
/// range that they imply, unless it `may_leave_range`, where they are NaN.
Value carry(const Value& value, const Value& log, const std::optional<Value>& log1m = std::nullopt,
            bool may_leave_range = false);
inline bool carries_log1m(const Value& x) { return x.is(Op::kCarry) && x->arguments.size() == 3; }
Value as_stored(const Value& x);

Value exp(const Value& x);
Value expm1(const Value& x);
Value ilogit(const Value& x);
Value phi(const Value& x);
Value log(const Value& x);
Value log1p(const Value& x);
Value log1m(const Value& x);
Value log_either(const Value& first, const Value& p);
kernels::Pair<Value> log_both(const Value& p);
Value logistic_tail(const Value& x);
Value softplus(const Value& x);
Value log_gamma(const Value& x);
Value digamma(const Value& x);
Value log_phi(const Value& x);
Value probit(const Value& p);

#define MC_DECLARE_SYMBOLIC(name) Value name(const Value& x);
MC_RARE_FUNCTIONS(MC_DECLARE_SYMBOLIC)
#undef MC_DECLARE_SYMBOLIC

Value list_size(const Value& list);
Value list_sum(const Value& list);
Value list_product(const Value& list);
Value list_min(const Value& list);
Value list_max(const Value& list);
Value list_sd(const Value& list);
Value list_dot(const Value& a, const Value& b);
Value list_weighted_logs(const Value& weights, const Value& values);
Value list_sum_by_sign(const Value& values, const Value& keys, const Value& sign);
Value list_at(const Value& list, const Value& position);
Value list_below(const Value& list, const Value& x);
Value list_rank(const Value& list, const Value& position);
Value list_ranked(const Value& list, const Value& rank);
Value list_order(const Value& list, const Value& rank);
Value list_sum_between(const Value& list, const Value& first, const Value& last);
Value list_rises(const Value& list);
Value list_interpolate(const Value& x, const Value& knots, const Value& heights);

}  // namespace manychain::ir
