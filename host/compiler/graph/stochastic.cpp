#include "host/compiler/graph/stochastic.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/catalog/library.hpp"
#include "host/compiler/graph/arithmetic.hpp"
#include "host/compiler/graph/categorical.hpp"
#include "host/compiler/graph/composer.hpp"

namespace manychain::graph {
namespace {

void check_arguments(const Expression& call, const std::vector<std::string_view>& names, std::size_t optional = 0) {
  if (call.arguments.size() <= names.size() && call.arguments.size() + optional >= names.size()) return;
  text::fail(
      call.span,
      fmt::format("`{}` takes {}, not {}", call.name, text::counted(names.size(), "argument"), call.arguments.size()),
      {.help = fmt::format("write {}({})", call.name, fmt::join(names, ", "))});
}

void check_call(const bugs::Relation& relation, const Multivariate& distribution) {
  check_arguments(relation.value, distribution.parameter_names, distribution.optional_arguments);
  if (!relation.has_bounds()) return;
  text::fail(relation.span, fmt::format("`{}` cannot be truncated", relation.value.name),
             {.help = relation.bounds == bugs::Relation::Bounds::kInterval ? "with --dialect winbugs, `I(,)` censors it"
                                                                           : ""});
}

const catalog::Distribution& distribution_of(const bugs::Relation& relation, const bugs::Definitions* definitions) {
  const Expression& call = relation.value;
  const catalog::Distribution* distribution = catalog::find_distribution(call.name);
  if (distribution == nullptr) {
    std::vector<std::string_view> known;
    for (const catalog::Distribution& row : catalog::distributions()) known.push_back(row.name);
    for (const catalog::Distribution& row : catalog::flat_priors()) known.push_back(row.name);
    for (const Multivariate& row : catalog::multivariates()) known.push_back(row.name);
    std::ranges::copy(catalog::defined_names(definitions, true), std::back_inserter(known));
    refuse_call(call, fmt::format("there is no distribution `{}` for `{}`", call.name, relation.target.name), known);
  }
  check_arguments(call, distribution->parameter_names);
  return *distribution;
}

/// The sizes among a distribution's parameters, and the bounds of a discrete one.
void round_counts(StochasticParts& parts) {
  const std::string_view name = parts.distribution->name;
  if (name == "dbetabin") parts.arguments[2] = without_round_off(parts.arguments[2]);
  if (name == "dbin") parts.arguments[1] = without_round_off(parts.arguments[1]);
  for (int i = 0; i < 3 && name == "dhyper"; ++i) parts.arguments[i] = without_round_off(parts.arguments[i]);
  if (!parts.distribution->is_discrete()) return;
  if (parts.from) parts.from = without_round_off(*parts.from);
  if (parts.to) parts.to = without_round_off(*parts.to);
}

/// A fixed probability that has rounded towards 1 is replaced, with the size, by a pair that gives the same counts.
void hold_poisson_limit(Scalar& probability, Scalar& size) {
  constexpr double kLeastFailure = 0x1p-30;
  constexpr double kLargeSize = 1e7;
  if (!probability.is_known() || !size.is_known() || probability.residual == 0) return;
  const double failure = (1 - probability.number) - probability.residual;
  if (!(failure > 0 && failure < kLeastFailure && size.number > kLargeSize)) return;
  size = Scalar::constant(size.number * failure * (1 / kLeastFailure - 1));
  probability = Scalar::constant(1 - kLeastFailure);
}

/// A flat prior that is truncated at both ends is a uniform. Unknown bounds of `I(,)` only confine it, with no divisor.
void close_flat_prior(StochasticParts& parts, Evaluator& evaluator, const bugs::Relation& relation) {
  if (!parts.distribution->is_flat() || !parts.to) return;
  std::optional<Scalar> from = parts.from;
  if (parts.distribution->support == catalog::Support::kPositive) {
    const Scalar zero = Scalar::literal(0);
    from = from ? Arithmetic(evaluator.workspace().forms, evaluator.origin()).call("(max)", {zero, *from}) : zero;
  }
  if (!from || (relation.bounds == bugs::Relation::Bounds::kInterval && !(from->is_known() && parts.to->is_known())))
    return;
  parts = {.distribution = catalog::find_distribution("dunif"), .arguments = {*from, *parts.to}};
}

void check_truncation(const StochasticParts& parts, const Graph& graph, const bugs::Relation& relation) {
  const auto is_fixed = [&](const Scalar& x) {
    if (x.kind != Term::Kind::kList) return x.is_known();
    return graph.has_constant_parents(x.id);
  };
  const bool fixed_parameters = std::ranges::all_of(parts.arguments, is_fixed);
  if (relation.bounds == bugs::Relation::Bounds::kInterval && !fixed_parameters) refuse_interval(relation);
  const bool fixed_mass =
      fixed_parameters && is_fixed(parts.from.value_or(Scalar{})) && is_fixed(parts.to.value_or(Scalar{}));
  if (!fixed_mass && parts.distribution->observable) {
    text::fail(
        relation.span,
        fmt::format("truncating `{}` is supported only with fixed parameters and bounds, and those of `{}` are unknown",
                    relation.value.name, relation.target.name));
  }
}

/// Those of a node that is given to a bare name.
data::Extents implied_extents(Evaluator& evaluator, const Expression& call, const Multivariate& distribution) {
  if (distribution.shape_argument == catalog::Call::kWhole) return {1};
  const Expression& written = call.arguments[distribution.shape_argument];
  const Shaped argument = evaluator.array(written);
  const data::Extents extents =
      distribution.extents_from != nullptr ? distribution.extents_from(argument) : argument.extents;
  evaluator.check_size(written, static_cast<double>(data::element_count(extents)));
  return dropped(extents);
}

}  // namespace

std::vector<Scalar> compose(Evaluator& evaluator, Graph& graph, int id, const Multivariate& distribution,
                            const FromSums& from_sums) {
  const bugs::Relation& relation = *evaluator.origin().relation;
  const Expression& call = relation.value;
  check_call(relation, distribution);
  Variable& variable = graph.variables[id];
  if (variable.extents.empty()) {
    variable.extents = implied_extents(evaluator, call, distribution);
    variable.defined.assign(data::element_count(variable.extents), kUndefined);
  }
  const data::Extents extents = evaluator.subset_extents(relation.target, variable.extents);
  evaluator.check_shape(relation.target, extents, distribution);
  Given given;
  std::vector<Place> places;
  const std::vector<std::size_t> offsets = evaluator.offsets(relation.target, variable.extents);
  for (const std::size_t offset : offsets) {
    places.push_back({id, static_cast<int>(offset)});
    given.push_back(variable.is_given(offset) ? std::optional(Scalar::constant(variable.data->values[offset]))
                                              : from_sums(places.back()));
  }
  for (std::optional<Scalar>& x : given) {
    if (x && (call.name == "dmulti" || call.name == "dsample")) x = without_round_off(*x);
  }
  const bool eliminated = given[0] && !variable.is_given(places[0].offset);
  const auto missing = std::ranges::find_if(given, [](const std::optional<Scalar>& x) { return !x; });
  if (missing != given.end() && !distribution.may_be_partly_observed &&
      std::ranges::any_of(given, [](const std::optional<Scalar>& x) { return x.has_value(); })) {
    evaluator.fail(relation.target,
                   fmt::format("`{}` is missing, but a `{}` node must be wholly observed or wholly missing",
                               graph.name(places[missing - given.begin()]), call.name));
  }
  Composer composer(evaluator, call, call.arguments, std::move(given), places);
  composer.eliminated = eliminated;
  composer.extents = dropped(extents);
  if (distribution.is_matrix) composer.make_square();
  const Vertex first = graph.size();
  std::vector<Scalar> elements = distribution.compose(composer);
  if (std::ranges::any_of(places, [&](Place place) { return graph.is_given(place); }))
    graph.wholes.push_back({first, graph.size(), places.front(), places.back()});
  if (composer.to_unknowns)
    graph.composites.push_back({std::move(places), composer.unknowns, composer.to_unknowns, composer.is_simplex});
  std::ranges::move(composer.contrasts, std::back_inserter(graph.contrasts));
  if (composer.kriging) evaluator.workspace().krigings[{id, offsets}] = composer.kriging;
  if (const std::optional<Scalar>& total = composer.total) {
    const bool is_unknown = total->kind == Term::Kind::kOperand && graph.is_unknown(total->id);
    graph.balances.push_back({composer.unknowns, is_unknown ? total->id : kNone});
  }
  return elements;
}

Shaped compose_nameless(Evaluator& evaluator, const bugs::Relation& relation, const Multivariate& distribution,
                        data::Extents extents) {
  const Expression& call = relation.value;
  check_call(relation, distribution);
  if (relation.target.arguments.empty()) extents = implied_extents(evaluator, call, distribution);
  evaluator.check_shape(relation.target, extents, distribution);
  const std::size_t size = data::element_count(extents);
  Composer composer(evaluator, call, call.arguments, Given(size), std::vector<Place>(size));
  composer.extents = dropped(extents);
  if (distribution.is_matrix) composer.make_square();
  const Graph& graph = evaluator.workspace().forms.graph();
  const Vertex first = graph.size();
  const Scalars elements = distribution.compose(composer);
  for (Vertex part = first; part < graph.size(); ++part) {
    if (graph.is_observed(part) && &graph.relation(part) == evaluator.origin().relation)
      evaluator.fail(call, fmt::format("`{}` cannot be drawn forward", call.name));
  }
  return {dropped(extents), {elements.begin(), elements.end()}};
}

std::optional<Scalar> evaluate_bound(Evaluator& evaluator, const Expression& expression, double open_end) {
  if (expression.kind == Expression::Kind::kEmpty) return std::nullopt;
  const Scalar value = evaluator.scalar(expression, "a bound");
  if (value.is(open_end)) return std::nullopt;
  return value;
}

void refuse_interval(const bugs::Relation& relation) {
  text::fail(relation.span,
             fmt::format("`I(,)` on `{}` is ambiguous, because its parameters are unknown", relation.target.name),
             {.note = "it is censoring with --dialect winbugs, and truncation with --dialect nimble",
              .help = "give that flag, or write `C(,)` for censoring or `T(,)` for truncation"});
}

StochasticParts evaluate_law(Evaluator& evaluator, const Graph& graph, const bugs::Relation& relation,
                             bool is_observed) {
  StochasticParts parts;
  parts.distribution = &distribution_of(relation, evaluator.scope().definitions());
  if (parts.distribution->name == "dcat" && !relation.has_bounds())
    return categorical_law(evaluator, relation.value.arguments[0], is_observed);
  for (std::size_t i = 0; i < parts.distribution->parameters.size(); ++i) {
    const Expression& argument = relation.value.arguments[i];
    const bool is_list = parts.distribution->parameters[i] == catalog::Takes::kList;
    parts.arguments.push_back(is_list ? evaluator.list(argument) : evaluator.scalar(argument, "this parameter"));
  }
  parts.from = evaluate_bound(evaluator, relation.lower, -kernels::kInfinity);
  parts.to = evaluate_bound(evaluator, relation.upper, kernels::kInfinity);
  close_flat_prior(parts, evaluator, relation);
  round_counts(parts);
  // As the same beta, it is conjugate.
  const auto is = [&](int i, double x) {
    return parts.arguments[i].kind == Term::Kind::kLiteral && parts.arguments[i].number == x;
  };
  if (parts.distribution->name == "dunif" && is(0, 0) && is(1, 1)) {
    parts.distribution = catalog::find_distribution("dbeta");
    parts.arguments[0].number = 1;
  }
  if (parts.distribution->name == "dnegbin") hold_poisson_limit(parts.arguments[0], parts.arguments[1]);
  if (parts.from || parts.to) check_truncation(parts, graph, relation);
  return parts;
}

}  // namespace manychain::graph
