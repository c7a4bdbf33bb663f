#include "host/compiler/graph/defined_nodes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/compiler/graph/defined_law.hpp"
#include "host/compiler/graph/named_law.hpp"
#include "host/compiler/graph/stochastic.hpp"

namespace manychain::graph {
namespace {

template <class Test>
bool has_expression(const std::vector<bugs::Statement>& block, const Test& test) {
  return std::ranges::any_of(block, [&](const bugs::Statement& statement) {
    const auto& [relation, loop] = statement;
    return (relation && test(relation->value)) || (loop && (test(loop->range) || has_expression(loop->body, test)));
  });
}

bool reads_its_value(const bugs::Definition& distribution) {
  return has_expression(distribution.body, [&](const Expression& expression) {
    bool is_read = false;
    bugs::for_each_name(expression,
                        [&](std::string_view name) { is_read = is_read || name == distribution.parameters[0].name; });
    return is_read;
  });
}

class NodeComposer {
 public:
  NodeComposer(Evaluator& evaluator, Graph& graph, const bugs::Definition& distribution)
      : evaluator_(evaluator),
        graph_(graph),
        distribution_(distribution),
        is_discrete_(distribution.support && distribution.support->is_discrete),
        relation_(*evaluator.origin().relation),
        origin_{&relation_, evaluator.origin().loops},
        math_(evaluator.workspace().forms, origin_),
        named_(evaluator, relation_),
        law_(evaluator, distribution, relation_.value.span, named_.arguments()) {
    if (law_.is_known_to_be_invalid()) refuse_parameters();
  }

  Scalars compose(const std::vector<Place>& places, const data::Extents& extents, const FromSums& from_sums) {
    const auto is_given = [&](Place place) { return graph_.is_given(place); };
    const bool is_observed = std::ranges::any_of(places, is_given);
    const bool skips = is_observed && skips_missing_elements(distribution_);
    Shaped data{extents, {}};
    for (const Place place : places) {
      const double datum = is_given(place) ? graph_.datum(place) : kernels::kNaN;
      data.elements.push_back(
          from_sums(place).value_or(Scalar::constant(is_discrete_ ? without_round_off(datum) : datum)));
    }
    Scalar inside = law_.contains(data);
    if (!data.elements[0].is_nan() && relation_.has_bounds())
      inside = math_.call("&&", {inside, named_.contains(data.elements[0])});
    if (inside.is_known() && inside.number != 1) refuse_data(data);
    Shaped x = data;
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (data.elements[i].is_nan() && !skips) x.elements[i] = add_unknown(places[i]);
    }
    Scalar log_density = math_.add(math_.call("log", {inside}), law_.log_density_within(x));
    if (needs_divisor(is_observed)) log_density = math_.subtract(log_density, named_.log_mass());
    if (log_density.is_known() && !(log_density.number > -kernels::kInfinity)) {
      if (is_observed && !std::isnan(log_density.number)) refuse_data(data);
      refuse_parameters();
    }
    const Vertex factor =
        math_.forms().add_stochastic({.distribution = &catalog::potential(),
                                      .arguments = {log_density},
                                      .value = Scalar::constant(0),
                                      .part = true,
                                      .eliminated = !is_observed},
                                     origin_, is_observed ? *std::ranges::find_if(places, is_given) : places[0]);
    if (is_observed && places.size() > 1) graph_.wholes.push_back({factor, factor + 1, places.front(), places.back()});
    return {x.elements.begin(), x.elements.end()};
  }

 private:
  /// That of a fixed prior is a constant which nothing reports.
  bool needs_divisor(bool is_observed) {
    if (!named_.from() && !named_.to()) return false;
    const auto is_fixed = [](const Shaped& array) { return std::ranges::all_of(array.elements, &Scalar::is_known); };
    return is_observed || !std::ranges::all_of(named_.arguments(), is_fixed) ||
           !named_.from().value_or(Scalar{}).is_known() || !named_.to().value_or(Scalar{}).is_known();
  }

