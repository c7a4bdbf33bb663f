#include "host/compiler/catalog/functions.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <iterator>
#include <string>
#include <unordered_map>

#include "host/compiler/bugs/syntax.hpp"
#include "host/compiler/catalog/calls.hpp"
#include "host/compiler/catalog/distributions.hpp"
#include "host/compiler/ir/densities.hpp"
#include "kernels/distributions/categorical_rows.hpp"
#include "kernels/distributions/discrete.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/lists.hpp"
#include "kernels/math/matrix_exponential.hpp"
#include "kernels/math/r_functions.hpp"

namespace manychain::catalog {

/// Data can be long, and the host has the memory to select in linear time where a kernel takes quadratic time.
double list_ranked(const NumberList& list, double rank) {
  if (std::ranges::any_of(list.values, [](double x) { return std::isnan(x); })) return kernels::kNaN;
  std::vector<double> values(list.values.begin(), list.values.end());
  const auto wanted = values.begin() + static_cast<int>(rank) - 1;
  std::ranges::nth_element(values, wanted);
  return *wanted;
}

}  // namespace manychain::catalog

// The table stands in the namespace of the kernels so that a name means their function for a double, and the IR's,
// by argument-dependent lookup, for a symbolic value.
namespace manychain::kernels {
namespace {

using catalog::Function;
using catalog::Linearity;
using catalog::Usage;
constexpr auto kScalar = catalog::Takes::kScalar;
constexpr auto kList = catalog::Takes::kList;

template <catalog::Takes... Kinds, class Formula>
Function row(std::string_view name, Usage usage, Formula /*formula*/, Linearity linearity = Linearity::kNone,
             std::string_view combine = {}) {
  const auto in = []<class Domain>(Domain) -> catalog::Formula<Domain> {
    return [](catalog::Arguments<Domain> arguments) { return catalog::unpack<Domain, Kinds...>(arguments, Formula{}); };
  };
  return {name, usage, {Kinds...}, {in(catalog::Numeric{}), in(catalog::Symbolic{})}, linearity, combine};
}

template <class Formula>
Function unary(std::string_view name, Formula formula, Linearity linearity = Linearity::kNone) {
  return row<kScalar>(name, Usage::kElementwise, formula, linearity);
}

template <class Formula>
Function binary(std::string_view name, Formula formula, Linearity linearity = Linearity::kNone) {
  return row<kScalar, kScalar>(name, Usage::kElementwise, formula, linearity);
}

template <class Fill>
Function of_triangle(std::string_view name, Fill /*fill*/, ir::Primitive primitive, ir::Primitive adjoint) {
  const auto numeric = [](const catalog::NumberList& in, double* out) {  // NOLINT(readability-non-const-parameter)
    Team alone;
    Fill{}(in, Cells<double, 1>{out, alone});
  };
  return {name, Usage::kTriangle, {kList}, {}, Linearity::kNone, {}, {numeric, primitive, adjoint}};
}

/// A test would turn a NaN into 0 or 1, and so hide an invalid argument from the density that should reject it.
template <class Real>
Real unless_nan(const Real& a, const Real& b, const Real& result) {
  return either(is_number(a) && is_number(b), result, Real(kNaN));
}

/// For logic, in which one side may decide alone. That lets `x > 0 && log(x) < 1` guard its second half.
template <class Real>
Real three_valued(const Mask<Real>& holds, const Mask<Real>& fails) {
  return select(holds, Real(1), select(fails, Real(0), Real(kNaN)));
}

/// An interval's log probability from the log tails at its ends, by the difference of the smaller ones. Where even
/// those nearly cancel, it is `if_narrow`, unless that is -infinity.
template <class Real>
Real log_between(const Real& below_lower, const Real& above_lower, const Real& below_upper, const Real& above_upper,
                 const Real& if_narrow) {
  constexpr double kNarrow = 1e-6;
  const Mask<Real> by_upper = above_lower < below_upper;
  const Real large = select(by_upper, above_lower, below_upper);
  const Real gap = large - select(by_upper, above_upper, below_lower);
  return select(gap < kNarrow && if_narrow > -kInfinity, if_narrow, large + log(-expm1(-gap)));
}

/// How many elements are at most the one at that position.
template <class List, class Real>
Real count_up_to(const List& list, const Real& position) {
  const Real x = list_at(list, position);
  return list_below(list, x + (abs(x) * 0x1p-52 + kSmallestNormal));
}

template <class List, class Real>
Real ranked_or_nan(const List& list, const Real& rank) {
  const Mask<Real> exists = rank >= 1 && rank <= list_size(list) && floor(rank) == rank;
  return select(exists, list_ranked(list, select(exists, rank, Real(1))), Real(kNaN));
}

#define OF(function) [](auto... x) { return function(x...); }
#define OF_A_AND_B(formula) [](auto a, auto b) { return formula; }
#define TRUTH_OF(condition) OF_A_AND_B(unless_nan(a, b, indicator<decltype(a)>(condition)))

std::vector<Function> make_table() {
  return {
      binary("+", OF_A_AND_B(a + b), Linearity::kSum),
      binary("-", OF(difference), Linearity::kSum),
      unary("(remainder)", OF(remainder_of_one), Linearity::kSum),
      binary("(weight)", OF(weight_among)),
      unary(
          bugs::Expression::kNegate, [](auto x) { return -x; }, Linearity::kSum),
      binary("*", OF(product), Linearity::kProduct),
      binary("/", OF_A_AND_B(a / b), Linearity::kQuotient),
      binary("pow", OF(pow)),
      binary("<", TRUTH_OF(a < b)),
      binary("<=", TRUTH_OF(a <= b)),
      binary(">", TRUTH_OF(a > b)),
      binary(">=", TRUTH_OF(a >= b)),
      binary("==", TRUTH_OF(a == b)),
      binary("!=", TRUTH_OF(!(a == b))),
      binary("&&", OF_A_AND_B(three_valued<decltype(a)>(abs(a) > 0 && abs(b) > 0, a == 0 || b == 0))),
      binary("||", OF_A_AND_B(three_valued<decltype(a)>(abs(a) > 0 || abs(b) > 0, a == 0 && b == 0))),
      unary("!", [](auto x) { return three_valued<decltype(x)>(x == 0, abs(x) > 0); }),
      binary("equals", OF_A_AND_B(unless_nan(a, b, nearly_equal(a, b)))),
      unary("step", [](auto x) { return unless_nan(x, decltype(x)(0), step(x)); }),
      row<kScalar, kScalar, kScalar>(
          "ifelse", Usage::kElementwise,
          [](auto test, auto yes, auto no) { return unless_nan(test, decltype(test)(0), either(test == 0, no, yes)); },
          Linearity::kChoice),
      unary("abs", OF(abs)),
      unary("round", OF(round_half_up)),
      unary("trunc", OF(truncate)),
      unary("sqrt", OF(sqrt)),
      unary("exp", OF(exp)),
      unary("log", OF(log)),
      unary("logit", OF(logit)),
      unary("ilogit", OF(ilogit)),
      unary("probit", OF(probit)),
      unary("phi", OF(phi)),
      unary("cloglog", OF(cloglog)),
      unary("icloglog", OF(icloglog)),
      unary("loggam", OF(log_gamma)),
      unary("logfact", OF(log_factorial)),
      unary("log1p", OF(log1p)),
      unary("expm1", OF(expm1)),
      unary("log2", [](auto x) { return log_to_base(x, 2); }),
      unary("log10", [](auto x) { return log_to_base(x, 10); }),
      unary("floor", OF(floor)),
      unary("ceiling", OF(ceiling)),
      unary("sign", OF(sign_of)),
      unary("cube", [](auto x) { return square(x) * x; }),
      unary("gamma", OF(gamma_function)),
      unary("factorial", [](auto x) { return gamma_function(x + 1); }),
      binary("lchoose", OF(log_binomial)),
      binary("choose", OF(binomial_coefficient)),
      binary("lbeta", OF(log_beta)),
      binary("gammap", OF_A_AND_B(catalog::Calls<Gamma>::cdf(b, a, decltype(a)(1)))),
      binary("%%", OF(modulo)),
      binary("%/%", OF(whole_quotient)),
      binary("pmin", OF(minimum)),
      binary("pmax", OF(maximum)),
      binary("atan2", OF(angle_of)),
      unary("sin", OF(sin)),
      unary("cos", OF(cos)),
      unary("tan", OF(tan)),
      unary("sinh", OF(sinh)),
      unary("cosh", OF(cosh)),
      unary("tanh", OF(tanh)),
      unary("asin", OF(asin)),
      unary("acos", OF(acos)),
      unary("atan", OF(atan)),
      unary("asinh", OF(asinh)),
      unary("acosh", OF(acosh)),
      unary("atanh", OF(atanh)),
      unary("arcsin", OF(asin)),
      unary("arccos", OF(acos)),
      unary("arctan", OF(atan)),
      unary("arcsinh", OF(asinh)),
      unary("arccosh", OF(acosh)),
      unary("arctanh", OF(atanh)),
      row<kScalar, kScalar, kScalar>("(symmetrised)", Usage::kElementwise, OF(symmetrised)),
      row<kScalar, kScalar, kScalar, kScalar, kScalar>("(log between)", Usage::kElementwise, OF(log_between)),
      binary(catalog::kLogRising, OF(NegativeBinomial::log_rising)),
      binary(catalog::kQuadratic, OF_A_AND_B(-0.5 * a * square(b))),
      unary("(ceiling)", OF(ceiling)),
      unary("(positive)", OF(positive_or_nan)),
      unary(catalog::kNanUnless,
            [](auto holds) { return select(abs(holds) > 0, decltype(holds)(0), decltype(holds)(kNaN)); }),
      unary("(precision)", [](auto sd) { return pow(positive_or_nan(sd), decltype(sd)(-2)); }),
      binary("(min)", OF(minimum)),
      binary("(max)", OF(maximum)),
      row<kList>("sum", Usage::kVariadic, OF(list_sum), Linearity::kListSum, "+"),
      row<kList>("prod", Usage::kVariadic, OF(list_product), Linearity::kNone, "*"),
      row<kList>("min", Usage::kVariadic, OF(list_min), Linearity::kNone, "(min)"),
      row<kList>("max", Usage::kVariadic, OF(list_max), Linearity::kNone, "(max)"),
      row<kList>(
          "mean", Usage::kWhole, [](auto x) { return list_sum(x) / list_size(x); }, Linearity::kListSum),
      row<kList>(catalog::kLogTotal, Usage::kWhole, OF(log_total_weight)),
      row<kList>("sd", Usage::kWhole, OF(list_sd)),
      row<kList>("var", Usage::kWhole, [](auto x) { return square(list_sd(x)); }),
      row<kList, kList>("inprod", Usage::kWhole, OF(list_dot), Linearity::kListSum),
      row<kScalar, kList>("dinterval", Usage::kWhole,
                          [](auto time, auto cuts) {
                            return select(list_rises(cuts) == 1, list_below(cuts, time), decltype(time)(kNaN));
                          }),
      binary("dround", OF(round_to)),
      row<kScalar, kList, kList>("interp.lin", Usage::kWhole, OF(list_interpolate)),
      row<kList, kScalar>("sort", Usage::kPerPosition, OF(list_ranked)),
      row<kList, kScalar>("order", Usage::kPerPosition, OF(list_order)),
      row<kList, kScalar>("rank", Usage::kPerPosition, OF(list_rank)),
      row<kList, kScalar>("(rank of)", Usage::kWhole, OF(count_up_to)),
      row<kList, kScalar>("(ranked)", Usage::kWhole, OF(ranked_or_nan)),
      row<kList, kScalar>(catalog::kSelectElement, Usage::kWhole, OF(list_at), Linearity::kSelection),
      of_triangle("(factorise)", OF(fill_factors), ir::Primitive::factorise, ir::Primitive::factorise_adjoint),
      of_triangle("(invert factors)", OF(fill_inverse_factors), ir::Primitive::invert_factors,
                  ir::Primitive::invert_factors_adjoint),
      of_triangle("(multiply out)", OF(fill_product), ir::Primitive::multiply_out, ir::Primitive::multiply_out_adjoint),
      of_triangle(catalog::kInvertSquare, OF(fill_inverse), ir::Primitive::invert_square,
                  ir::Primitive::invert_square_adjoint),
      of_triangle(catalog::kDiagonalise, OF(fill_eigenvalues), ir::Primitive::diagonalise,
                  ir::Primitive::diagonalise_adjoint),
      of_triangle(catalog::kExponentiate, OF(fill_exponential), ir::Primitive::exponentiate,
                  ir::Primitive::exponentiate_adjoint),
      {catalog::kCell, Usage::kCell, {kScalar}, {}, Linearity::kNone, {}},
  };
}

#undef OF
#undef OF_A_AND_B
#undef TRUTH_OF

}  // namespace
}  // namespace manychain::kernels

