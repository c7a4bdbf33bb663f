#include "host/compiler/ir/derivatives.hpp"

#include <array>
#include <utility>

#include "host/compiler/ir/algebra.hpp"
#include "host/compiler/ir/extremes.hpp"
#include "kernels/math/extremes.hpp"

namespace manychain::ir {
namespace {
namespace rules {

using Y = const Value&;
using I = std::size_t;
/// The derivative of y in its argument i.
using Rule = Value (*)(Y y, I i);
using kernels::kHalfLog2Pi;

constexpr Rule none = nullptr;  // NOLINT(readability-identifier-naming): it stands among the functions
Value zero(Y /*y*/, I /*i*/) { return 0; }
Value one(Y /*y*/, I /*i*/) { return 1; }
Value minus_one(Y /*y*/, I /*i*/) { return -1; }
Value itself(Y y, I /*i*/) { return y; }
Value other_factor(Y y, I i) { return y[1 - i]; }
Value of_difference(Y /*y*/, I i) { return i == 0 ? 1 : -1; }
Value of_divide(Y y, I i) { return i == 0 ? 1 / y[1] : weighted(y, -1 / y[1]); }
Value of_square(Y y, I /*i*/) { return 2 * y[0]; }
Value of_sqrt(Y y, I /*i*/) { return 0.5 / y; }
Value of_inverse_root(Y y, I /*i*/) { return -0.5 * y * square(y); }
Value of_pow(Y y, I i) { return weighted(y, i == 0 ? y[1] / y[0] : log(y[0])); }
Value of_abs(Y y, I /*i*/) { return select(y[0] < 0, -1, 1); }
Value of_select(Y y, I i) { return select(y[0], i == 1 ? 1 : 0, i == 2 ? 1 : 0); }

Value of_expm1(Y y, I /*i*/) { return exp(y[0]); }
Value of_log(Y y, I /*i*/) { return y[0].is(Op::kInverseRoot) ? y[0] * y[0][0] : 1 / y[0]; }
Value of_log1p(Y y, I /*i*/) { return 1 / (1 + y[0]); }
Value of_log1m(Y y, I /*i*/) { return 1 / (y[0] - 1); }
Value of_ilogit(Y y, I /*i*/) { return y * difference(1, y); }
Value of_logistic_tail(Y y, I /*i*/) { return ilogit(y[0]) - select(y[0] < 0, 0, 1); }
/// Those at x and -x share an ilogit.
Value of_softplus(Y y, I i) { return i == 1 ? 0 : y[0].is(Op::kNegate) ? 1 - ilogit(y[0][0]) : ilogit(y[0]); }
Value of_phi(Y y, I /*i*/) { return exp(-0.5 * square(y[0]) - kHalfLog2Pi); }
Value of_log_phi(Y y, I /*i*/) { return exp(-0.5 * square(y[0]) - kHalfLog2Pi - y); }
Value of_probit(Y y, I /*i*/) { return exp(0.5 * square(y) + kHalfLog2Pi); }
Value of_probit_from_logs(Y y, I i) {
  const Value slope = exp(y[i] + 0.5 * square(y) + kHalfLog2Pi);
  return select(y[0] < y[1], i == 0 ? slope : 0, i == 0 ? 0 : -slope);
}
Value of_log_gamma(Y y, I /*i*/) { return digamma(y[0]); }

Value of_sin(Y y, I /*i*/) { return cos(y[0]); }
Value of_cos(Y y, I /*i*/) { return -sin(y[0]); }
Value of_tan(Y y, I /*i*/) { return 1 + square(y); }
Value of_sinh(Y y, I /*i*/) { return cosh(y[0]); }
Value of_cosh(Y y, I /*i*/) { return sinh(y[0]); }
Value of_tanh(Y y, I /*i*/) { return 1 / square(cosh(y[0])); }
Value of_asin(Y y, I /*i*/) { return 1 / sqrt((1 - y[0]) * (1 + y[0])); }
Value of_acos(Y y, I i) { return -of_asin(y, i); }
Value of_atan(Y y, I /*i*/) { return 1 / (1 + square(y[0])); }
Value of_asinh(Y y, I /*i*/) { return 1 / cosh(y); }
Value of_acosh(Y y, I /*i*/) { return 1 / sinh(y); }
Value of_atanh(Y y, I /*i*/) { return 1 / ((1 - y[0]) * (1 + y[0])); }
Value of_erfc(Y y, I /*i*/) { return -2 / kernels::sqrt(kernels::kPi) * exp(-square(y[0])); }

/// In a function of two operands and their own logarithms, one that has such gets its derivative through that.
bool is_bypassed(Y y, I i) { return i < 2 && has_own_log(y[i]); }

Value of_quotient(Y y, I i) { return is_bypassed(y, i) ? 0 : i == 0 ? 1 / y[1] : i == 2 ? y : -y; }
Value of_share(Y y, I i) {
  if (is_bypassed(y, i)) return 0;
  const Value rest = share(y[1], y[0]);
  if (i >= 2) return i == 2 ? y * rest : -(y * rest);
  return (i == 0 ? rest : -y) / (y[0] + y[1]);
}
Value of_log_share(Y y, I i) {
  if (is_bypassed(y, i)) return 0;
  if (i == 1) return -1 / (y[0] + y[1]);
  const Value rest = share(y[1], y[0]);
  return i == 0 ? rest / y[0] : i == 2 ? rest : -rest;
}
Value of_log_sum(Y y, I i) { return is_bypassed(y, i) ? 0 : i < 2 ? exp(-y) : share(y[i - 2], y[3 - i]); }
Value of_log_or(Y y, I i) { return select(is_number(y[0]), i == 0 ? 1 : 0, i == 0 ? 0 : 1 / y[1]); }
Value of_log1m_given(Y y, I i) { return i == 0 ? 0 : 1 / y[1]; }

Value of_complement(Y y, I i, const Value& in_hint) {
  return select(y[0] > kernels::kNearOne && y[0] <= 1, i == 0 ? 0 : in_hint, i == 0 ? -1 : 0);
}
Value of_complement_given(Y y, I i) { return of_complement(y, i, 1); }
Value of_complement_from_log(Y y, I i) { return of_complement(y, i, y); }
Value of_complement_from_exponent(Y y, I i) { return of_complement(y, i, -y[0]); }
Value of_complement_from_logit(Y y, I i) { return of_complement(y, i, -(y * y[0])); }

Value of_log1p_scaled_square(Y y, I i) {
  if (i == 0) return 0;
  const Value root = y[0] * y[2];
  const Value scaled = root * y[2];
  constexpr double kLogOfHuge = 40;  // from where adding 1 changes nothing
  const Value is_large = y > kLogOfHuge;
  return i == 1 ? select(is_large, 1, scaled / (1 + scaled)) : 2 * select(is_large, 1 / y[2], root / (1 + scaled));
}
Value of_log_gamma_ratio(Y y, I i) {
  return i == 0 ? call(Primitive::digamma_difference, {y[0], y[1]}) : i == 1 ? digamma(y[0] + y[1]) : 0;
}
Value of_huge_poisson_term(Y y, I i) { return std::array<Value, 4>{0, y[3] - 1 - digamma(y[1] + 1), -1, y[1]}.at(i); }
Value of_list_log_sum(Y y, I i) { return i == 1 ? select(kernels::is_extreme(y), 0, 1 / y[1]) : 0; }

Value of_list_interpolate(Y y, I /*i*/) { return call(Primitive::list_interpolate_slope, y->arguments); }

Value slope_in(I i, Callee slope, std::vector<Value> arguments) {
  arguments.insert(arguments.begin(), index(static_cast<int>(i)));
  return call(slope, std::move(arguments));
}

Value by_slope(Y y, I i) {
  const Value& series = y.is(Op::kPart) ? y[0] : y;
  const Value slope = slope_in(i, row_of(series->callee.primitive).derivative, series->arguments);
  return y.is(Op::kPart) ? part(slope, static_cast<int>(y->number)) : slope;
}

Value of_quantile(Y y, I i) {
  std::vector<Value> arguments = y->arguments;
  arguments[0] = y;
  return slope_in(i, {Primitive::quantile_slope, y->callee.distribution}, std::move(arguments));
}

Rule rule_of(Y y) {
#define MC_RULE(name, signature, op, cost, rule) rule,
  static const std::vector<Rule> rules{MC_PRIMITIVES(MC_RULE)};
#undef MC_RULE
  const auto position = static_cast<std::size_t>((y.is(Op::kPart) ? y[0] : y)->callee.primitive);
  return position < rules.size() ? rules[position] : none;
}

}  // namespace rules
}  // namespace

const std::vector<Value>& inputs_of(const Value& value) { return (value.is(Op::kPart) ? value[0] : value)->arguments; }

bool has_derivatives(const Value& value) { return value.is(Op::kCarry) || rules::rule_of(value) != rules::none; }

Value partial(const Value& value, std::size_t i) {
  if (value.is(Op::kCarry)) return i == 0 ? 1 : 0;
  return rules::rule_of(value)(value, i);
}

}  // namespace manychain::ir