  Scalar add_unknown(Place place) {
    const auto tighter = [&](std::string_view function, const std::optional<Scalar>& a,
                             const std::optional<Scalar>& b) {
      return a && b ? std::optional(math_.call(function, {*a, *b})) : a ? a : b;
    };
    const StochasticParts parts{.distribution = is_discrete_ ? &catalog::level_counts() : &catalog::level_reals(),
                                .from = tighter("(max)", law_.lower(), named_.from()),
                                .to = tighter("(min)", law_.upper(), named_.to())};
    const auto refuse = [&](std::string_view cause, const std::string& help) {
      evaluator_.fail(relation_.target, fmt::format("`{}` has no data, but {}", graph_.name(place), cause), help);
    };
    if (is_discrete_ && (!parts.from || math_.forms().bounds(*parts.from).lower < 0))
      refuse("its whole numbers may be negative", "only counts from 0 up can be sampled, so shift the support");
    if (!(parts.from && parts.to) && !reads_its_value(distribution_))
      refuse(fmt::format("the density of `{}` does not depend on it", distribution_.name),
             "give it any value, such as 0");
    return Scalar::vertex(math_.forms().add_stochastic(parts, origin_, place));
  }

  [[noreturn]] void refuse_parameters() const {
    const std::string condition = distribution_.support && law_.is_known_to_be_invalid() && !distribution_.is_built_in
                                      ? fmt::format(", where {}", distribution_.support->condition.span.text())
                                      : "";
    evaluator_.fail(relation_.value,
                    fmt::format("`{}` has parameters that are not allowed", relation_.target.span.text()),
                    fmt::format("check their order and range; it is {}{}", distribution_.signature(true), condition));
  }

  [[noreturn]] void refuse_data(const Shaped& data) const {
    std::vector<std::string> elements;
    for (const Scalar& x : data.elements) elements.push_back(std::isnan(x.number) ? "NA" : fmt::format("{}", x.number));
    evaluator_.fail(relation_.target,
                    fmt::format("`{}` is {}, which `{}` cannot give", relation_.target.span.text(),
                                text::listed(elements), distribution_.name),
                    "correct the data, write NA for a missing value, or choose another distribution");
  }

  Evaluator& evaluator_;
  Graph& graph_;
  const bugs::Definition& distribution_;
  bool is_discrete_;
  const bugs::Relation& relation_;
  Origin origin_;
  Arithmetic math_;
  NamedLaw named_;
  DefinedLaw law_;
};

}  // namespace

bool skips_missing_elements(const bugs::Definition& distribution) {
  return distribution.is_built_in ||
         has_expression(distribution.body, [](const Expression& x) { return bugs::find_call(x, "is.na") != nullptr; });
}

Scalars compose_defined(Evaluator& evaluator, Graph& graph, int id, const bugs::Definition& distribution,
                        bool is_informed, const FromSums& from_sums) {
  const bugs::Relation& relation = *evaluator.origin().relation;
  const Expression& target = relation.target;
  Variable& variable = graph.variables[id];
  if (variable.extents.empty()) {
    if (!distribution.is_scalar())
      evaluator.fail(target, fmt::format("the size of `{}` is not known", target.name), "write the range, as in `1:K`");
    variable.extents = {1};
  }
  data::Extents extents = evaluator.subset_extents(target, variable.extents);
  const int rank = distribution.parameters[0].rank;
  if (std::ssize(extents) != rank) extents = dropped(extents);
  if (rank == 0 ? data::element_count(extents) != 1 : std::ssize(extents) > rank) {
    evaluator.fail(target, fmt::format("`{}` is {}, which `{}` does not give", target.span.text(),
                                       data::describe(extents), distribution.name));
  }
  if (relation.has_bounds() && rank > 0)
    text::fail(relation.span, fmt::format("`{}` cannot be truncated", distribution.name));
  if (relation.bounds == bugs::Relation::Bounds::kInterval) {
    const Arguments arguments = evaluate_arguments(evaluator, relation.value.arguments);
    if (!std::ranges::all_of(arguments,
                             [](const Shaped& x) { return std::ranges::all_of(x.elements, &Scalar::is_known); }))
      refuse_interval(relation);
  }
  std::vector<Place> places;
  for (const std::size_t offset : evaluator.offsets(target, variable.extents))
    places.push_back({id, static_cast<int>(offset)});

  const bool has_data = std::ranges::any_of(places, [&](Place place) { return graph.is_given(place); });
  if (has_data || is_informed || !can_draw_anew(distribution, relation))
    return NodeComposer(evaluator, graph, distribution).compose(places, extents, from_sums);
  Scalars elements;
  for (const Scalar& element : draw_anew(evaluator, relation, extents).elements) {
    if (element.is_nan())
      evaluator.fail(relation.value, fmt::format("`{}` has parameters that are not allowed", target.span.text()));
    elements.push_back(evaluator.workspace().forms.store(element, evaluator.origin()));
  }
  graph.composites.push_back({std::move(places)});  // so that it counts as drawn, and ignores initial values
  return elements;
}

}  // namespace manychain::graph
