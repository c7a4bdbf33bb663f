#include "host/api/checks/rewrite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/api/checks/likelihoods.hpp"
#include "host/compiler/catalog/multivariates.hpp"

namespace manychain::checks {
namespace {

using graph::Place;

constexpr std::string_view kCannotBeDrawn = "its distribution has neither an r function nor a q function";

bool is_intrinsic_car(const bugs::Relation& relation) {
  const catalog::Multivariate* distribution = catalog::find_multivariate(relation.value.name);
  return distribution != nullptr && distribution->is_intrinsic_car;
}

/// An element of the rewritten model that stands for a datum.
struct Replicate {
  Place datum;
  std::string variable;
  int offset = 0;
};

/// Observations whose check cannot be made, gathered by relation and cause.
class Obstacles {
 public:
  explicit Obstacles(const graph::Graph& graph) : graph_(graph) {}

  void add(const Element& datum, std::string_view consequence, std::string_view cause) {
    names_[{datum.instance.relation().span.offset, consequence, cause}].push_back(graph_.name(datum.place));
  }

  [[nodiscard]] std::vector<std::string> sentences() const {
    std::vector<std::string> result;
    for (const auto& [key, names] : names_) {
      const auto& [offset, consequence, cause] = key;
      const text::Span span{graph_.program->source.get(), offset, 0};
      result.push_back(fmt::format("{} {} ({}), because {}.", consequence, text::listed(names), span.place(), cause));
    }
    return result;
  }

