#include "host/compiler/start/inits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::start {
namespace {

/// kNone if the element is no unknown.
graph::Vertex unknown_at(const graph::Graph& graph, graph::Place place) {
  const graph::Variable& variable = graph.variables[place.variable];
  const graph::Operand operand = variable.defined.empty() ? graph::kUndefined : variable.defined[place.offset];
  return operand >= 0 && graph.is_unknown(operand) && graph.nodes[operand].place == place ? operand : graph::kNone;
}

/// "`x` is data"
std::string why_no_unknown(const graph::Graph& graph, graph::Place place) {
  const graph::Variable& variable = graph.variables[place.variable];
  const bool is_defined = !variable.defined.empty() && variable.defined[place.offset] != graph::kUndefined;
  return fmt::format("`{}` {}", graph.name(place),
                     variable.is_given(place.offset) ? "is data"
                     : is_defined                    ? "is defined with `<-`"
                                                     : "is not defined");
}

/// Sets the unknowns behind the elements, and blanks those in `values`.
void take_composite(const graph::Graph& graph, const graph::Composite& composite, const data::Array& array,
                    std::vector<double>& values, Inits& inits) {
  std::vector<double> given;
  given.reserve(composite.places.size());
  for (const graph::Place& place : composite.places)
    given.push_back(std::exchange(values[place.offset], kernels::kNaN));
  auto missing = std::ranges::count_if(given, [](double x) { return std::isnan(x); });
  if (composite.unknowns.empty() || missing == std::ssize(given)) return;
  for (std::size_t i = 0; i < given.size(); ++i) {
    // An element that cannot vary, such as an island, needs none.
    const graph::Operand operand = graph.variables[composite.places[i].variable].defined[composite.places[i].offset];
    if (!std::isnan(given[i]) || operand >= 0 || operand == graph::kUndefined) continue;
    given[i] = graph.constants[~operand];
    --missing;
  }
  const std::vector<double> unknowns = missing == 0 ? composite.to_unknowns(given) : std::vector<double>{};
  if (unknowns.empty()) {
    text::fail(array.origin, fmt::format("the initial values from `{}` to `{}` are {} one `{}` node",
                                         graph.name(composite.places.front()), graph.name(composite.places.back()),
                                         missing > 0 ? "only a part of" : "not possible for",
                                         graph.relation(composite.unknowns[0]).value.name));
  }
  for (std::size_t i = 0; i < unknowns.size(); ++i) inits[composite.unknowns[i]] = unknowns[i];
}

}  // namespace

Inits match_inits(const graph::Graph& graph, const data::Arrays& arrays, std::vector<std::string>& warnings) {
  Inits inits;
  for (const auto& [name, array] : arrays) {
    const int id = graph.find_variable(name);
    if (id == graph::kNone) {
      const bool seeds = name.starts_with(".RNG.");
      warnings.push_back(text::warning(
          array.origin, fmt::format("`{}` is ignored, because {}", name,
                                    seeds ? "--seed sets the random numbers" : "the model has no such variable")));
      continue;
    }
    const graph::Variable& variable = graph.variables[id];
    array.raise_fault();
    if (!array.numeric || (variable.data != nullptr && !variable.data->numeric))
      text::fail(array.origin, fmt::format("`{}` is not an array of numbers", name));
    if (catalog::dropped(array.extents) != catalog::dropped(variable.extents)) {
      text::fail(array.origin, fmt::format("`{}` is {} in the model, but its initial value is {}", name,
                                           data::describe(variable.extents), data::describe(array.extents)));
    }
    std::vector<double> values = array.values;
    for (const graph::Composite& composite : graph.composites) {
      if (composite.places[0].variable == id) take_composite(graph, composite, array, values, inits);
    }
    bool has_warned = false;
    for (int offset = 0; offset < std::ssize(values); ++offset) {
      if (std::isnan(values[offset])) continue;
      const graph::Vertex unknown = unknown_at(graph, {id, offset});
      if (unknown == graph::kNone) {
        if (std::exchange(has_warned, true)) continue;
        const std::string cause = why_no_unknown(graph, {id, offset});
        if (graph.program->dialect != Dialect::kNimble) {
          text::fail(array.origin, cause + ", so it cannot have an initial value",
                     {.help = values.size() == 1 ? "remove it from this file"
                                                 : "remove it from this file, or write NA for that element"});
        }
        warnings.push_back(
            text::warning(array.origin, cause + ", so its initial value is ignored, as are any others of that kind"));
        continue;
      }
      const bool is_count = graph.form(unknown).distribution->is_discrete();
      inits[unknown] = is_count ? catalog::without_round_off(values[offset]) : values[offset];
    }
  }
  return inits;
}

}  // namespace manychain::start
