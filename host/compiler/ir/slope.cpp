// Forward-mode differentiation of affine values, which gives conjugate updates their coefficients.
#include "host/compiler/ir/algebra.hpp"
#include "host/compiler/ir/passes.hpp"

namespace manychain::ir {
namespace {

Value derive(const Value& value, ValueMap& known, bool in_reciprocal) {
  const auto of = [&](int argument) { return slope(value[argument], known, in_reciprocal); };
  const auto is_seeded = [&](int list) { return !of(list).is(0.0); };
  switch (value->op) {
    case Op::kAdd:
      return of(0) + of(1);
    case Op::kSubtract:
      return of(0) - of(1);
    case Op::kCarry:
    case Op::kRemainder:
      return of(0);
    case Op::kNegate:
    case Op::kComplement:
      return -of(0);
    case Op::kMultiply:
    case Op::kWeighted:
    case Op::kProduct:
      return product(of(0), value[1]) + product(of(1), value[0]);
    case Op::kDivide: {
      const Value of_dividend = of(0).is(0.0) ? 0 : of(0) / value[1];
      return in_reciprocal && is_seeded(1) ? select(of(1) == 0, of_dividend, value[0] / of(1)) : of_dividend;
    }
    case Op::kSelect:
      return select(value[0], of(1), of(2));
    case Op::kListSum:
      return is_seeded(0) ? list_sum(of(0)) : 0;
    case Op::kListAt:
      return is_seeded(0) ? list_at(of(0), value[1]) : 0;
    case Op::kListDot:
      return (is_seeded(0) ? list_dot(of(0), value[1]) : 0) + (is_seeded(1) ? list_dot(value[0], of(1)) : 0);
    default:
      return 0;
  }
}

}  // namespace

Value slope(const Value& value, ValueMap& known, bool in_reciprocal) {
  if (const auto found = known.find(value); found != known.end()) return found->second;
  return known[value] = derive(value, known, in_reciprocal);
}

}  // namespace manychain::ir
