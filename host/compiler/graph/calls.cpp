// The evaluator's calls of the functions in the catalog.
#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/catalog/array_functions.hpp"
#include "host/compiler/catalog/library.hpp"
#include "host/compiler/graph/defined_law.hpp"
#include "host/compiler/graph/node_functions.hpp"

namespace manychain::graph {

using catalog::Function;
using catalog::Takes;
using catalog::Usage;

namespace {

/// As in `1 - p[1] - p[2]`.
bool subtracts_from_one(const Expression& expression) {
  if (expression.kind != Expression::Kind::kCall || expression.name != "-") return false;
  const Expression& first = expression.arguments[0];
  return (first.kind == Expression::Kind::kNumber && first.number == 1) || subtracts_from_one(first);
}

/// A scale that is surely positive needs no test, and so keeps the logarithm that it carries. A precision that was made
/// into a standard deviation is that precision again, and so can be conjugate.
std::optional<Scalar> simplify_scale(FormBuilder& forms, const Origin& origin, const Function& function, Scalar scale) {
  const bool is_precision = function.name == "(precision)";
  if ((!is_precision && function.name != "(positive)") || scale.is_known()) return std::nullopt;
  const auto argument_of = [&](std::string_view name, Scalar x) -> std::optional<Scalar> {
    const std::optional<FormBuilder::Call> call = forms.open(x, origin);
    if (!call || call->function->name != name) return std::nullopt;
    const auto& arguments = call->arguments;
    if (name == "sqrt") return arguments[0];
    return arguments[0].is(1) ? std::optional(arguments[1]) : std::nullopt;
  };
  const auto call = [&](std::string_view name, Scalar a, Scalar b) {
    return forms.call(*catalog::find_function(name), std::array{a, b}, origin);
  };
  if (is_precision && !origin.general) {
    if (const std::optional<Scalar> variance = argument_of("sqrt", scale))
      return argument_of("/", *variance).value_or(call("/", Scalar::literal(1), *variance));
    const std::optional<Scalar> root = argument_of("/", scale);
    if (const std::optional<Scalar> precision = root ? argument_of("sqrt", *root) : std::nullopt) return precision;
  }
  if (!(forms.bounds(scale).lower >= 0)) return std::nullopt;
  return is_precision ? call("pow", scale, Scalar::literal(-2)) : scale;
}

}  // namespace

std::vector<std::string> Evaluator::function_names() {
  std::vector<std::string> names;
  for (const Function& row : catalog::functions()) {
    const bool is_internal = row.name.find_first_of("([") == 0 || row.name == Expression::kNegate;
    if (!is_internal) names.emplace_back(row.name);
  }
  names.insert(names.end(), {":", "length", "dim", "is.na"});
  for (const catalog::ArrayFunction& row : catalog::array_functions()) {
    if (!row.name.starts_with('(')) names.emplace_back(row.name);
  }
  for (const Multivariate& row : catalog::multivariates())
    names.push_back(fmt::format("logdensity.{}", catalog::stem_of(row.name)));
  return names;
}

Shaped Evaluator::call(const Expression& expression) {
  const Function* function = catalog::find_function(expression.name);
  if (function == nullptr) {
    if (std::optional<Shaped> result = call_on_arrays(expression)) return std::move(*result);
    if (std::optional<Shaped> result = call_defined(*this, expression)) return std::move(*result);
    if (std::optional<Shaped> result = call_on_node(*this, expression)) return std::move(*result);
    std::vector<std::string> known = function_names();
    for (const std::string_view name : catalog::defined_names(scope_.definitions(), false)) known.emplace_back(name);
    refuse_call(expression, fmt::format("there is no function `{}`", expression.name), {known.begin(), known.end()});
  }
  if (function->usage == Usage::kElementwise) return elementwise(expression, *function);
  if (function->usage == Usage::kPerPosition) return per_position(expression, *function);
  if (!shares_values_) return {{1}, {reduce(expression, *function)}};
  std::pair<const Expression*, std::vector<int>> key{&expression, counters_in(expression)};
  if (key.second.size() == counters_.names.size()) return {{1}, {reduce(expression, *function)}};
  for (int& counter : key.second) counter = counters_.values[counter];
  if (!work_.reductions.contains(key)) {
    const Scalar stored = work_.forms.store(reduce(expression, *function), origin_);
    work_.reductions[key] = stored;
  }
  return {{1}, {work_.reductions[key]}};
}

Shaped Evaluator::elementwise(const Expression& expression, const Function& function) {
  const std::size_t count = function.parameters.size();
  expect_arguments(expression, count);
  std::array<Shaped, kMaxArguments> arguments;
  Shaped result;
  for (std::size_t i = 0; i < count; ++i) {
    const Shaped& argument = arguments.at(i) = evaluate(expression.arguments[i]);
    if (argument.elements.size() == 1) continue;
    if (data::element_count(result.extents) != 1 && dropped(result.extents) != dropped(argument.extents)) {
      fail(expression, fmt::format("the arguments of `{}` do not fit: one is {} and another is {}", expression.name,
                                   data::describe(result.extents), data::describe(argument.extents)));
    }
    result.extents = argument.extents;
  }
  const std::size_t size = data::element_count(result.extents);
  // A definition's local values have no nodes, so a scalar would be computed anew for each element.
  for (std::size_t i = 0; i < count && !shares_values_ && size > catalog::Arithmetic::kLongestInline; ++i) {
    auto& elements = arguments.at(i).elements;
    if (elements.size() == 1 && elements[0].kind == Term::Kind::kCall)
      elements[0] = work_.forms.store(elements[0], origin_);
  }
  const bool is_remainder = subtracts_from_one(expression);
  for (std::size_t element = 0; element < size; ++element) {
    std::array<Scalar, kMaxArguments> scalars;
    for (std::size_t i = 0; i < count; ++i) {
      scalars.at(i) = arguments.at(i).elements[arguments.at(i).elements.size() == 1 ? 0 : element];
    }
    const std::optional<Scalar> simpler = simplify_scale(work_.forms, origin_, function, scalars[0]);
    const Scalar value = simpler ? *simpler : work_.forms.call(function, std::span(scalars).first(count), origin_);
    result.elements.push_back(is_remainder ? apply("(remainder)", {value}) : value);
  }
  return result;
}

Scalar Evaluator::reduce(const Expression& expression, const Function& function) {
  if (function.usage == Usage::kWhole || expression.arguments.empty()) {
    expect_arguments(expression, function.parameters.size());
    return whole(function, expression.arguments);
  }
  std::vector<Scalar> parts;
  parts.reserve(expression.arguments.size());
  for (const Expression& argument : expression.arguments) parts.push_back(whole(function, {&argument, 1}));
  // Joined as a balanced tree, so that many arguments do not make a deep formula.
  for (std::size_t step = 1; step < parts.size(); step *= 2) {
    for (std::size_t i = 0; i + step < parts.size(); i += 2 * step)
      parts[i] = apply(function.combine, {parts[i], parts[i + step]});
  }
  return parts[0];
}

Scalar Evaluator::whole(const Function& function, std::span<const Expression> arguments) {
  std::array<ListArgument, kMaxArguments> scratch;
  std::array<ListArgument*, kMaxArguments> values{};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (function.parameters[i] == Takes::kList) {
      values.at(i) = &argument(arguments[i], scratch.at(i));
    } else {
      scratch.at(i) = as_argument({{1}, {scalar(arguments[i], "this argument")}});
      values.at(i) = &scratch.at(i);
    }
  }
  const auto size = [&](std::size_t i) { return values.at(i)->array.elements.size(); };
  if (function.usage == Usage::kVariadic && size(0) == 1) return values[0]->array.elements[0];
  const std::size_t last = arguments.size() - 1;
  if (std::ranges::count(function.parameters, Takes::kList) == 2 && size(last - 1) != size(last)) {
    fail(arguments[last],
         fmt::format("the arguments of `{}` have {} and {} elements", function.name, size(last - 1), size(last)));
  }
  return apply(function, std::span(values).first(arguments.size()));
}

