// The evaluator's calls that take whole arrays, and those that only ask for shapes.
#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/catalog/array_functions.hpp"
#include "host/compiler/graph/composer.hpp"

namespace manychain::graph {

std::optional<Shaped> Evaluator::call_on_arrays(const Expression& expression) {
  if (expression.name == ":") return sequence(expression);
  if (expression.name == Expression::kSubset) return subset(expression);
  if (expression.name == "is.na" || expression.name == "(datum)") {
    expect_arguments(expression, 1);
    const Expression& argument = expression.arguments[0];
    if (expression.name == "(datum)")
      return scope_.has(argument.name) ? values_or_missing(argument) : Shaped{{1}, {Scalar::constant(kernels::kNaN)}};
    Shaped result = values_or_missing(argument);
    for (Scalar& x : result.elements) x = Scalar::constant(x.is_nan() ? 1 : 0);
    return result;
  }
  if (expression.name == "length" || expression.name == "dim") return measure(expression);
  const catalog::ArrayFunction* function = catalog::find_array_function(expression.name);
  if (function == nullptr) return multivariate_log_density(expression);
  if (function->arguments != catalog::ArrayFunction::kAny) expect_arguments(expression, function->arguments);
  Composer call(*this, expression, expression.arguments);
  return function->evaluate(call);
}

WholeRange Evaluator::interval(const Expression& expression) {
  std::array<int, 2> ends{};
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const std::vector<int> end = whole_numbers(expression.arguments[i], "the end of a range");
    if (end.size() != 1) {
      fail(expression.arguments[i],
           fmt::format("the end of a range must be a scalar, but `{}` has {}", expression.arguments[i].span.text(),
                       text::counted(end.size(), "element")));
    }
    ends.at(i) = end[0];
  }
  check_size(expression, 1.0 + ends[1] - ends[0]);
  return {ends[0], ends[1]};
}

Shaped Evaluator::sequence(const Expression& expression) {
  const WholeRange range = interval(expression);
  Shaped result;
  for (int value = range.first; value <= range.last; ++value) result.elements.push_back(Scalar::constant(value));
  return catalog::as_vector(std::move(result));
}

/// A variable's elements are not read, so they may be missing.
Shaped Evaluator::measure(const Expression& expression) {
  expect_arguments(expression, 1);
  const Expression& argument = expression.arguments[0];
  data::Extents extents;
  if (argument.kind != Expression::Kind::kVariable || counters_.find(argument.name)) {
    extents = evaluate(argument).extents;
  } else {
    extents = subset_extents(argument, data::Extents(scope_.extents(scope_.find(argument))));
  }
  if (expression.name == "length") extents = {static_cast<int>(data::element_count(extents))};
  Shaped result;
  for (const int extent : extents) result.elements.push_back(Scalar::constant(extent));
  return catalog::as_vector(std::move(result));
}

Scalars Evaluator::inner_products(const std::vector<Scalars>& rows, const std::vector<Scalars>& columns) {
  const auto as_line = [](const Scalars& line) {
    return as_argument({{static_cast<int>(line.size())}, {line.begin(), line.end()}});
  };
  std::vector<ListArgument> lefts(rows.size());
  std::ranges::transform(rows, lefts.begin(), as_line);
  const catalog::Function& dot = *catalog::find_function("inprod");
  Scalars products;
  for (const Scalars& column : columns) {
    ListArgument right = as_line(column);
    for (ListArgument& left : lefts) products.push_back(apply(dot, std::array{&left, &right}));
  }
  return products;
}

Factors Evaluator::factorise(const Expression& expression, Factoring factoring) {
  const Shaped matrix = array(expression);
  const data::Extents extents = dropped(matrix.extents);
  if (!is_square(extents)) {
    fail(expression,
         fmt::format("`{}` must be a square matrix, but is {}", expression.span.text(), data::describe(extents)));
  }
  const bool known = std::ranges::all_of(matrix.elements, &Scalar::is_known);
  if (const int limit = known ? kLargestMatrix : kLargestUnknownMatrix; extents[0] > limit) {
    fail(expression, fmt::format("`{}` has {} rows, past the limit of {} for a matrix of {}", expression.span.text(),
                                 extents[0], limit, known ? "data" : "unknowns"));
  }
  Factors factors =
      work_.matrices.factorise(work_.forms, origin_, {matrix.elements.data(), matrix.elements.size()}, factoring);
  if (factors.have_failed()) {
    fail(expression, fmt::format("`{}` is not symmetric and positive definite", expression.span.text()),
         "check that no variance is 0 or negative, and that no row is a combination of the others");
  }
  return factors;
}

std::optional<Shaped> Evaluator::multivariate_log_density(const Expression& expression) {
  constexpr std::string_view kPrefix = "logdensity.";
  if (!expression.name.starts_with(kPrefix)) return std::nullopt;
  const std::string_view stem = expression.name.substr(kPrefix.size());
  const Multivariate* row = find_multivariate(fmt::format("d{}", stem));
  if (row == nullptr && !stem.starts_with('d')) row = find_multivariate(stem);
  if (row == nullptr) return std::nullopt;
  const std::size_t most = row->parameter_names.size() + 1;
  expect_arguments(expression, std::clamp(expression.arguments.size(), most - row->optional_arguments, most));
  const Shaped x = array(expression.arguments[0]);
  check_shape(expression.arguments[0], x.extents, *row);
  Composer composer(*this, expression, std::span(expression.arguments).subspan(1),
                    {x.elements.begin(), x.elements.end()});
  composer.extents = dropped(x.extents);
  if (row->is_matrix) composer.make_square();
  row->compose(composer);
  return Shaped{{1}, {composer.log_density()}};
}

void Evaluator::check_shape(const Expression& node, const data::Extents& extents,
                            const Multivariate& distribution) const {
  if (distribution.has_any_shape) return;
  const data::Extents shape = dropped(extents);
  if (distribution.is_matrix ? is_square(shape) : shape.size() == 1) return;
  fail(node, fmt::format("`{}` is {}, but `{}` gives a {}", node.span.text(), data::describe(shape), distribution.name,
                         distribution.is_matrix ? "square matrix" : "vector"));
}

}  // namespace manychain::graph