namespace manychain::catalog {
namespace {

/// Adds logdensity.foo, dfoo, pfoo and qfoo for each distribution dfoo. `names` keeps the text that the rows point to.
std::vector<Function> with_distributions(std::vector<Function> table, std::deque<std::string>& names) {
  for (const Distribution& distribution : distributions()) {
    if (distribution.formulas.numeric.call_density == nullptr) continue;
    std::vector<Takes> parameters{Takes::kScalar};
    std::ranges::copy(distribution.parameters, std::back_inserter(parameters));
    const Usage usage = std::ranges::count(parameters, Takes::kList) == 0 ? Usage::kElementwise : Usage::kWhole;
    const auto add = [&](std::string prefix, Formula<Numeric> numeric, Formula<Symbolic> symbolic) {
      const std::string& name = names.emplace_back(prefix.append(distribution.name.substr(1)));
      table.push_back({name, usage, parameters, {numeric, symbolic}, Linearity::kNone, {}});
    };
    const auto& [numeric, symbolic] = distribution.formulas;
    add("logdensity.", numeric.call_log_density, symbolic.call_log_density);
    add("d", numeric.call_density, symbolic.call_density);
    add("p", numeric.call_cdf, symbolic.call_cdf);
    add("q", numeric.call_quantile, symbolic.call_quantile);
    add("(log below)", numeric.call_log_below, symbolic.call_log_below);
    add("(log above)", numeric.call_log_above, symbolic.call_log_above);
  }
  return table;
}

}  // namespace

bool gives_truth_value(const Function& function) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"<", "<=", ">", ">=", "==", "!=", "&&", "||", "!", "equals", "step"});
  return std::ranges::count(kNames, function.name) > 0;
}

const std::vector<Function>& functions() {
  static std::deque<std::string> names;
  static const std::vector<Function> table = with_distributions(kernels::make_table(), names);
  return table;
}

const Function* find_function(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Function*> map;
    for (const Function& function : functions()) map[function.name] = &function;
    return map;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

}  // namespace manychain::catalog
