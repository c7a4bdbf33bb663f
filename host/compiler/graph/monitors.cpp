#include "host/compiler/graph/monitors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_set>

#include "host/compiler/bugs/parser.hpp"
#include "host/compiler/graph/data_scope.hpp"
#include "host/compiler/graph/known_law.hpp"

namespace manychain::graph {
namespace {

constexpr std::size_t kLargestDefault = 50;

Monitor deviance(const Graph& graph) {
  for (const Form& form : graph.forms) {
    if (form.observed == kNone || !form.is_truncated() || !form.distribution->observable) continue;
    text::fail(form.relation(0).span,
               fmt::format("the deviance of a truncated `{}` is not supported", form.distribution->name));
  }
  return {"deviance", Monitor::Kind::kDeviance};
}

std::vector<Monitor> named(const Graph& graph, const Expression& subset) {
  const int variable = graph.find_variable(subset.name);
  if (variable == kNone && subset.name == "deviance" && subset.arguments.empty()) return {deviance(graph)};
  if (variable == kNone) {
    std::vector<std::string_view> names{"deviance"};
    for (const Variable& known : graph.variables) names.emplace_back(known.name);
    text::fail(subset.span, fmt::format("the model has no variable `{}` to monitor", subset.name),
               {.help = text::did_you_mean(subset.name, names)});
  }
  DataScope scope({}, {}, *graph.data);
  std::vector<Monitor> monitors;
  for (const std::size_t offset : scope.evaluator().offsets(subset, graph.variables[variable].extents)) {
    if (auto monitor = monitor_of(graph, {variable, static_cast<int>(offset)})) monitors.push_back(std::move(*monitor));
  }
  if (monitors.empty()) text::fail(subset.span, fmt::format("`{}` has no value to monitor", subset.span.text()));
  return monitors;
}

bool is_sorting(const bugs::Relation& relation) {
  return relation.value.calls("sort") && relation.value.arguments[0].kind == Expression::Kind::kVariable;
}

/// Each list that one of those relations sorts, with the relation.
std::set<std::pair<Vertex, const bugs::Relation*>> lists_sorted_by(
    const Graph& graph, const std::unordered_set<const bugs::Relation*>& sortings) {
  std::set<std::pair<Vertex, const bugs::Relation*>> lists;
  for (const Form& form : graph.forms) {
    if (form.distribution != nullptr || form.roots.empty()) continue;
    const Term& root = form.terms[form.roots[0]];
    if (root.kind != Term::Kind::kCall || root.function->name != "sort") continue;
    for (const Vertex element : form.vertices) {
      const Operand list = graph.parents(element)[form.terms[root.arguments[0]].column];
      if (list >= 0 && sortings.contains(&graph.relation(element))) lists.emplace(list, &graph.relation(element));
    }
  }
  return lists;
}

bool are_unknowns_with_one_prior(const Graph& graph, std::span<const Operand> nodes) {
  return !nodes.empty() && std::ranges::all_of(nodes, [&](Operand node) {
    return node >= 0 && graph.is_unknown(node) && have_same_prior(graph, nodes[0], node);
  });
}

/// The variables by how the relations read them.
struct Readings {
  std::unordered_set<std::string_view> used;    // on the right of any
  std::unordered_set<Vertex> only_sorted;       // unknowns with one prior, read only through a sorted copy
  std::unordered_set<std::string_view> sorted;  // those copies
};

Readings readings_of(const Graph& graph) {
  Readings readings;
  std::unordered_set<const bugs::Relation*> sortings;
  for (const Form& form : graph.forms) {
    for (const bugs::Relation* relation : form.relations) {
      if (is_sorting(*relation)) {
        sortings.insert(relation);
      } else {
        relation->for_each_parent([&](std::string_view name) { readings.used.insert(name); });
      }
    }
  }
  const auto give_way = [&](std::span<const Operand> nodes, const bugs::Relation& sorting) {
    if (!readings.used.contains(sorting.target.name) || readings.used.contains(sorting.value.arguments[0].name) ||
        !are_unknowns_with_one_prior(graph, nodes))
      return;
    readings.only_sorted.insert(nodes.begin(), nodes.end());
    readings.sorted.insert(sorting.target.name);
  };
  for (const auto& [list, sorting] : lists_sorted_by(graph, sortings)) {
    const std::span<const Operand> elements = graph.parents(list);
    // Under an unknown index, any element of the variable may be among those sorted.
    const bool is_indexed = elements[0] >= 0 && graph.is_deterministic(elements[0]);
    const int variable = is_indexed ? graph.find_variable(sorting->value.arguments[0].name) : kNone;
    give_way(variable == kNone ? elements : std::span(graph.variables[variable].defined), *sorting);
  }
  for (const bugs::Relation* relation : sortings) readings.used.insert(relation->value.arguments[0].name);
  return readings;
}

/// Small unknown variables, and the computed ones that are scalars or exist only to be looked at. What is only sorted
/// has a mode for each order, so its sorted copy takes its place.
std::vector<Monitor> chosen(const Graph& graph) {
  const Readings readings = readings_of(graph);
  const auto is_shown = [&](Operand operand) { return operand >= 0 && !readings.only_sorted.contains(operand); };
  std::vector<std::pair<std::size_t, int>> candidates;  // with their counts of random elements
  for (int id = 0; id < std::ssize(graph.variables); ++id) {
    const Variable& variable = graph.variables[id];
    const std::size_t random = std::ranges::count_if(variable.defined, is_shown);
    const bool sampled =
        (random > 0 && variable.relation->stochastic) || std::ranges::any_of(variable.defined, [&](Operand operand) {
          return operand >= 0 && graph.is_unknown(operand) && graph.nodes[operand].place.variable == id;
        });
    const bool is_of_interest = sampled || variable.defined.size() == 1 || !readings.used.contains(variable.name) ||
                                readings.sorted.contains(variable.name);
    if (random > 0 && is_of_interest) candidates.emplace_back(random, id);
  }
  if (candidates.empty()) {
    text::fail(fmt::format("{} has no unknowns, so there is nothing to sample", graph.program->source->name),
               {.help = "leave a `~` node out of the data, or name the values to show with --monitor"});
  }
  std::ranges::stable_sort(candidates, {}, [](const auto& candidate) { return candidate.first > 1; });
  const std::size_t limit = std::max(kLargestDefault, std::ranges::min(candidates).first);
  std::vector<Monitor> monitors;
  for (const auto& [random, id] : candidates) {
    const std::vector<Operand>& defined = graph.variables[id].defined;
    for (int offset = 0; offset < std::ssize(defined) && random <= limit; ++offset) {
      if (is_shown(defined[offset]))
        monitors.push_back({graph.name(Place{id, offset}), Monitor::Kind::kVertex, defined[offset]});
    }
  }
  return monitors;
}

}  // namespace

std::optional<Monitor> value_at(const Graph& graph, Place place) {
  const Variable& variable = graph.variables[place.variable];
  const Operand operand = variable.defined.empty() ? kUndefined : variable.defined[place.offset];
  if (operand >= 0) return Monitor{"", Monitor::Kind::kVertex, operand};
  const double given =
      variable.data != nullptr && variable.data->numeric ? variable.data->values[place.offset] : kernels::kNaN;
  const double value = operand == kUndefined ? given : graph.constants[~operand];
  if (std::isnan(value)) return std::nullopt;
  return Monitor{"", Monitor::Kind::kConstant, kNone, value};
}

std::optional<Monitor> monitor_of(const Graph& graph, Place place) {
  std::optional<Monitor> monitor = value_at(graph, place);
  if (monitor) monitor->name = graph.name(place);
  return monitor;
}

std::vector<Monitor> find_monitors(const Graph& graph, const std::vector<std::string>& lists) {
  if (lists.empty()) return chosen(graph);
  std::vector<Monitor> monitors;
  std::unordered_set<std::string> seen;
  for (const std::string& list : lists) {
    const text::SourcePtr source = text::make_source("--monitor", list);
    for (const Expression& subset : bugs::parse_variables(*source)) {
      for (Monitor& monitor : named(graph, subset)) {
        if (seen.insert(monitor.name).second) monitors.push_back(std::move(monitor));
      }
    }
  }
  return monitors;
}

}  // namespace manychain::graph
