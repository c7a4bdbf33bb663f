#include "host/compiler/graph/named_law.hpp"

#include <fmt/format.h>

#include "host/compiler/graph/composer.hpp"
#include "host/compiler/graph/defined_law.hpp"
#include "host/compiler/graph/stochastic.hpp"

namespace manychain::graph {

NamedLaw::NamedLaw(Evaluator& evaluator, const bugs::Relation& relation)
    : evaluator_(evaluator),
      relation_(relation),
      math_(evaluator.workspace().forms, evaluator.origin()),
      arguments_(evaluate_arguments(evaluator, relation.value.arguments)),
      from_(evaluate_bound(evaluator, relation.lower, -kernels::kInfinity)),
      to_(evaluate_bound(evaluator, relation.upper, kernels::kInfinity)) {
  std::string_view name = relation.value.name;
  if (const bugs::Definition* defined = defined_distribution(evaluator.scope().definitions(), relation)) {
    is_discrete_ = defined->support && defined->support->is_discrete;
  } else if (const catalog::Distribution* scalar = catalog::find_distribution(name)) {
    name = scalar->name;
    is_discrete_ = scalar->is_discrete();
  } else if (const Multivariate* multivariate = find_multivariate(name)) {
    name = multivariate->name;
  }
  stem_ = catalog::stem_of(name);
  if (is_discrete_ && from_) from_ = without_round_off(*from_);
  if (is_discrete_ && to_) to_ = without_round_off(*to_);
}

Scalar NamedLaw::function(std::string_view prefix, Shaped x) {
  Arguments arguments = arguments_;
  arguments.insert(arguments.begin(), std::move(x));
  return call_with(evaluator_, fmt::format("{}{}", prefix, stem_), relation_.value.span, std::move(arguments))
      .elements[0];
}

std::optional<Scalar> NamedLaw::before() {
  if (!from_ || !is_discrete_) return from_;
  return math_.subtract(math_.call("ceiling", {*from_}), Scalar::literal(1));
}

Scalar NamedLaw::contains(Scalar x) {
  const Scalar is_above = from_ ? math_.call(">=", {x, *from_}) : Scalar::literal(1);
  return to_ ? math_.call("&&", {is_above, math_.call("<=", {x, *to_})}) : is_above;
}

Scalar NamedLaw::log_mass(const std::optional<Scalar>& above, const std::optional<Scalar>& to) {
  const auto log_below = [&](Scalar x) { return function("(log below)", as_array(x)); };
  const auto log_above = [&](Scalar x) { return function("(log above)", as_array(x)); };
  if (!above) return to ? log_below(*to) : Scalar::literal(0);
  if (!to) return log_above(*above);
  return math_.call("(log between)", {log_below(*above), log_above(*above), log_below(*to), log_above(*to),
                                      Scalar::literal(-kernels::kInfinity)});
}

Scalar NamedLaw::log_density(Shaped x) {
  if (!from_ && !to_) return function("logdensity.", std::move(x));
  const Scalar barrier = math_.call("log", {contains(x.elements[0])});
  const Scalar divisor = log_mass();
  return math_.add(barrier, math_.subtract(function("logdensity.", std::move(x)), divisor));
}

Scalar NamedLaw::log_tail(Scalar x, bool is_upper) {
  if (const std::optional<Scalar> least = before()) x = math_.call("(max)", {x, *least});
  if (to_) x = math_.call("(min)", {x, *to_});
  const Scalar divisor = log_mass();
  return math_.subtract(is_upper ? log_mass(x, to_) : log_mass(before(), x), divisor);
}

Scalar NamedLaw::quantile(Scalar p) {
  const std::optional<Scalar> least = before();
  const Scalar skipped = least ? function("p", as_array(*least)) : Scalar::literal(0);
  if (from_ || to_) p = math_.add(skipped, math_.multiply(p, math_.call("exp", {log_mass()})));
  const Scalar x = math_.keep(function("q", as_array(p)));
  // Far in the upper tail the probabilities have too few digits, and the draw fails.
  constexpr double kLeastLogMass = -25;
  if (!from_) return x;
  const Scalar is_resolved = math_.call(">", {log_mass(least, std::nullopt), Scalar::literal(kLeastLogMass)});
  return math_.add(math_.call(catalog::kNanUnless, {is_resolved}),
                   math_.call("(max)", {x, is_discrete_ ? math_.call("ceiling", {*from_}) : *from_}));
}

bool can_draw_anew(const bugs::Definition& distribution, const bugs::Relation& relation) {
  return relation.has_bounds() ? distribution.quantile != nullptr && distribution.cdf != nullptr
                               : distribution.can_be_drawn();
}

Shaped draw_anew(Evaluator& evaluator, const bugs::Relation& relation, const data::Extents& extents) {
  FormBuilder& forms = evaluator.workspace().forms;
  const Origin origin{evaluator.origin().relation, evaluator.origin().loops};
  const Expression& call = relation.value;
  if (const Multivariate* multivariate = find_multivariate(call.name))
    return compose_nameless(evaluator, relation, *multivariate, extents);
  const bugs::Definition* defined = defined_distribution(evaluator.scope().definitions(), relation);
  if ((defined == nullptr || defined->is_scalar()) && data::element_count(extents) != 1)
    evaluator.fail(relation.target,
                   fmt::format("`{}` gives one element, and not {}", call.name, data::describe(extents)));
  if (defined == nullptr) {
    const StochasticParts parts = evaluate_law(evaluator, forms.graph(), relation, false);
    if (parts.distribution->is_level || parts.distribution->observable)
      evaluator.fail(call, fmt::format("nothing can be drawn from `{}`", call.name));
    return as_array(Scalar::vertex(forms.add_stochastic(parts, origin, {})));
  }
  if (defined->draw != nullptr && !relation.has_bounds())
    return DefinedLaw(evaluator, *defined, call.span, evaluate_arguments(evaluator, call.arguments)).draw(extents);
  NamedLaw law(evaluator, relation);
  const StochasticParts uniform{catalog::find_distribution("dunif"), {Scalar::literal(0), Scalar::literal(1)}};
  return as_array(law.quantile(Scalar::vertex(forms.add_stochastic(uniform, origin, {}))));
}

}  // namespace manychain::graph
