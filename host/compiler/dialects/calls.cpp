#include "host/compiler/dialects/calls.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/catalog/array_functions.hpp"
#include "host/compiler/catalog/library.hpp"
#include "host/compiler/catalog/multivariates.hpp"
#include "host/compiler/dialects/names.hpp"

namespace manychain::dialects {
namespace {

using bugs::Expression;
using bugs::make_call;
using Parameters = std::span<const bugs::Definition::Parameter>;

bool has_labels(const Expression& call) {
  return std::ranges::any_of(call.arguments, [](const Expression& argument) { return !argument.label.empty(); });
}

/// Whether the catalog can read it as it stands.
bool is_in_catalog(const Expression& call, Role role) {
  const auto takes = [&](std::size_t count) { return count == call.arguments.size() && !has_labels(call); };
  if (role == Role::kDistribution) {
    if (const auto* scalar = catalog::find_distribution(call.name)) return takes(scalar->parameters.size());
    const auto* multivariate = catalog::find_multivariate(call.name);
    return multivariate != nullptr && takes(multivariate->parameter_names.size());
  }
  if (const auto* function = catalog::find_function(call.name))
    return takes(function->usage == catalog::Usage::kPerPosition ? 1 : function->parameters.size());
  const auto* function = catalog::find_array_function(call.name);
  return function != nullptr &&
         takes(function->arguments == catalog::ArrayFunction::kAny ? call.arguments.size() : function->arguments);
}

/// As R matches them: by name, by the only name that starts so, and then in order. An empty one takes its default.
std::optional<std::vector<Expression>> in_positions(const std::vector<Expression>& arguments, Parameters parameters) {
  std::vector<const Expression*> matched(parameters.size());
  for (const Expression& argument : arguments) {
    if (argument.label.empty()) continue;
    const auto starts_so = [&](const auto& parameter) { return parameter.name.starts_with(argument.label); };
    auto found = std::ranges::find(parameters, argument.label, &bugs::Definition::Parameter::name);
    if (found == parameters.end() && std::ranges::count_if(parameters, starts_so) == 1)
      found = std::ranges::find_if(parameters, starts_so);
    if (found == parameters.end() || std::exchange(matched[found - parameters.begin()], &argument) != nullptr)
      return std::nullopt;
  }
  for (const Expression& argument : arguments) {
    if (!argument.label.empty()) continue;
    const auto free = std::ranges::find(matched, nullptr);
    if (free == matched.end()) return std::nullopt;
    *free = &argument;
  }
  std::vector<Expression> result;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (matched[i] == nullptr && parameters[i].otherwise.is_empty()) return std::nullopt;
    result.push_back(matched[i] != nullptr ? *matched[i] : Expression{});
    result.back().label = {};
  }
  return result;
}

/// The name under which rules know a distribution that has two.
std::string_view canonical(std::string_view name) {
  if (const auto* scalar = catalog::find_distribution(name)) return scalar->name;
  const auto* multivariate = catalog::find_multivariate(name);
  return multivariate != nullptr ? multivariate->name : name;
}

std::span<const Rule> rules_of(const Expression& call, Role role) {
  return rules_for(role == Role::kDistribution ? canonical(call.name) : call.name, role);
}

[[noreturn]] void refuse_arguments(const Expression& call, const std::vector<std::string>& forms) {
  text::fail(call.span, fmt::format("the arguments of `{}` do not match its parameters", call.name),
             {.help = forms.empty() ? "give them in order, without names"
                                    : fmt::format("write {}", fmt::join(forms, " or "))});
}

bool is_known(const Expression& call) {
  return catalog::find_distribution(call.name) != nullptr || catalog::find_multivariate(call.name) != nullptr ||
         catalog::find_function(call.name) != nullptr || catalog::find_array_function(call.name) != nullptr;
}

}  // namespace

void CallTranslator::translate(Expression& expression) {
  for (Expression& argument : expression.arguments) translate(argument);
  if (expression.kind != Expression::Kind::kCall) return;
  const std::string_view label = expression.label;
  translate_call(expression, Role::kFunction);
  expression.label = label;
}

void CallTranslator::translate_law(Expression& call) {
  for (Expression& argument : call.arguments) translate(argument);
  translate_call(call, Role::kDistribution);
}

void CallTranslator::translate_call(Expression& call, Role role) {
  if (const auto own = program_.definitions->find(call.name); own != program_.definitions->end())
    return translate_defined(call, own->second, role);
  if (constexpr std::string_view kPrefix = "logdensity."; call.name.starts_with(kPrefix)) {
    const std::string name = fmt::format("d{}", call.name.substr(kPrefix.size()));
    if (const bugs::Definition* defined = catalog::find_definition(program_.definitions.get(), name))
      return translate_defined(call, *defined, role);
  }
  if (const std::optional<Alias> alias = find_alias(call.name)) {
    call.name = alias->name;
    program_.evidence.add_sign(call.span, alias->dialects);
  }
  if (has_labels(call)) program_.evidence.add_sign(call.span, bugs::kNimble);
  if (apply_rules(call, role) || (role == Role::kFunction && translate_property(call))) return;
  const bool is_in_core = is_known(call);
  if (!is_in_core) {
    if (const bugs::Definition* built_in = catalog::find_definition(nullptr, call.name))
      return translate_defined(call, *built_in, role);
    check_is_supported(call);
  }
  std::vector<std::string> forms;
  for (const Rule& rule : rules_of(call, role)) forms.emplace_back(rule.pattern.span.text());
  if (is_in_core ? has_labels(call) : !forms.empty()) refuse_arguments(call, forms);
}

