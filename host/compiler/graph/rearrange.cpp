// The evaluator's functions that have no row in the catalogue. Most only make, move or count elements.
#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {
namespace {

Shaped as_vector(Shaped array) {
  array.extents = {static_cast<int>(array.elements.size())};
  // As literals, the elements would each need a form of their own.
  for (Scalar& element : array.elements) element = element.is_known() ? Scalar::constant(element.number) : element;
  return array;
}

}  // namespace

std::span<const Evaluator::Rearrangement> Evaluator::rearrangements() {
  static constexpr std::array<Rearrangement, 10> kTable{{{":", &Evaluator::sequence},
                                                         {"c", &Evaluator::concatenate},
                                                         {"rep", &Evaluator::repeat},
                                                         {"t", &Evaluator::transpose},
                                                         {"%*%", &Evaluator::multiply},
                                                         {"dsum", &Evaluator::add_arrays},
                                                         {"inverse", &Evaluator::inverse},
                                                         {"logdet", &Evaluator::log_determinant},
                                                         {"length", &Evaluator::measure},
                                                         {"dim", &Evaluator::measure}}};
  return kTable;
}

std::optional<Shaped> Evaluator::rearrange(const Expression& expression) {
  const auto table = rearrangements();
  const auto found = std::ranges::find(table, expression.name, &Rearrangement::first);
  if (found == table.end()) return multivariate_log_density(expression);
  return (this->*found->second)(expression);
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
  return as_vector(std::move(result));
}

Shaped Evaluator::concatenate(const Expression& expression) {
  Shaped result;
  for (const Expression& argument : expression.arguments) {
    const Shaped part = evaluate(argument);
    check_size(expression, static_cast<double>(result.elements.size() + part.elements.size()));
    result.elements.insert(result.elements.end(), part.elements.begin(), part.elements.end());
  }
  return as_vector(std::move(result));
}

Shaped Evaluator::repeat(const Expression& expression) {
  expect_arguments(expression, 2);
  const Shaped values = evaluate(expression.arguments[0]);
  const std::vector<int> counts = whole_numbers(expression.arguments[1], "the count of `rep`");
  if ((counts.size() != 1 && counts.size() != values.elements.size()) ||
      std::ranges::any_of(counts, [](int count) { return count < 0; })) {
    fail(expression.arguments[1], "`rep` takes one count, or one for each element, and none may be negative");
  }
  const std::size_t stretch = counts.size() == 1 ? values.elements.size() : 1;
  double size = 0;
  for (const int count : counts) size += static_cast<double>(stretch) * count;
  check_size(expression, size);
  Shaped result;
  for (std::size_t i = 0; i < counts.size() && stretch > 0; ++i) {
    const Scalar* first = &values.elements[i];
    for (int copy = 0; copy < counts[i]; ++copy) result.elements.insert(result.elements.end(), first, first + stretch);
  }
  return as_vector(std::move(result));
}

Shaped Evaluator::transpose(const Expression& expression) {
  expect_arguments(expression, 1);
  const Shaped matrix = evaluate(expression.arguments[0]);
  if (matrix.extents.size() > 2)
    fail(expression, fmt::format("`t` takes a matrix, not {}", data::describe(matrix.extents)));
  const int rows = matrix.extents[0];
  const int columns = matrix.extents.size() == 2 ? matrix.extents[1] : 1;
  Shaped result{{columns, rows}, {}};
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) result.elements.push_back(matrix.elements[row + column * rows]);
  }
  return result;
}

Shaped Evaluator::multiply(const Expression& expression) {
  const Shaped left = evaluate(expression.arguments[0]);
  const Shaped right = evaluate(expression.arguments[1]);
  const int inner = left.extents.back();
  if (left.extents.size() > 2 || right.extents.size() > 2 || inner != right.extents[0] || inner == 0) {
    fail(expression,
         fmt::format("`%*%` cannot multiply {} by {}", data::describe(left.extents), data::describe(right.extents)));
  }
  const auto lines = [&](const Shaped& matrix, bool by_row) {
    std::vector<ListArgument> result;
    const int count = static_cast<int>(matrix.elements.size()) / inner;
    for (int i = 0; i < count; ++i) {
      Shaped line{{inner}, {}};
      for (int k = 0; k < inner; ++k) line.elements.push_back(matrix.elements[by_row ? i + k * count : k + i * inner]);
      result.push_back(as_argument(std::move(line)));
    }
    return result;
  };
  std::vector<ListArgument> rows = lines(left, true);
  std::vector<ListArgument> columns = lines(right, false);
  check_size(expression, static_cast<double>(rows.size() * columns.size()));
  Shaped result{dropped({static_cast<int>(rows.size()), static_cast<int>(columns.size())}), {}};
  const catalog::Function& dot = *catalog::find_function("inprod");
  for (ListArgument& column : columns) {
    for (ListArgument& row : rows) result.elements.push_back(apply(dot, std::array{&row, &column}));
  }
  return result;
}

Shaped Evaluator::add_arrays(const Expression& expression) {
  if (expression.arguments.empty()) expect_arguments(expression, 2);
  std::vector<Shaped> arrays;
  for (const Expression& argument : expression.arguments) {
    arrays.push_back(evaluate(argument));
    if (dropped(arrays.back().extents) != dropped(arrays[0].extents))
      fail(argument, "the arguments of `dsum` must all have one shape");
  }
  Arithmetic math(work_.forms, origin_);
  Shaped result{arrays[0].extents, {}};
  for (std::size_t i = 0; i < arrays[0].elements.size(); ++i) {
    Scalars terms(arrays.size());
    std::ranges::transform(arrays, terms.begin(), [&](const Shaped& array) { return array.elements[i]; });
    result.elements.push_back(math.sum(terms));
  }
  return result;
}

/// A variable's elements are not read, so they may be missing.
Shaped Evaluator::measure(const Expression& expression) {
  expect_arguments(expression, 1);
  const Expression& argument = expression.arguments[0];
  data::Extents extents;
  if (argument.kind != Expression::Kind::kVariable || counters_.find(argument.name)) {
    extents = evaluate(argument).extents;
  } else {
    extents = subset_extents(argument, data::Extents(work_.scope.extents(work_.scope.find(argument))));
  }
  if (expression.name == "length") extents = {static_cast<int>(data::element_count(extents))};
  Shaped result;
  for (const int extent : extents) result.elements.push_back(Scalar::constant(extent));
  return as_vector(std::move(result));
}

}  // namespace manychain::graph
