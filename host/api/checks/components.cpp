#include "host/api/checks/components.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "host/compiler/marginalise/marginal.hpp"
#include "host/compiler/plan/dependents.hpp"

namespace manychain::checks {
namespace {

/// By the name of an observed node: the first factor of its component.
std::unordered_map<std::string, graph::Vertex> find_owners(const graph::Graph& graph) {
  const std::vector<plan::Use> uses = plan::find_uses(graph, {});
  std::vector<bool> active(graph.size());
  for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) active[vertex] = uses[vertex] == plan::Use::kActive;
  const marginalise::Marginal marginal = marginalise::marginalise(graph, active);
  if (marginal.circuit.copies.empty()) {
    text::fail(fmt::format("{} has no hidden discrete states that are summed out", graph.program->source->name),
               {.note = "`manychain explain` says why", .help = "use --criteria"});
  }
  std::unordered_map<std::string, graph::Vertex> owners;
  for (const marginalise::Circuit::Copy& copy : marginal.circuit.copies) {
    for (const graph::Vertex factor : copy.factors) {
      if (is_summed_out(marginal.fates[factor])) continue;
      if (graph.is_unknown(factor) || graph.form(factor).eliminated) {
        text::fail(graph.relation(factor).span,
                   fmt::format("`{}` is not observed, but depends on a state that is summed out", graph.name(factor)),
                   {.note = "the sum is then no likelihood of the data", .help = "use --criteria"});
      }
      owners[graph.name(factor)] = copy.factors[0];
    }
  }
  return owners;
}

}  // namespace

void join_components(const graph::Graph& graph, Extras& extras) {
  const std::unordered_map<std::string, graph::Vertex> owners = find_owners(graph);
  std::unordered_map<graph::Vertex, std::size_t> places;
  std::vector<Point> points;
  std::vector<graph::Monitor> likelihoods;
  for (std::size_t i = 0; i < extras.points.size(); ++i) {
    const Point& point = extras.points[i];
    const auto owner = owners.find(point.name);
    if (owner == owners.end()) {
      points.push_back(point);
      likelihoods.push_back(extras.likelihoods[i]);
    } else if (const auto [place, is_first] = places.try_emplace(owner->second, points.size()); is_first) {
      points.push_back({point.name + " (summed)", point.observed, point.has_likelihood, point.can_be_left_out});
      likelihoods.push_back({points.back().name, graph::Monitor::Kind::kComponent, owner->second});
    } else {
      Point& whole = points[place->second];
      whole.observed += ", " + point.observed;
      whole.has_likelihood = whole.has_likelihood && point.has_likelihood;
      whole.can_be_left_out = whole.can_be_left_out && point.can_be_left_out;
    }
    if (owner != owners.end()) extras.joined[point.name] = points[places[owner->second]].name;
  }
  extras.points = std::move(points);
  extras.likelihoods = std::move(likelihoods);
}

}  // namespace manychain::checks