Shaped Evaluator::per_position(const Expression& expression, const Function& function) {
  expect_arguments(expression, 1);
  ListArgument scratch;
  ListArgument& list = argument(expression.arguments[0], scratch);
  Shaped result{{static_cast<int>(list.array.elements.size())}, {}};
  for (int i = 1; i <= result.extents[0]; ++i) {
    ListArgument position = as_argument({{1}, {Scalar::constant(i)}});
    result.elements.push_back(apply(function, std::array{&list, &position}));
  }
  return result;
}

Scalar Evaluator::apply(std::string_view function, std::initializer_list<Scalar> arguments) {
  return work_.forms.call(*catalog::find_function(function), arguments, origin_);
}

Scalar Evaluator::apply(const Function& function, std::span<ListArgument* const> arguments) {
  std::array<catalog::Numeric::Argument, kMaxArguments> numbers{};
  std::size_t known = 0;
  for (const ListArgument* argument : arguments) {
    if (argument->numbers) numbers.at(known++) = {argument->numbers->front(), {*argument->numbers}};
  }
  if (known == arguments.size()) return Scalar::constant(function.formula.numeric(numbers));
  std::array<Scalar, kMaxArguments> scalars;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    scalars.at(i) = function.parameters[i] == Takes::kList ? as_list(*arguments[i]) : arguments[i]->array.elements[0];
  }
  const Scalar result = work_.forms.call(function, std::span(scalars).first(arguments.size()), origin_);
  constexpr std::size_t kShortestShared = 16;  // a shorter list is cheaper to read than a node is to refresh
  if (arguments.size() > 1 || arguments[0]->array.elements.size() < kShortestShared) return result;
  const auto [aggregate, is_new] = work_.aggregates.try_emplace({&function, scalars[0].id});
  if (is_new) aggregate->second = work_.forms.store(result, origin_);
  return aggregate->second;
}

}  // namespace manychain::graph
