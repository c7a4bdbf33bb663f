// The transcendental primitives. A logarithm is taken of how its argument was made, where that is known, so that
// dbern(ilogit(800)) or a gamma draw of 1e-2000 still has a finite log density.
#include "host/ir/algebra.hpp"
#include "kernels/math/special.hpp"

namespace manychain::ir {
namespace {

template <double (*Function)(double)>
Value unary(Op op, const std::string& name, const Value& x, bool finite = false) {
  return make(
      op, Type::kReal, name + "({})", {x}, [](auto v) { return Function(v[0]); }, finite);
}

template <double (*Function)(double)>
Value smooth(const std::string& name, const Value& x, Partial partial) {
  return with_partial(unary<Function>(Op::kOther, name, x), partial);
}

Value slope_of_log(const Value& y, std::size_t /*argument*/) {
  return y[0].is(Op::kInverseRoot) ? y[0] * y[0][0] : 1 / y[0];
}

/// Whether x is never negative and has a logarithm that costs less, or is more exact, than calling log.
bool has_own_log(const Value& x) {
  if (is_product(x) || x.is(Op::kDivide)) return has_own_log(x[0]) && has_own_log(x[1]);
  if (x.is(Op::kSquare) || x.is(Op::kSqrt)) return has_own_log(x[0]);
  return x.is(Op::kExp) || x.is(Op::kCarry) || (x.is(Op::kLiteral) && x->number > 0);
}

/// Whether the logarithm of a product or quotient is better taken factor by factor. One factor must be positive,
/// since two negative ones have a product with a logarithm, but none of their own.
bool splits(const Value& x) {
  const auto helps = [](const Value& factor) { return !factor.is(Op::kLiteral) && has_own_log(factor); };
  return helps(x[0]) || helps(x[1]);
}

bool is_complement(const Value& x) { return x.is(Op::kSubtract) && x[0].is(1.0); }
bool is_minus_expm1(const Value& x) { return x.is(Op::kNegate) && x[0].is(Op::kExpm1); }

}  // namespace

Value carry(const Value& value, const Value& log, const std::optional<Value>& log1m) {
  std::vector<Value> arguments{value, log};
  if (log1m) arguments.push_back(*log1m);
  return make(Op::kCarry, Type::kReal, "", std::move(arguments), nullptr, value->finite);
}

Value exp(const Value& x) { return unary<kernels::exp>(Op::kExp, "exp", x); }
Value expm1(const Value& x) { return unary<kernels::expm1>(Op::kExpm1, "expm1", x); }
Value ilogit(const Value& x) { return unary<kernels::ilogit<double>>(Op::kIlogit, "ilogit", x, true); }
Value phi(const Value& x) { return unary<kernels::phi<double>>(Op::kPhi, "phi", x, true); }
Value digamma(const Value& x) { return unary<kernels::digamma<double>>(Op::kOther, "digamma", x); }

Value log1p(const Value& x) {
  return smooth<kernels::log1p>("log1p", x, [](const Value& y, std::size_t) { return 1 / (1 + y[0]); });
}

Value log_gamma(const Value& x) {
  return smooth<kernels::log_gamma<double>>("log_gamma", x, [](const Value& y, std::size_t) { return digamma(y[0]); });
}

Value log_phi(const Value& x) {
  return smooth<kernels::log_phi<double>>(
      "log_phi", x, [](const Value& y, std::size_t) { return exp(-0.5 * square(y[0]) - kernels::kHalfLog2Pi - y); });
}

Value probit(const Value& p) {
  return smooth<kernels::probit<double>>(
      "probit", p, [](const Value& y, std::size_t) { return exp(0.5 * square(y) + kernels::kHalfLog2Pi); });
}

Value logistic_tail(const Value& x) {
  const Value& either_sign = x.is(Op::kNegate) ? x[0] : x;
  return with_partial(unary<kernels::logistic_tail<double>>(Op::kOther, "logistic_tail", either_sign, true),
                      [](const Value& y, std::size_t) { return ilogit(y[0]) - select(y[0] < 0, 0, 1); });
}

/// The values at x and -x share their tail, and their derivatives an ilogit.
Value softplus(const Value& x) {
  const Value value = make(
      Op::kOther, Type::kReal, "softplus_from({}, {})", {x, logistic_tail(x)},
      [](auto v) { return kernels::softplus_from(v[0], v[1]); }, x->finite);
  return with_partial(value, [](const Value& y, std::size_t i) {
    if (i == 1) return Value(0);
    return y[0].is(Op::kNegate) ? 1 - ilogit(y[0][0]) : ilogit(y[0]);
  });
}

#define MC_DEFINE_SYMBOLIC(name) \
  Value name(const Value& x) { return unary<kernels::name>(Op::kOther, #name, x); }
MC_RARE_FUNCTIONS(MC_DEFINE_SYMBOLIC)
#undef MC_DEFINE_SYMBOLIC

Value log(const Value& x) {
  if (x.is(Op::kExp)) return x[0];
  if (x.is(Op::kCarry)) return x[1];
  if (x.is(Op::kIlogit)) return -softplus(-x[0]);
  if (x.is(Op::kPhi)) return log_phi(x[0]);
  if (is_complement(x)) return log1m(x[1]);
  if (is_product(x) && splits(x)) return log(x[0]) + log(x[1]);
  if (x.is(Op::kDivide) && splits(x)) return log(x[0]) - log(x[1]);
  if (x.is(Op::kSquare) && has_own_log(x)) return 2 * log(x[0]);
  if (x.is(Op::kSqrt) && has_own_log(x)) return 0.5 * log(x[0]);
  Value plain = smooth<kernels::log>("log", x, slope_of_log);
  if (!is_minus_expm1(x) || !has_own_log(-x[0][0])) return plain;
  // 1 - exp(-h) is h to the last bit long before h underflows.
  const Value log_hazard = log(-x[0][0]);
  return select(log_hazard < -40, log_hazard, plain);
}

Value log1m(const Value& x) {
  if (carries_log1m(x)) return x[2];
  if (x.is(Op::kIlogit)) return -softplus(x[0]);
  if (x.is(Op::kPhi)) return log_phi(-x[0]);
  if (x.is(Op::kExp)) return log(-expm1(x[0]));
  if (is_minus_expm1(x)) return x[0][0];
  if (is_complement(x)) return log(x[1]);
  return smooth<kernels::log1m<double>>("log1m", x, [](const Value& y, std::size_t) { return 1 / (y[0] - 1); });
}

Value log_either(const Value& first, const Value& p) {
  if (p.is(Op::kIlogit)) return -softplus(select(first, -p[0], p[0]));
  if (p.is(Op::kPhi)) return log_phi(select(first, p[0], -p[0]));
  if (is_complement(p)) return log_either(!first, p[1]);
  if (carries_log1m(p) || p.is(Op::kExp) || is_minus_expm1(p)) return select(first, log(p), log1m(p));
  return log(select(first, p, 1 - p));
}

}  // namespace manychain::ir
