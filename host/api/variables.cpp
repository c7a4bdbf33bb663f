#include "host/api/variables.hpp"

#include <algorithm>
#include <set>

#include "host/compiler/graph/monitors.hpp"

namespace manychain::api {
namespace {

/// By variable and extent.
using Indexers = std::map<std::pair<std::string_view, std::size_t>, std::set<std::string_view>>;

void add_indexers(const bugs::Expression& expression, Indexers& indexers) {
  for (std::size_t i = 0; i < expression.arguments.size(); ++i) {
    const bugs::Expression& index = expression.arguments[i];
    if (expression.kind == bugs::Expression::Kind::kVariable && index.kind == bugs::Expression::Kind::kVariable &&
        !index.arguments.empty())
      indexers[{expression.name, i}].insert(index.name);
    add_indexers(index, indexers);
  }
}

void add_indexers(const std::vector<bugs::Statement>& block, Indexers& indexers) {
  for (const auto& [relation, loop] : block) {
    if (loop) add_indexers(loop->body, indexers);
    if (relation) add_indexers(relation->value, indexers);
  }
}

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

std::vector<Variable> variables_of(const graph::Graph& graph) {
  Indexers indexers;
  add_indexers(graph.program->model_block, indexers);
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
    for (std::size_t i = 0; i < source.extents.size(); ++i) {
      std::vector<std::string>& names = variable.indexed_by.emplace_back();
      for (const std::string_view name : indexers[{source.name, i}]) {
        if (graph.data->contains(name)) names.emplace_back(name);
      }
    }
  }
  std::ranges::sort(variables, {}, &Variable::name);
  return variables;
}

}  // namespace manychain::api
