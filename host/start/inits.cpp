#include "host/start/inits.hpp"

#include <fmt/format.h>

#include <cmath>

#include "host/graph/evaluator.hpp"

namespace manychain::start {
namespace {

graph::Vertex unknown_at(const graph::Graph& graph, graph::Place place, const data::Array& array) {
  const graph::Variable& variable = graph.variables[place.variable];
  const graph::Operand operand = variable.defined.empty() ? graph::kUndefined : variable.defined[place.offset];
  if (operand >= 0 && graph.is_unknown(operand) && graph.nodes[operand].place == place) return operand;
  const bool observed = variable.data != nullptr && !std::isnan(variable.data->values[place.offset]);
  const std::string_view cause = operand == graph::kUndefined ? "is not defined" : "is defined with `<-`";
  text::fail(
      array.origin,
      fmt::format("`{}` {}, so it cannot have an initial value", graph.name(place), observed ? "is data" : cause),
      {.help = array.values.size() == 1 ? "remove it from this file"
                                        : "remove it from this file, or write NA for that element"});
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
    if (graph::dropped(array.extents) != graph::dropped(variable.extents)) {
      text::fail(array.origin, fmt::format("`{}` is {} in the model, but its initial value is {}", name,
                                           data::describe(variable.extents), data::describe(array.extents)));
    }
    for (int offset = 0; offset < std::ssize(array.values); ++offset) {
      if (!std::isnan(array.values[offset])) inits[unknown_at(graph, {id, offset}, array)] = array.values[offset];
    }
  }
  return inits;
}

}  // namespace manychain::start
