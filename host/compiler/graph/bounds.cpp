#include "host/compiler/graph/bounds.hpp"

#include <cmath>

#include "host/compiler/graph/known_law.hpp"

namespace manychain::graph {
namespace {

Interval hull(const Interval& a, const Interval& b) { return {std::min(a.lower, b.lower), std::max(a.upper, b.upper)}; }

/// Of a function that is monotone in each of its two arguments.
template <class Function>
Interval at_corners(const Interval& a, const Interval& b, const Function& function) {
  const std::array corners{function(a.lower, b.lower), function(a.lower, b.upper), function(a.upper, b.lower),
                           function(a.upper, b.upper)};
  if (std::ranges::any_of(corners, [](double x) { return std::isnan(x); })) return {};
  return {std::ranges::min(corners), std::ranges::max(corners)};
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

Interval bounds_of_call(const catalog::Function& function, std::span<const Interval> arguments) {
  const std::string_view name = function.name;
  const Interval& a = arguments[0];
  const Interval& b = arguments[1];
  const auto apply = [&](double x, double y) {
    return function.formula.numeric(std::array<catalog::Numeric::Argument, 2>{{{x}, {y}}});
  };
  if (is_among(name, {"+", "-", "*", "(min)", "(max)", "pmin", "pmax"}) ||
      (is_among(name, {"/", "%/%"}) && (b.lower > 0 || b.upper < 0)))
    return at_corners(a, b, apply);
  if (is_among(name, {bugs::Expression::kNegate, "round", "trunc", "floor", "ceiling", "sign", "exp", "ilogit", "phi",
                      "(remainder)"}))
    return at_corners(a, a, apply);
  if (gives_truth_value(function)) return {0, 1};
  if (is_among(name, {catalog::kSelectElement, "min", "max", "sort"})) return {a.lower, a.upper};
  if (is_among(name, {"order", "rank"})) return {1, static_cast<double>(a.elements)};
  if (name == "sum") return {a.elements * a.lower, a.elements * a.upper};
  if (name == "sqrt" || (name == "pow" && a.lower >= 0) || (name == "/" && a.lower >= 0 && b.lower >= 0) ||
      (name.starts_with('d') && catalog::find_function("logdensity." + std::string(name.substr(1))) != nullptr))
    return {0};
  if (name == "abs") return {std::max({a.lower, -a.upper, 0.0}), std::max(-a.lower, a.upper)};
  if (name == "%%" && b.lower > 0) return {0, b.upper};
  if (name == "ifelse") return hull(b, arguments[2]);
  if (name == "dinterval") return {0, static_cast<double>(b.elements)};
  return {};
}

Interval Bounds::of(Operand operand) {
  if (operand < 0) {
    const double x = graph_.constants[~operand];
    return std::isnan(x) ? Interval{} : Interval{x, x};
  }
  const std::span<const Operand> parents = graph_.parents(operand);
  const int size = graph_.is_list(operand) ? static_cast<int>(parents.size()) : 1;
  if (size > visits_left_) return {.elements = size};
  visits_left_ -= size;
  if (!graph_.is_list(operand)) return of_node(operand);
  Interval all = of(parents[0]);
  for (const Operand element : parents.subspan(1)) all = hull(all, of(element));
  return {all.lower, all.upper, size};
}

Interval Bounds::of_node(Vertex vertex) {
  const Form& form = graph_.form(vertex);
  if (const std::optional<WholeRange> support = finite_support(graph_, vertex))
    return {static_cast<double>(support->first), static_cast<double>(support->last)};
  std::vector<Interval> terms;
  for (const Term& term : form.terms) {
    std::array<Interval, kMaxArguments> arguments{};
    if (term.kind == Term::Kind::kCall) {
      std::ranges::transform(term.arguments, arguments.begin(), [&](int argument) { return terms[argument]; });
      terms.push_back(bounds_of_call(*term.function, arguments));
    } else if (term.kind == Term::Kind::kOperand || term.kind == Term::Kind::kList) {
      terms.push_back(of(graph_.parents(vertex)[term.column]));
    } else {
      const double x =
          term.kind == Term::Kind::kLiteral ? term.number : form.constant(graph_.nodes[vertex].instance, term.column);
      terms.push_back(std::isnan(x) ? Interval{} : Interval{x, x});
    }
  }
  if (form.distribution == nullptr) return terms[form.roots[0]];

  const std::string_view name = form.distribution->name;
  Interval support{form.distribution->support == catalog::Support::kReal ? -kernels::kInfinity : 0};
  if (form.distribution->support == catalog::Support::kUnit) support.upper = 1;
  if (name == "dunif") support = hull(terms[form.roots[0]], terms[form.roots[1]]);
  if (name == "dbetabin") support.upper = terms[form.roots[2]].upper;
  if (name == "dbin") support.upper = terms[form.roots[1]].upper;
  if (form.from != kNone) support.lower = std::max(support.lower, terms[form.from].lower);
  if (form.to != kNone) support.upper = std::min(support.upper, terms[form.to].upper);
  return support;
}

}  // namespace manychain::graph
