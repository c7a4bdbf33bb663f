#include "host/api/variables.hpp"

#include <algorithm>
#include <set>

#include "host/compiler/graph/monitors.hpp"

namespace manychain::api {
namespace {

Variable::Role role_of(const graph::Graph& graph, graph::Place place, bool is_composed,
                       const std::optional<graph::Monitor>& monitor) {
  using enum Variable::Role;
  if (!monitor) return kUndefined;
  if (graph.variables[place.variable].is_modelled(place.offset) && graph.is_given(place)) return kObserved;
  if (is_composed) return kUnknown;  // even a share of a Dirichlet that must be 0
  if (monitor->kind == graph::Monitor::Kind::kConstant) return kFixed;
  return graph.nodes[monitor->vertex].place == place && graph.is_stochastic(monitor->vertex) ? kUnknown : kComputed;
}

}  // namespace

std::vector<Variable> variables_of(const graph::Graph& graph, const categories::Labelling& labelling) {
  std::set<std::pair<int, int>> composed;
  for (const graph::Composite& composite : graph.composites) {
    for (const graph::Place& place : composite.places) composed.emplace(place.variable, place.offset);
  }
  std::vector<Variable> variables;
  for (int id = 0; id < std::ssize(graph.variables); ++id) {
    const graph::Variable& source = graph.variables[id];
    // The names that model checks add are in brackets.
    if (source.name.ends_with(')') || (source.data != nullptr && !source.data->numeric)) continue;
    Variable& variable = variables.emplace_back(Variable{source.name, {source.extents.begin(), source.extents.end()}});
    for (int offset = 0; std::cmp_less(offset, data::element_count(source.extents)); ++offset) {
      const std::optional<graph::Monitor> monitor = graph::value_at(graph, {id, offset});
      variable.roles.push_back(role_of(graph, {id, offset}, composed.contains({id, offset}), monitor));
      variable.values.push_back(source.is_given(offset) ? graph.datum({id, offset}) : data::kMissing);
    }
    if (labelling.by_variable.contains(source.name)) variable.factors = labelling.by_variable.at(source.name);
    variable.factors.resize(source.extents.size());
  }
  std::ranges::sort(variables, {}, &Variable::name);
  return variables;
}

}  // namespace manychain::api