 private:
  const graph::Graph& graph_;
  std::map<std::tuple<std::size_t, std::string_view, std::string_view>, std::vector<std::string>> names_;
};

/// With few enough digits to hide how a file or a data block rounded.
std::string data_of(const graph::Graph& graph, const Observation& observation) {
  std::vector<std::string> parts;
  const auto add = [&](Place place) {
    parts.push_back(graph.is_given(place) ? fmt::format("{:.12g}", graph.datum(place) + 0.0) : "NA");
  };
  if (!observation.is_node()) add(observation.first.place);
  if (std::ranges::any_of(observation.elements, [&](Place place) { return graph.is_given(place); }))
    std::ranges::for_each(observation.elements, add);
  for (const Confinement& each : observation.confinements) {
    add(each.datum.place);
    if (each.has_fixed_cuts) parts.back() += fmt::format(" in ({:.12g}, {:.12g}]", each.lower.fixed, each.upper.fixed);
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

class Predictor {
 public:
  Predictor(const graph::Graph& graph, Additions& additions)
      : graph_(graph), additions_(additions), obstacles_(graph) {}

  /// Without the data, each datum predicts itself.
  void add_prior(const Observation& observation) {
    const auto add = [&](Place place) {
      replicates_.push_back({place, graph_.variables[place.variable].name, place.offset});
    };
    if (!observation.is_node()) add(observation.first.place);
    for (const Confinement& each : observation.confinements) add(each.datum.place);
    for (const Place place : observation.elements) {
      if (graph_.is_given(place)) add(place);
    }
  }

  void add_posterior(const Observation& observation) {
    const bugs::Definition* defined = observation.is_node() ? observation.node.unrolled->distribution : nullptr;
    if (defined != nullptr && !defined->can_be_drawn())
      return obstacles_.add(observation.first, "There is no prediction of", kCannotBeDrawn);
    if (observation.is_node() && is_intrinsic_car(observation.node.relation()))
      return obstacles_.add(observation.first, "There is no prediction of", "an intrinsic CAR leaves its level flat");
    if (observation.is_node()) add_node(observation);
    if (!observation.no_prediction.empty()) {
      const auto withhold = [&](const Element& datum) {
        obstacles_.add(datum, "There is no prediction of", observation.no_prediction);
      };
      if (!observation.is_node()) withhold(observation.first);
      for (const Confinement& each : observation.confinements) withhold(each.datum);
      return;
    }
    for (const Confinement& each : observation.confinements) {
      const bugs::Expression& function = each.datum.instance.relation().value;
      std::vector<Formula> arguments;
      arguments.reserve(function.arguments.size());
      for (const bugs::Expression& argument : function.arguments)
        arguments.push_back(quote(argument, each.datum.instance));
      arguments[each.is_cut ? 1 : 0] = fresh(each.latent);
      add(each.datum.place, call(std::string(function.name), arguments));
    }
    if (!observation.sum.terms.empty()) add_sum(observation.first.place, observation.sum);
  }

  [[nodiscard]] std::vector<Replicate>& replicates() { return replicates_; }
  [[nodiscard]] const Obstacles& obstacles() const { return obstacles_; }

 private:
  [[nodiscard]] std::string fresh_name(int variable) const { return graph_.variables[variable].name + " (predicted)"; }

  [[nodiscard]] Formula fresh(Place place) const {
    return element_of(fresh_name(place.variable), graph_.variables[place.variable].extents, place.offset);
  }

  void draw_afresh(Instance node) {
    const int variable = node.unrolled->variable;
    additions_.declare(fresh_name(variable), graph_.variables[variable].extents);
    additions_.draw(target_in(fresh_name(variable), node), distribution_of(node), quote(node.relation().lower, node),
                    quote(node.relation().upper, node));
  }

  void add(Place datum, Formula formula) {
    replicates_.push_back({datum, std::string(Additions::kKept), additions_.keep(std::move(formula)).first - 1});
  }

  void add_node(const Observation& observation) {
    const Instance node = observation.node;
    draw_afresh(node);
    for (const Place place : observation.elements) {
      if (!graph_.is_given(place)) continue;
      // A walk has only steps, so a fresh one takes its level from the data.
      if (node.relation().value.name == "drw1") {
        add(place, call("+", {fresh(place), call("mean", {quote(node.relation().target, node)})}));
      } else {
        replicates_.push_back({place, fresh_name(place.variable), place.offset});
      }
    }
  }

  /// Terms that count as parents keep their values.
  void add_sum(Place datum, const Sum& sum) {
    for (const Element& term : sum.terms) draw_afresh(term.instance);
    const Formula change = sum_over(sum.terms, additions_, [&](const Element& term) {
      return call("-", {fresh(term.place), quote(term.instance.relation().target, term.instance)});
    });
    add(datum, call("+", {number(graph_.datum(datum)), change}));
  }

  const graph::Graph& graph_;
  Additions& additions_;
  Obstacles obstacles_;
  std::vector<Replicate> replicates_;
};

/// Fills in the points, and returns where each one's likelihood is kept, from 1, or 0.
std::vector<int> add_likelihoods(const graph::Graph& graph, const std::vector<Observation>& observations,
                                 Additions& additions, Extras& extras) {
  Likelihoods likelihoods(graph, additions);
  Obstacles obstacles(graph);
  std::vector<int> positions;
  for (const Observation& observation : observations) {
    additions.attribute_to(observation.first.instance.relation());
    Likelihoods::Result result = likelihoods.of(observation);
    Formula* formula = std::get_if<Formula>(&result);
    positions.push_back(formula != nullptr ? additions.keep(std::move(*formula)).first : 0);
    extras.points.push_back({graph.name(observation.first.place), data_of(graph, observation), formula != nullptr,
                             observation.no_leaving_out.empty()});
    if (formula == nullptr) {
      obstacles.add(observation.first, "The criteria are withheld. There is no likelihood for",
                    std::get<std::string_view>(result));
    } else if (!observation.no_leaving_out.empty()) {
      obstacles.add(observation.first, "elpd_loo is withheld. Only a new fit can leave out",
                    observation.no_leaving_out);
    }
  }
  extras.criteria_warnings = obstacles.sentences();
  return positions;
}

/// The observations keep their sizes, which loops may ask for.
std::unique_ptr<graph::Builder> without_observations(const graph::Graph& graph) {
  data::Arrays data = *graph.data;
  for (const graph::Variable& variable : graph.variables) {
    if (variable.data == nullptr || (variable.relation != nullptr && variable.relation->is_constraint)) continue;
    std::vector<double>& values = data.find(variable.name)->second.values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (variable.is_modelled(i)) values[i] = data::kMissing;
    }
  }
  return std::make_unique<graph::Builder>(graph, std::move(data));
}

/// A flat prior has no variates, and a datum that has one no probability.
void refuse_flat_priors(const graph::Graph& graph, Predict predict) {
  for (const graph::Form& form : graph.forms) {
    if (form.distribution == nullptr || !form.distribution->is_flat()) continue;
    const bool is_datum = form.observed != graph::kNone;
    if (!is_datum && predict != Predict::kPrior) continue;
    text::fail(form.relation(0).span,
               fmt::format("{}, and `{}` has a flat prior",
                           is_datum ? "predictions and criteria need a proper distribution for each datum"
                                    : "--predict prior draws from the priors",
                           graph.name(form.vertices[0])),
               {.help = is_datum ? "remove the relation, which says nothing of the datum" : "give it a proper prior"});
  }
}

}  // namespace

void require_compatible(Predict predict, bool criteria) {
  if (predict == Predict::kPrior && criteria)
    text::fail("--criteria need the posterior, but --predict prior leaves out the data");
}

Extras add_checks(std::unique_ptr<graph::Builder>& builder, Predict predict, bool criteria) {
  if (predict == Predict::kNone && !criteria) return {};
  require_compatible(predict, criteria);
  const graph::Graph& graph = builder->graph();
  refuse_flat_priors(graph, predict);
  const std::vector<Observation> observations = find_observations(*builder);
  if (observations.empty()) text::fail(fmt::format("{} has no observed node to check", graph.program->source->name));

  Extras extras;
  Additions additions;
  Predictor predictor(graph, additions);
  for (const Observation& observation : observations) {
    additions.attribute_to(observation.first.instance.relation());
    if (predict == Predict::kPrior) predictor.add_prior(observation);
    if (predict == Predict::kPosterior) predictor.add_posterior(observation);
  }
  extras.prediction_warnings = predictor.obstacles().sentences();
  const std::vector<int> positions =
      criteria ? add_likelihoods(graph, observations, additions, extras) : std::vector<int>{};

  std::unique_ptr<graph::Builder> prior;
  if (predict == Predict::kPrior) {
    prior = without_observations(graph);
  } else {
    data::Arrays tables;
    std::shared_ptr<const bugs::Program> program = additions.finish(*graph.program, tables);
    builder->extend(std::move(program), std::move(tables));
  }

  const graph::Graph& checked = prior ? prior->graph() : graph;
  const auto watch = [&](std::string_view variable, int offset, std::string name) {
    graph::Monitor monitor = graph::monitor_of(checked, {checked.find_variable(variable), offset}).value();
    monitor.name = std::move(name);
    return monitor;
  };
  std::vector<Replicate>& replicates = predictor.replicates();
  std::ranges::sort(replicates,
                    [&](const Replicate& a, const Replicate& b) { return precedes(graph, a.datum, b.datum); });
  for (const auto& [datum, variable, offset] : replicates) {
    extras.predictions.push_back(watch(variable, offset, graph.name(datum)));
    extras.observed.push_back(graph.datum(datum));
  }
  for (std::size_t i = 0; i < positions.size(); ++i) {
    // The name says what a checkpoint's moments are of, and a marginal density is not that of the whole node.
    const std::vector<Place>& elements = observations[i].elements;
    const bool is_whole = std::ranges::all_of(elements, [&](Place place) { return graph.is_given(place); });
    const std::string name = extras.points[i].name + (is_whole ? "" : " (marginal)");
    extras.likelihoods.push_back(positions[i] > 0 ? watch(Additions::kKept, positions[i] - 1, name)
                                                  : graph::Monitor{name, graph::Monitor::Kind::kConstant});
  }
  if (prior) builder = std::move(prior);
  return extras;
}

}  // namespace manychain::checks
