#include "host/compiler/graph/defined_law.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/compiler/catalog/library.hpp"

namespace manychain::graph {
namespace {

using kernels::kInfinity;

constexpr auto kPrefixes =
    std::to_array<std::string_view>({"d", "logdensity.", "p", "q", "(log below)", "(log above)"});

Scalar apply_once(Evaluator& evaluator, const Expression& call, const bugs::Definition& distribution,
                  std::string_view prefix, Arguments arguments) {
  Shaped x = std::move(arguments[0]);
  arguments.erase(arguments.begin());
  DefinedLaw law(evaluator, distribution, call.span, std::move(arguments));
  const auto exp = [&](Scalar logarithm) {
    return Arithmetic(evaluator.workspace().forms, evaluator.origin()).call("exp", {logarithm});
  };
  if (prefix == "d") return exp(law.log_density(std::move(x)));
  if (prefix == "logdensity.") return law.log_density(std::move(x));
  if (prefix == "q") return law.quantile(x.elements[0]);
  const Scalar tail = law.log_tail(x.elements[0], prefix == "(log above)");
  return prefix == "p" ? exp(tail) : tail;
}

/// Element by element over the arguments that should be scalars.
Shaped apply(Evaluator& evaluator, const Expression& call, const bugs::Definition& distribution,
             std::string_view prefix) {
  evaluator.expect_arguments(call, distribution.parameters.size());
  const Arguments arguments = evaluate_arguments(evaluator, call.arguments);
  if (arguments[0].elements.empty()) evaluator.fail(call, fmt::format("`{}` is given no value", call.name));
  std::vector<std::size_t> varying;
  Shaped result;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (distribution.parameters[i].rank > 0 || arguments[i].elements.size() <= 1) continue;
    if (!varying.empty() && dropped(result.extents) != dropped(arguments[i].extents))
      evaluator.fail(call, fmt::format("the arguments of `{}` have different shapes", call.name));
    varying.push_back(i);
    result.extents = arguments[i].extents;
  }
  Arguments own = arguments;
  for (std::size_t element = 0; element < data::element_count(result.extents); ++element) {
    for (const std::size_t i : varying) own[i] = as_array(arguments[i].elements[element]);
    result.elements.push_back(apply_once(evaluator, call, distribution, prefix, own));
  }
  return result;
}

}  // namespace

DefinedLaw::DefinedLaw(Evaluator& caller, const bugs::Definition& definition, const text::Span& call,
                       Arguments arguments)
    : caller_(caller), definition_(definition), call_(call), math_(caller.workspace().forms, caller.origin()) {
  const bugs::Definition::Support& support = definition.support.value();  // NOLINT(bugprone-unchecked-optional-access)
  in_frame(caller, definition, call, [&](Frame& frame) {
    frame.pass(definition, std::move(arguments), call);
    for (const bugs::Definition::Parameter& parameter : std::span(definition.parameters).subspan(1))
      parameters_.push_back(frame.get(parameter.name));
    const auto end = [&](const Expression& written, double open) -> std::optional<Scalar> {
      if (written.is_empty()) return std::nullopt;
      const Scalar value = frame.evaluator().scalar(written, "an end of the support");
      if (value.is(open)) return std::nullopt;
      return support.is_discrete ? without_round_off(value) : value;
    };
    lower_ = end(support.lower, -kInfinity);
    upper_ = end(support.upper, kInfinity);
    if (!support.condition.is_empty()) condition_ = frame.evaluator().scalar(support.condition, "the condition");
  });
}

Scalar DefinedLaw::if_valid(Scalar value) {
  if (condition_.is_known()) return is_known_to_be_invalid() ? Scalar::constant(kernels::kNaN) : value;
  // As a term, it leaves the others to be dropped or summed.
  return math_.call("+", {value, math_.call(catalog::kNanUnless, {condition_})});
}

Scalar DefinedLaw::contains(const Shaped& x) {
  Scalars misses;
  for (const Scalar& element : x.elements) {
    if (element.is_nan()) continue;
    if (lower_) misses.push_back(math_.call("<", {element, *lower_}));
    if (upper_) misses.push_back(math_.call(">", {element, *upper_}));
    if (definition_.support && definition_.support->is_discrete)
      misses.push_back(math_.call("!=", {element, math_.call("floor", {element})}));
  }
  return math_.call("!", {math_.sum(misses)});
}

Shaped DefinedLaw::run(const bugs::Definition* function, char letter, Shaped first) {
  if (function == nullptr) {
    const std::string name = letter + std::string(definition_.name.substr(1));
    text::fail(call_, fmt::format("this needs the function `{}`, which `{}` does not have", name, definition_.name),
               {.help = definition_.is_built_in ? "" : "define it, with as many parameters"});
  }
  Arguments arguments = parameters_;
  arguments.insert(arguments.begin(), std::move(first));
  return run_definition(caller_, *function, call_, std::move(arguments), letter == 'r');
}

