#include "host/compiler/bugs/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "host/text/lexer.hpp"

namespace manychain::bugs {

Expression make_node(Expression::Kind kind, text::Span span, std::string_view name, std::vector<Expression> arguments) {
  int height = 0;
  for (const Expression& argument : arguments) height = std::max(height, argument.height);
  if (height >= text::kMaxNesting) {
    text::fail(span, fmt::format("this expression is more than {} operations deep", text::kMaxNesting),
               {.help = "use `sum` or `inprod`, or split it over several relations"});
  }
  return {kind, span, name, 0, std::move(arguments), height + 1};
}

void for_each_name(const Expression& expression, const std::function<void(std::string_view)>& visit) {
  if (expression.kind == Expression::Kind::kVariable) visit(expression.name);
  for (const Expression& argument : expression.arguments) for_each_name(argument, visit);
}

const Expression* find_call(const Expression& expression, std::string_view function) {
  if (expression.calls(function)) return &expression;
  for (const Expression& argument : expression.arguments) {
    if (const Expression* found = find_call(argument, function)) return found;
  }
  return nullptr;
}

void Relation::for_each_parent(const std::function<void(std::string_view)>& visit) const {
  for (const Expression* part : {&value, &lower, &upper}) for_each_name(*part, visit);
}

void add_choice(std::vector<Statement>& block, const Expression& condition, std::vector<Statement> yes,
                std::vector<Statement> no) {
  block.push_back({{}, Loop{"", condition, std::move(yes)}});
  if (!no.empty())
    block.push_back({{}, Loop{"", make_call(condition.span, Loop::kOtherwise, condition), std::move(no)}});
}

void for_each_relation(const std::vector<Statement>& block, const std::function<void(const Relation&)>& visit) {
  for (const auto& [relation, loop] : block) {
    if (relation) visit(*relation);
    if (loop) for_each_relation(loop->body, visit);
  }
}

std::string Definition::signature(bool as_law) const {
  std::vector<std::string_view> names;
  for (const Parameter& parameter : std::span(parameters).subspan(as_law ? 1 : 0)) names.push_back(parameter.name);
  return fmt::format("{}({})", name, fmt::join(names, ", "));
}

void Evidence::add_sign(const text::Span& span, Dialects dialects) {
  if (std::ranges::count(signs, dialects, &Sign::dialects) == 0) signs.push_back({span, dialects});
}

}  // namespace manychain::bugs
