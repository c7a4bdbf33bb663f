#include "host/compiler/dialects/functionals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/catalog/library.hpp"

namespace manychain::dialects {
namespace {

using bugs::Expression;
using Block = std::vector<bugs::Statement>;

/// The library's methods call this with the variable and a vector of all else.
constexpr std::string_view kPlaceholder = "(F)";

bool are_same(const Expression& a, const Expression& b) {
  return a.kind == b.kind && a.name == b.name && a.number == b.number &&
         std::ranges::equal(a.arguments, b.arguments, are_same);
}

bool is_integrand(const bugs::Statement& statement) {
  return statement.relation && statement.relation->target.calls("F");
}

/// In terms of `x` and `others`. The parts that do not depend on the variable are added to `others`.
std::optional<Expression> abstracted(const Expression& body, const Expression& variable,
                                     std::vector<Expression>& others) {
  if (are_same(body, variable)) return bugs::make_node(Expression::Kind::kVariable, body.span, "x");
  if (body.kind != Expression::Kind::kCall) return std::nullopt;
  std::vector<std::optional<Expression>> parts;
  parts.reserve(body.arguments.size());
  for (const Expression& argument : body.arguments) parts.push_back(abstracted(argument, variable, others));
  if (std::ranges::none_of(parts, [](const auto& part) { return part.has_value(); })) return std::nullopt;
  Expression result = body;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Expression& argument = result.arguments[i];
    if (argument.kind == Expression::Kind::kNumber || argument.is_empty()) continue;
    if (!parts[i]) others.push_back(bugs::make_call(argument.span, "(scalar)", argument));
    const Expression position = bugs::make_number(argument.span, static_cast<double>(others.size()));
    argument = parts[i].value_or(bugs::make_node(Expression::Kind::kVariable, argument.span, "others", {position}));
  }
  return result;
}

void rename_calls(Expression& expression, std::string_view name) {
  if (expression.calls(kPlaceholder)) expression.name = name;
  for (Expression& argument : expression.arguments) rename_calls(argument, name);
}

void rename_calls(Block& block, std::string_view name) {
  for (auto& [relation, loop] : block) {
    if (relation) rename_calls(relation->value, name);
    if (loop) rename_calls(loop->body, name);
  }
}

class FunctionalDefiner {
 public:
  explicit FunctionalDefiner(bugs::Program& program) : program_(program) {}

  /// An integrand serves its own block and those inside it.
  void define(Block& block) {
    const std::size_t outer = integrands_.size();
    for (const bugs::Statement& statement : block) {
      if (statement.relation && is_integrand(statement)) integrands_.push_back(*statement.relation);
    }
    std::erase_if(block, is_integrand);
    for (auto& [relation, loop] : block) {
      if (relation) define(relation->value);
      if (loop) define(loop->body);
    }
    integrands_.resize(outer);
  }

 private:
  void define(Expression& call) {
    for (Expression& argument : call.arguments) define(argument);
    if ((!call.calls("integral") && !call.calls("solution")) || program_.definitions->contains(call.name)) return;
    const text::Span span = call.span;
    const auto found = std::find_if(integrands_.rbegin(), integrands_.rend(), [&](const bugs::Relation& integrand) {
      return call.arguments.size() == 4 && are_same(integrand.target, call.arguments[0]);
    });
    if (found == integrands_.rend()) {
      text::fail(span,
                 fmt::format(
                     "`{}` takes an `F(x)` that is defined in its own block or one around it, two ends and an accuracy",
                     call.name),
                 {.help = fmt::format("write F(x) <- ... and {}(F(x), from, to, 1.0E-6)", call.name)});
    }
    program_.evidence.add_sign(span, bugs::kWinbugs);
    std::vector<Expression> others{bugs::make_number(span, 0)};
    const std::optional<Expression> body = abstracted(found->value, found->target.arguments[0], others);
    if (!body) text::fail(found->span, fmt::format("`{}` does not depend on its variable", found->target.span.text()));

    const std::size_t number = program_.definitions->size();
    const std::string_view name = program_.keep(fmt::format("F ({})", number));
    const bugs::Relation result{found->span,
                                bugs::make_node(Expression::Kind::kVariable, span, bugs::Definition::kResult), *body};
    (*program_.definitions)[name] = {found->span, name, {{"x"}, {"others", 1}}, {}, {{result, {}}}};
    bugs::Definition method = catalog::library().at(fmt::format("({})", call.name));
    method.name = program_.keep(fmt::format("{} ({})", call.name, number));
    method.is_built_in = false;  // so that it sees the integrand
    rename_calls(method.body, name);
    call.name = method.name;
    call.arguments[0] = bugs::make_node(Expression::Kind::kCall, span, "c", std::move(others));
    (*program_.definitions)[call.name] = std::move(method);
  }

  bugs::Program& program_;
  std::vector<bugs::Relation> integrands_;
};

}  // namespace

void define_functionals(bugs::Program& program) {
  FunctionalDefiner(program).define(program.data_block);
  FunctionalDefiner(program).define(program.model_block);
}

}  // namespace manychain::dialects