Scalar DefinedLaw::run_on_scalar(const bugs::Definition* function, char letter, Scalar first) {
  const Shaped result = run(function, letter, as_array(first));
  if (result.elements.size() != 1)
    text::fail(function->span,
               fmt::format("`{}` must give a scalar, but gives {}", function->name, data::describe(result.extents)));
  return result.elements[0];
}

Scalar DefinedLaw::log_density_within(Shaped x) {
  if (is_known_to_be_invalid()) return Scalar::constant(kernels::kNaN);
  const Scalar result = run(&definition_, 'd', std::move(x)).elements[0];
  return result.is(-kInfinity) ? result : if_valid(result);
}

Scalar DefinedLaw::log_density(Shaped x) {
  const Scalar inside = contains(x);
  if (inside.is(0)) return if_valid(Scalar::literal(-kInfinity));
  return math_.call("ifelse", {inside, log_density_within(std::move(x)), if_valid(Scalar::literal(-kInfinity))});
}

Scalar DefinedLaw::log_tail(Scalar x, bool is_upper) {
  const bool is_discrete = definition_.support && definition_.support->is_discrete;
  if (is_discrete) x = math_.call("floor", {x});
  const Scalar p = run_on_scalar(definition_.cdf, 'p', x);
  Scalar result = math_.call("log", {is_upper ? math_.call("-", {Scalar::literal(1), p}) : p});
  const Scalar none = Scalar::literal(-kInfinity);
  const Scalar all = Scalar::literal(0);
  if (lower_)
    result = math_.call("ifelse", {math_.call(is_discrete ? "<" : "<=", {x, *lower_}), is_upper ? all : none, result});
  if (upper_) result = math_.call("ifelse", {math_.call(">=", {x, *upper_}), is_upper ? none : all, result});
  if (x.is_known() && std::isinf(x.number)) result = (x.number > 0) == is_upper ? none : all;
  return if_valid(result);
}

Scalar DefinedLaw::quantile(Scalar p) {
  const Scalar is_probability =
      math_.call("&&", {math_.call(">=", {p, Scalar::literal(0)}), math_.call("<=", {p, Scalar::literal(1)})});
  return if_valid(
      math_.add(math_.call(catalog::kNanUnless, {is_probability}), run_on_scalar(definition_.quantile, 'q', p)));
}

Shaped DefinedLaw::draw(const data::Extents& extents) {
  Shaped size{{std::max(definition_.parameters[0].rank, 1)}, {}};
  for (int d = 0; d < size.extents[0]; ++d)
    size.elements.push_back(Scalar::constant(d < std::ssize(extents) ? extents[d] : 1));
  Shaped result = run(definition_.draw, 'r', std::move(size));
  if (dropped(result.extents) != dropped(extents)) {
    text::fail(call_, fmt::format("`{}` gives {}, but the node is {}", definition_.draw->name,
                                  data::describe(result.extents), data::describe(extents)));
  }
  if (result.elements.size() > 1) condition_ = math_.keep(condition_);
  for (Scalar& element : result.elements) element = if_valid(element);
  return result;
}

std::optional<Shaped> call_defined(Evaluator& evaluator, const Expression& call) {
  const bugs::Definitions* own = evaluator.scope().definitions();
  const bugs::Definition* function = catalog::find_definition(own, call.name);
  for (const std::string_view prefix : kPrefixes) {
    if (!call.name.starts_with(prefix)) continue;
    const bugs::Definition* distribution =
        catalog::find_definition(own, fmt::format("d{}", call.name.substr(prefix.size())));
    if (distribution == nullptr || !distribution->support) continue;
    const bool is_its_own =
        function == distribution || function == distribution->cdf || function == distribution->quantile;
    if (function == nullptr || is_its_own) return apply(evaluator, call, *distribution, prefix);
  }
  if (function == nullptr) return std::nullopt;
  evaluator.expect_arguments(call, function->parameters.size());
  // Only a function that draws can call another that does.
  const bool may_draw = evaluator.scope().may_draw();
  return run_definition(evaluator, *function, call.span, evaluate_arguments(evaluator, call.arguments), may_draw);
}

const bugs::Definition* defined_distribution(const bugs::Definitions* own, const bugs::Relation& relation) {
  if (!relation.stochastic || catalog::find_distribution(relation.value.name) != nullptr) return nullptr;
  const bugs::Definition* found = catalog::find_definition(own, relation.value.name);
  return found != nullptr && found->support ? found : nullptr;
}

}  // namespace manychain::graph
