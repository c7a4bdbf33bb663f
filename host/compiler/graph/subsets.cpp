// The evaluator's variables and indices.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {
namespace {

/// Calls `visit(offset)` for the grid of the subscripts' positions, the first running fastest.
template <class Subscripts, class Visit>
void for_each_offset(const Subscripts& subscripts, const data::Extents& extents, const Visit& visit) {
  if (std::ranges::any_of(subscripts, [](const auto& subscript) { return subscript.positions.empty(); })) return;
  boost::container::small_vector<std::size_t, 4> at(subscripts.size(), 0);
  for (std::size_t moved = 0; moved < at.size();) {
    std::size_t offset = 0;
    for (std::size_t d = at.size(); d-- > 0;) offset = offset * extents[d] + subscripts[d].positions[at[d]];
    visit(offset);
    for (moved = 0; moved < at.size() && ++at[moved] == subscripts[moved].positions.size(); ++moved) at[moved] = 0;
  }
}

template <class Positions>
void fill_range(Positions& positions, int first, int count) {
  positions.resize(count);
  std::iota(positions.begin(), positions.end(), first);
}

}  // namespace

std::vector<std::size_t> Evaluator::offsets(const Expression& variable, const data::Extents& extents) {
  const Subscripts selected = subscripts(variable, extents);
  if (std::ranges::any_of(selected, [](const Subscript& subscript) { return subscript.stochastic.has_value(); })) {
    fail(variable, fmt::format("the indices of `{}` must be fixed here", variable.name));
  }
  std::vector<std::size_t> result;
  for_each_offset(selected, extents, [&](std::size_t offset) { result.push_back(offset); });
  return result;
}

data::Extents Evaluator::subset_extents(const Expression& variable, const data::Extents& extents) {
  if (variable.arguments.empty()) return extents;
  data::Extents result;
  for (const Subscript& subscript : subscripts(variable, extents))
    result.push_back(static_cast<int>(subscript.positions.size()));
  return result;
}

Shaped Evaluator::variable(const Expression& expression) {
  if (const std::optional<int> counter = counters_.find(expression.name)) {
    if (!expression.arguments.empty())
      fail(expression, fmt::format("the counter `{}` takes no index", expression.name));
    return {{1}, {Scalar::constant(*counter)}};
  }
  const int id = work_.scope.find(expression);
  const data::Extents extents = work_.scope.extents(id);
  const Subscripts selected = subscripts(expression, extents);
  Shaped result{{}, {}};
  for (const Subscript& subscript : selected) result.extents.push_back(static_cast<int>(subscript.positions.size()));
  check_size(expression, static_cast<double>(data::element_count(result.extents)));
  if (!expression.arguments.empty()) result.extents = dropped(result.extents);
  const bool fixed = std::ranges::none_of(selected, [](const Subscript& s) { return s.stochastic.has_value(); });
  for_each_offset(selected, extents, [&](std::size_t offset) {
    result.elements.push_back(fixed ? element(expression, id, offset) : choose(expression, id, selected, offset));
  });
  return result;
}

Evaluator::Subscripts Evaluator::subscripts(const Expression& variable, const data::Extents& extents) {
  const std::vector<Expression>& indices = variable.arguments;
  const bool everything = indices.empty() || (indices.size() == 1 && indices[0].kind == Expression::Kind::kEmpty);
  if (!everything && indices.size() != extents.size()) {
    fail(variable, fmt::format("`{}` is {}, so it takes {}, not {}", variable.name, data::describe(extents),
                               text::counted(extents.size(), "index", "indices"), indices.size()));
  }
  Subscripts result(extents.size());
  for (std::size_t d = 0; d < extents.size(); ++d) {
    if (everything || indices[d].kind == Expression::Kind::kEmpty) {
      fill_range(result[d].positions, 0, extents[d]);
      continue;
    }
    const Shaped index = evaluate(indices[d]);
    for (const Scalar& value : index.elements) {
      if (!value.is_known() && index.elements.size() > 1) {
        fail(indices[d], fmt::format("an index of `{}` that depends on an unknown must be a scalar", variable.name));
      }
      if (value.is_known()) {
        result[d].positions.push_back(position(variable, d, extents[d], value.number));
      } else {
        result[d] = stochastic_subscript(variable, d, extents[d], value);
      }
    }
  }
  return result;
}

