// The evaluator's functions of matrices and of multivariate distributions.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/compiler/graph/multivariate.hpp"

namespace manychain::graph {

Factors Evaluator::factorise(const Expression& expression, Factoring factoring) {
  constexpr int kLargestMatrix = 2000;
  constexpr int kLargestUnknownMatrix = 500;
  const Shaped matrix = array(expression);
  const data::Extents extents = dropped(matrix.extents);
  if (extents != data::Extents{1} && extents != data::Extents{extents[0], extents[0]}) {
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
  if (std::ranges::any_of(factors.pivots, [](const Scalar& pivot) { return std::isnan(pivot.number); })) {
    fail(expression, fmt::format("`{}` is not symmetric and positive definite", expression.span.text()),
         "check that no variance is 0 or negative, and that no row is a combination of the others");
  }
  return factors;
}

Shaped Evaluator::inverse(const Expression& expression) {
  expect_arguments(expression, 1);
  const Factors factors = factorise(expression.arguments[0], Factoring::kCovariance);
  const Scalars elements = work_.matrices.multiply_out(work_.forms, origin_, factors);
  return {{factors.size(), factors.size()}, {elements.begin(), elements.end()}};
}

Shaped Evaluator::log_determinant(const Expression& expression) {
  expect_arguments(expression, 1);
  Arithmetic math(work_.forms, origin_);
  Scalars terms = factorise(expression.arguments[0], Factoring::kPrecision).pivots;
  for (Scalar& term : terms) term = math.call("log", {term});
  return {{1}, {math.sum(terms)}};
}

std::optional<Shaped> Evaluator::multivariate_log_density(const Expression& expression) {
  constexpr std::string_view kPrefix = "logdensity.";
  if (!expression.name.starts_with(kPrefix)) return std::nullopt;
  const Multivariate* row = find_multivariate(fmt::format("d{}", expression.name.substr(kPrefix.size())));
  if (row == nullptr) return std::nullopt;
  expect_arguments(expression, row->parameter_names.size() + 1);
  const Shaped x = array(expression.arguments[0]);
  check_shape(expression.arguments[0], x.extents, *row);
  Composer composer(*this, std::span(expression.arguments).subspan(1), {x.elements.begin(), x.elements.end()}, {});
  if (row->is_matrix) composer.make_square();
  row->compose(composer);
  return Shaped{{1}, {composer.log_density()}};
}

void Evaluator::check_shape(const Expression& node, const data::Extents& extents,
                            const Multivariate& distribution) const {
  const data::Extents shape = dropped(extents);
  if (distribution.is_matrix ? shape == data::Extents{1} || shape == data::Extents{shape[0], shape[0]}
                             : shape.size() == 1)
    return;
  fail(node, fmt::format("`{}` is {}, but `{}` gives a {}", node.span.text(), data::describe(shape), distribution.name,
                         distribution.is_matrix ? "square matrix" : "vector"));
}

}  // namespace manychain::graph
