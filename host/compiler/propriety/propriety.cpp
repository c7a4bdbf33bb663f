#include "host/compiler/propriety/propriety.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/propriety/refusals.hpp"
#include "host/compiler/propriety/selectors.hpp"
#include "host/compiler/start/start.hpp"

namespace manychain::propriety {
namespace {

using graph::Graph;

/// Coefficients come last, since their predictors have mostly settled the matter and their children are many.
Suspects suspects_at(const Point& point, const std::optional<Predictors>& predictors) {
  const Graph& graph = point.graph;
  Suspects suspects;
  std::vector<std::vector<Vertex>*> list_of(graph.size(), &suspects.scales);
  for (const Predictor& row : predictors ? std::span(predictors->rows) : std::span<const Predictor>{}) {
    if (!graph.is_observed(row.reader)) continue;
    const bool is_link = graph.form(row.reader).distribution->is_discrete() && row.slopes.size() > 1;
    if (row.kind != Predictor::Kind::kResidual && !is_link) continue;
    for (const Slope& slope : row.slopes)
      list_of[predictors->nodes[slope.column]] = is_link ? &suspects.linked : &suspects.locations;
  }
  for (Vertex node = 0; node < graph.size(); ++node) {
    if (is_flat(graph, node)) list_of[node]->push_back(node);
  }
  constexpr std::size_t kMostCoefficients = 16;
  for (std::vector<Vertex>* nodes : {&suspects.scales, &suspects.linked, &suspects.locations}) {
    std::ranges::stable_sort(*nodes, {}, [&](Vertex node) { return graph.form(node).vertices.size(); });
    if (nodes != &suspects.scales) nodes->resize(std::min(nodes->size(), kMostCoefficients));
  }
  return suspects;
}

/// What the predictors at one point say.
struct Survey {
  Point point;
  std::optional<Predictors> predictors;
  std::optional<OpenDirection> open;

  explicit Survey(Point at) : point(std::move(at)), predictors(find_predictors(point, Effects::kFollow)) {
    constexpr double kMostWork = 4e9;
    double work_left = kMostWork;
    if (predictors) open = find_open_direction(*predictors, work_left);
  }

  void require_closed(plan::Dependents& dependents, const std::string& where) {
    if (predictors && open) refuse(point.graph, *predictors, *open, where);
    if (const std::optional<OpenRay> ray = find_open_ray(point, dependents, suspects_at(point, predictors)))
      refuse(point.graph, *ray, where);
  }
};

/// A dispersed start has no values that are alike by design. But a curve may have rounded to a constant there, so a
/// direction counts as open only if it is so at each kind of start.
Survey survey_at_start(const Graph& graph, const plan::Plan& plan, std::span<const start::Inits> inits) {
  const plan::Layout layout = plan::lay_out(graph, plan, {});
  const auto starts = [&](int count) {
    return start::find_starts(graph, plan, layout,
                              {.inits = inits.first(inits.empty() ? 0 : 1), .exchangeable = {}, .count = count});
  };
  const auto survey = [&](const std::vector<double>& rows) {
    return Survey({graph, plan.uses, plan::values_at(graph, plan, layout, rows)});
  };
  Survey first = survey(starts(1)[0]);
  if (!first.open) return first;
  const std::vector<std::vector<double>> all = starts(start::kKindsOfStart);
  for (const std::vector<double>& rows : std::span(all).subspan(1)) {
    if (Survey other = survey(rows); other.predictors && !other.open) return other;
  }
  return first;
}

}  // namespace

bool has_flat_node(const Graph& graph) {
  if (std::ranges::any_of(graph.contrasts, [](const auto& walk) { return !walk.trend.empty(); })) return true;
  return std::ranges::any_of(graph.forms, [](const graph::Form& form) {
    return form.distribution != nullptr && form.distribution->is_flat() && form.observed == graph::kNone;
  });
}

void require_observed_descendants(const Graph& graph) {
  if (!has_flat_node(graph)) return;
  const std::vector<plan::Use> uses = plan::find_uses(graph, {});
  for (Vertex node = 0; node < graph.size(); ++node) {
    if (!is_flat(graph, node) || uses[node] == plan::Use::kActive) continue;
    const graph::Form& form = graph.form(node);
    if (form.to != graph::kNone && (form.from != graph::kNone || form.distribution->support != catalog::Support::kReal))
      continue;
    text::fail(graph.relation(node).span,
               fmt::format("the posterior is improper, because {} has a flat prior and no observed descendant",
                           name_in_message(graph, node)),
               {.help = "give it a proper prior, or supply the data that depend on it"});
  }
}

void require_finite_mass(const Graph& graph, const plan::Plan& plan, std::span<const start::Inits> inits) {
  if (!has_flat_node(graph)) return;
  plan::Dependents dependents(graph, plan.uses);
  Survey survey = survey_at_start(graph, plan, inits);
  survey.require_closed(dependents, "");
  for (const bool upwards : {false, true}) {
    std::optional<Pushed> pushed = push_selectors(survey.point, dependents, upwards);
    if (!pushed) continue;
    const std::string where = fmt::format("with {} and any other unknowns that select as {} as they can be, ",
                                          name_in_message(graph, pushed->first), upwards ? "high" : "low");
    Survey({graph, plan.uses, std::move(pushed->values)}).require_closed(dependents, where);
  }
}

std::vector<std::string> near_overflow(const Graph& graph, const plan::Plan& plan, graph::Values values) {
  constexpr double kHuge = 1e150;
  std::vector<bool> descends(graph.size());
  std::vector<std::string> names;
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] != plan::Use::kActive) continue;
    descends[vertex] = is_flat(graph, vertex) || graph.has_marked_parent(vertex, descends);
    if (!descends[vertex] || !graph.is_step(vertex) || graph.form(vertex).triangle() != nullptr) continue;
    const std::vector<graph::Term>& terms = graph.form(vertex).terms;
    const graph::TermValues<catalog::Numeric>& numbers = values.terms(vertex);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const bool is_power =
          terms[i].function != nullptr && (terms[i].function->name == "exp" || terms[i].function->name == "pow");
      if (!is_power || !(numbers[i].scalar > kHuge)) continue;
      names.push_back(graph.name(vertex));
      break;
    }
  }
  return names;
}

}  // namespace manychain::propriety