bool CallTranslator::apply_rules(Expression& call, Role role) {
  const std::span<const Rule> rules = rules_of(call, role);
  const bugs::Dialects stated = program_.dialect == Dialect::kWinbugs  ? bugs::kWinbugs
                                : program_.dialect == Dialect::kNimble ? bugs::kNimble
                                                                       : 0;
  const bool is_plain = !rules.empty() && is_in_catalog(call, role);
  for (const Rule& rule : rules) {
    if (is_plain && !rule.readings) continue;
    const std::optional<std::vector<Expression>> arguments = in_positions(call.arguments, rule.parameters);
    if (!arguments) continue;
    if (is_plain && (rule.dialects & stated) == 0) {
      if (!rule.readings.value_or("").empty())
        program_.evidence.differences.push_back({call.span, rule.dialects, rule.weight, rule.readings.value_or("")});
      return false;
    }
    if (rule.dialects != 0) program_.evidence.add_sign(call.span, rule.dialects);
    call = substitute(rule.meaning, rule, *arguments, call.span);
    return true;
  }
  return false;
}

/// The functions cdf.foo, pdf.foo, dev.foo, rel.foo and haz.foo that MultiBUGS has for each distribution dfoo.
bool CallTranslator::translate_property(Expression& call) {
  const std::string_view kind = call.name.substr(0, 4);
  if (call.arguments.empty() ||
      (kind != "cdf." && kind != "pdf." && kind != "dev." && kind != "rel." && kind != "haz."))
    return false;
  const text::Span span = call.span;
  program_.evidence.add_sign(span, bugs::kWinbugs);
  Expression law =
      bugs::make_node(Expression::Kind::kCall, span, program_.keep(fmt::format("d{}", call.name.substr(4))),
                      {call.arguments.begin() + 1, call.arguments.end()});
  translate_call(law, Role::kDistribution);
  law.arguments.insert(law.arguments.begin(), call.arguments[0]);
  const auto function = [&](std::string_view prefix) {
    Expression result = copy(law);
    result.name = program_.keep(fmt::format("{}{}", prefix, canonical(law.name).substr(1)));
    return result;
  };
  if (kind == "dev.") {
    call = make_call(span, "*", bugs::make_number(span, -2), function("logdensity."));
  } else if (kind == "haz.") {
    call = make_call(span, "exp", make_call(span, "-", function("logdensity."), function("(log above)")));
  } else {
    call = make_call(span, "exp",
                     function(kind == "pdf."   ? "logdensity."
                              : kind == "cdf." ? "(log below)"
                                               : "(log above)"));
  }
  return true;
}

void CallTranslator::translate_defined(Expression& call, const bugs::Definition& definition, Role role) {
  if (role == Role::kDistribution && !definition.support)
    text::fail(call.span, fmt::format("`{}` is a function, and not a distribution", call.name));
  // As in R, a density can be asked for its logarithm.
  std::optional<Expression> wants_log;
  const auto flag = std::ranges::find(call.arguments, "log", &Expression::label);
  if (role == Role::kFunction && definition.support && call.name == definition.name && flag != call.arguments.end()) {
    wants_log = std::move(*flag);
    wants_log->label = {};
    call.arguments.erase(flag);
  }
  const bool is_law = role == Role::kDistribution;
  std::optional<std::vector<Expression>> arguments =
      in_positions(call.arguments, Parameters(definition.parameters).subspan(is_law ? 1 : 0));
  if (!arguments) refuse_arguments(call, {definition.signature(is_law)});
  call.arguments = std::move(*arguments);
  if (!wants_log) return;
  call.name = program_.keep(fmt::format("logdensity.{}", call.name.substr(1)));
  call = make_call(call.span, "(density)", call, std::move(*wants_log));
}

Expression CallTranslator::substitute(const Expression& meaning, const Rule& rule,
                                      const std::vector<Expression>& arguments, const text::Span& span) {
  if (meaning.kind == Expression::Kind::kNumber) return bugs::make_number(span, meaning.number);
  if (meaning.kind == Expression::Kind::kVariable) {
    const auto parameter = std::ranges::find(rule.parameters, meaning.name, &bugs::Definition::Parameter::name);
    if (parameter == rule.parameters.end()) return bugs::make_node(Expression::Kind::kEmpty, span, "");
    const Expression& given = arguments[parameter - rule.parameters.begin()];
    return given.is_empty() ? substitute(parameter->otherwise, rule, arguments, span) : copy(given);
  }
  std::vector<Expression> parts;
  parts.reserve(meaning.arguments.size());
  for (const Expression& part : meaning.arguments) parts.push_back(substitute(part, rule, arguments, span));
  return bugs::make_node(meaning.kind, span, meaning.name, std::move(parts));
}

/// A rule that repeats an argument doubles the size with each level of nesting.
Expression CallTranslator::copy(const Expression& expression) {
  constexpr std::size_t kMostCopiesPerByte = 100;
  const auto count = [&](const auto& self, const Expression& part) -> void {
    ++copied_;
    for (const Expression& argument : part.arguments) self(self, argument);
  };
  count(count, expression);
  if (copied_ > kMostCopiesPerByte * program_.source->text.size())
    text::fail(expression.span, "these calls nest too deeply", {.help = "split them over several relations"});
  return expression;
}

void check_is_new(const bugs::Definition& definition) {
  if (!is_known(make_call(definition.span, definition.name))) return;
  text::fail(definition.span, fmt::format("`{}` is built in", definition.name), {.help = "choose another name"});
}

}  // namespace manychain::dialects