/// Only the elements that it can reach become parents, so `x[t - lag]` makes no cycle and a short list.
Evaluator::Subscript Evaluator::stochastic_subscript(const Expression& variable, std::size_t dimension, int extent,
                                                     Scalar index) {
  const std::optional<WholeRange> support = work_.forms.range(index);
  const Interval bounds = support ? Interval{static_cast<double>(support->first), static_cast<double>(support->last)}
                                  : work_.forms.bounds(index).within({1, static_cast<double>(extent)});
  const int first = position(variable, dimension, extent, std::ceil(bounds.lower));
  const int last = std::max(first, position(variable, dimension, extent, std::floor(bounds.upper)));
  if (first > 0) index = apply("-", {index, Scalar::constant(first)});
  return {{first}, index, last - first + 1, support.has_value()};
}

int Evaluator::position(const Expression& variable, std::size_t dimension, int extent, double index) const {
  const Expression& written = variable.arguments[dimension];
  index = without_round_off(index);
  if (!kernels::is_whole(index))
    fail(written, fmt::format("index {} of `{}` is not a whole number", index, variable.name));
  if (index < 1 || index > extent) {
    const std::string where = variable.arguments.size() > 1 ? fmt::format(" in dimension {}", dimension + 1) : "";
    fail(written,
         fmt::format("index {} is outside `{}`, which has {}{}", index, variable.name, text::counted(extent, "element"),
                     where),
         index < 1 ? "indices start at 1" : "correct the index or the data, or extend the loop that defines the array");
  }
  return static_cast<int>(index) - 1;
}

Scalar Evaluator::element(const Expression& variable, int id, std::size_t offset) {
  if (const std::optional<Scalar> value = work_.scope.element(id, offset)) return *value;
  text::fail(variable.span,
             fmt::format("`{}` has no value", element_name(variable.name, work_.scope.extents(id), offset)),
             work_.scope.advice_on_missing(id));
}

/// The element that the stochastic subscripts pick, where `offset` is that of the first that they can reach.
Scalar Evaluator::choose(const Expression& variable, int id, const Subscripts& subscripts, std::size_t offset) {
  const bool several =
      std::ranges::count_if(subscripts, [](const Subscript& s) { return s.stochastic.has_value(); }) > 1;
  std::optional<Scalar> position;
  double stride = 1;
  for (std::size_t d = 0; d < subscripts.size(); ++d) {
    const std::optional<Scalar>& index = subscripts[d].stochastic;
    if (!index) continue;
    Scalar part = *index;
    if (several) {  // looked up, so that one index out of range cannot pass for another element
      std::vector<Scalar> parts(subscripts[d].choices);
      for (int i = 0; i < subscripts[d].choices; ++i) parts[i] = Scalar::constant(i * stride + (position ? 0 : 1));
      part = apply(catalog::kSelectElement, {work_.forms.list(parts, origin_), part});
    }
    position = position ? apply("+", {*position, part}) : part;
    stride *= subscripts[d].choices;
  }
  return apply(catalog::kSelectElement, {candidates(variable, id, subscripts, offset), position.value_or(Scalar{})});
}

/// The list over the positions that the stochastic subscripts can reach. Gaps in the array are NaN.
Scalar Evaluator::candidates(const Expression& variable, int id, const Subscripts& subscripts, std::size_t offset) {
  const bool needs_all =
      std::ranges::all_of(subscripts, [](const Subscript& s) { return !s.stochastic || s.reaches_all; });
  std::vector<int> key{id, static_cast<int>(offset), needs_all ? 1 : 0};
  for (const Subscript& subscript : subscripts) key.push_back(subscript.choices);
  if (const auto found = work_.choices.find(key); found != work_.choices.end()) return found->second;

  Subscripts grid(subscripts.size());
  for (std::size_t d = 0; d < grid.size(); ++d) fill_range(grid[d].positions, 0, subscripts[d].choices);
  std::vector<Scalar> elements;
  const data::Extents extents = work_.scope.extents(id);
  for_each_offset(grid, extents, [&](std::size_t step) {
    const std::optional<Scalar> value =
        needs_all ? element(variable, id, offset + step) : work_.scope.element(id, offset + step);
    elements.push_back(value.value_or(Scalar::constant(kernels::kNaN)));
  });
  return work_.choices[key] = work_.forms.list(elements, origin_);
}

}  // namespace manychain::graph
