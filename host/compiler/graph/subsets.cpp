// The evaluator's variables and indices.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/compiler/graph/frame.hpp"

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

std::optional<double> constant_of_r(const Expression& variable) {
  constexpr auto kConstants = std::to_array<std::pair<std::string_view, double>>(
      {{"TRUE", 1}, {"FALSE", 0}, {"Inf", kernels::kInfinity}, {"NA", kernels::kNaN}});
  if (!variable.arguments.empty()) return std::nullopt;
  const auto* found = std::ranges::find(kConstants, variable.name, &std::pair<std::string_view, double>::first);
  return found == kConstants.end() ? std::nullopt : std::optional(found->second);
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
  if (const std::optional<double> number = constant_of_r(expression); number && !scope_.has(expression.name))
    return {{1}, {std::isnan(*number) ? Scalar::constant(*number) : Scalar::literal(*number)}};
  const int id = scope_.find(expression);
  const data::Extents extents = scope_.extents(id);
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

Shaped Evaluator::values_or_missing(const Expression& expression) {
  if (expression.kind != Expression::Kind::kVariable || counters_.find(expression.name)) return evaluate(expression);
  const int id = scope_.find(expression);
  const data::Extents extents = scope_.extents(id);
  Shaped result{dropped(subset_extents(expression, extents)), {}};
  for (const std::size_t offset : offsets(expression, extents))
    result.elements.push_back(scope_.element(id, offset).value_or(Scalar::constant(kernels::kNaN)));
  return result;
}

/// A product of matrices has lost its extents of 1, so here it takes an index of 1 for each.
Shaped Evaluator::subset(const Expression& call) {
  Frame frame(*this, scope_.definitions());
  Shaped array = evaluate(call.arguments[0]);
  Arguments indices = evaluate_arguments(*this, std::span(call.arguments).subspan(1));
  for (std::size_t i = indices.size(); i-- > 0 && array.extents.size() < indices.size();) {
    const auto& index = indices[i].elements;
    if (index.size() == 1 && index[0].is(1))
      array.extents.insert(
          array.extents.begin() + std::min<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(i), std::ssize(array.extents)),
          1);
  }
  if (indices.size() == 1) array.extents = {static_cast<int>(array.elements.size())};
  Expression made = bugs::make_node(Expression::Kind::kVariable, call.span, call.arguments[0].span.text());
  frame.set(made.name, std::move(array));
  std::vector<std::string> names(indices.size());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    names[i] = fmt::format("(index {})", i);
    const Expression::Kind kind = indices[i].extents.empty() ? Expression::Kind::kEmpty : Expression::Kind::kVariable;
    made.arguments.push_back(bugs::make_node(kind, call.arguments[i + 1].span, names[i]));
    frame.set(names[i], std::move(indices[i]));
  }
  return frame.evaluator().evaluate(made);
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
  if (const std::optional<Scalar> value = scope_.element(id, offset)) return *value;
  text::fail(variable.span, fmt::format("`{}` has no value", element_name(variable.name, scope_.extents(id), offset)),
             scope_.advice_on_missing(id));
}

/// The element that the stochastic subscripts pick, where `offset` is that of the first that they can reach.
Scalar Evaluator::choose(const Expression& variable, int id, const Subscripts& subscripts, std::size_t offset) {
  const bool several =
      std::ranges::count_if(subscripts, [](const Subscript& s) { return s.stochastic.has_value(); }) > 1;
  std::optional<Scalar> position;
  double stride = 1;
  for (const Subscript& subscript : subscripts) {
    const std::optional<Scalar>& index = subscript.stochastic;
    if (!index) continue;
    Scalar part = *index;
    if (several) {  // looked up, so that one index out of range cannot pass for another element
      std::vector<Scalar> parts(subscript.choices);
      for (int i = 0; i < subscript.choices; ++i) parts[i] = Scalar::constant(i * stride + (position ? 0 : 1));
      part = apply(catalog::kSelectElement, {work_.forms.list(parts, origin_), part});
    }
    position = position ? apply("+", {*position, part}) : part;
    stride *= subscript.choices;
  }
  return apply(catalog::kSelectElement, {candidates(variable, id, subscripts, offset), position.value_or(Scalar{})});
}

/// The list over the positions that the stochastic subscripts can reach. Gaps in the array are NaN.
Scalar Evaluator::candidates(const Expression& variable, int id, const Subscripts& subscripts, std::size_t offset) {
  const bool needs_all =
      std::ranges::all_of(subscripts, [](const Subscript& s) { return !s.stochastic || s.reaches_all; });
  std::vector<int> key{id, static_cast<int>(offset), needs_all ? 1 : 0};
  for (const Subscript& subscript : subscripts) key.push_back(subscript.choices);
  if (const auto found = work_.choices.find(key); shares_values_ && found != work_.choices.end()) return found->second;

  Subscripts grid(subscripts.size());
  for (std::size_t d = 0; d < grid.size(); ++d) fill_range(grid[d].positions, 0, subscripts[d].choices);
  std::vector<Scalar> elements;
  const data::Extents extents = scope_.extents(id);
  for_each_offset(grid, extents, [&](std::size_t step) {
    const std::optional<Scalar> value =
        needs_all ? element(variable, id, offset + step) : scope_.element(id, offset + step);
    elements.push_back(value.value_or(Scalar::constant(kernels::kNaN)));
  });
  const Scalar list = work_.forms.list(elements, origin_);
  if (shares_values_) work_.choices[key] = list;
  return list;
}

}  // namespace manychain::graph
