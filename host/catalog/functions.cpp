#include "host/catalog/functions.hpp"

#include <algorithm>
#include <deque>
#include <string>
#include <unordered_map>

#include "host/bugs/syntax.hpp"
#include "host/catalog/distributions.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/lists.hpp"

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

#define OF(function) [](auto... x) { return function(x...); }
#define OF_A_AND_B(formula) [](auto a, auto b) { return formula; }
#define TRUTH_OF(condition) OF_A_AND_B(indicator<decltype(a)>(condition))

std::vector<Function> make_table() {
  return {
      binary("+", OF_A_AND_B(a + b), Linearity::kSum),
      binary("-", OF_A_AND_B(a - b), Linearity::kSum),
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
      binary("&&", TRUTH_OF(!(a == 0 || b == 0))),
      binary("||", TRUTH_OF(!(a == 0 && b == 0))),
      unary("!", [](auto x) { return indicator<decltype(x)>(x == 0); }),
      binary("equals", OF(nearly_equal)),
      unary("step", OF(step)),
      row<kScalar, kScalar, kScalar>("ifelse", Usage::kElementwise, OF(if_else), Linearity::kChoice),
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
      unary("(positive)", OF(positive_or_nan)),
      binary("(min)", OF(minimum)),
      binary("(max)", OF(maximum)),
      row<kList>("sum", Usage::kVariadic, OF(list_sum), Linearity::kListSum, "+"),
      row<kList>("prod", Usage::kVariadic, OF(list_product), Linearity::kNone, "*"),
      row<kList>("min", Usage::kVariadic, OF(list_min), Linearity::kNone, "(min)"),
      row<kList>("max", Usage::kVariadic, OF(list_max), Linearity::kNone, "(max)"),
      row<kList>(
          "mean", Usage::kWhole, [](auto x) { return list_sum(x) / list_size(x); }, Linearity::kListSum),
      row<kList>("sd", Usage::kWhole, OF(list_sd)),
      row<kList, kList>("inprod", Usage::kWhole, OF(list_dot), Linearity::kListSum),
      row<kScalar, kList>("dinterval", Usage::kWhole, [](auto time, auto cuts) { return list_below(cuts, time); }),
      row<kList, kScalar>("sort", Usage::kPerPosition, OF(list_ranked)),
      row<kList, kScalar>("rank", Usage::kPerPosition, OF(list_rank)),
      row<kList, kScalar>(catalog::kSelectElement, Usage::kWhole, OF(list_at), Linearity::kSelection),
  };
}

#undef OF
#undef OF_A_AND_B
#undef TRUTH_OF

}  // namespace
}  // namespace manychain::kernels

namespace manychain::catalog {
namespace {

/// Adds logdensity.foo for each distribution dfoo. `names` keeps the text that the rows point to.
std::vector<Function> with_distributions(std::vector<Function> table, std::deque<std::string>& names) {
  for (const Distribution& distribution : distributions()) {
    if (distribution.observable) continue;
    std::vector<Takes> parameters{Takes::kScalar};
    std::ranges::copy(distribution.parameters, std::back_inserter(parameters));
    const Usage usage = std::ranges::count(parameters, Takes::kList) == 0 ? Usage::kElementwise : Usage::kWhole;
    const auto add = [&](std::string prefix, Formula<Numeric> numeric, Formula<Symbolic> symbolic) {
      const std::string& name = names.emplace_back(prefix.append(distribution.name.substr(1)));
      table.push_back({name, usage, parameters, {numeric, symbolic}, Linearity::kNone, {}});
    };
    const auto& [numeric, symbolic] = distribution.formulas;
    add("logdensity.", numeric.call_log_density, symbolic.call_log_density);
  }
  return table;
}

}  // namespace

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
