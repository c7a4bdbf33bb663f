#include "host/compiler/bugs/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <utility>

#include "host/compiler/bugs/expression_parser.hpp"

namespace manychain::bugs {
namespace {

using text::Token;
using text::TokenKind;
using Kind = Expression::Kind;
using Block = std::vector<Statement>;

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kInverseLinks{
    {{"log", "exp"}, {"logit", "ilogit"}, {"probit", "phi"}, {"cloglog", "icloglog"}}};

void link_companions(Definitions& definitions) {
  for (auto& entry : definitions) {
    Definition& distribution = entry.second;
    if (!distribution.support) continue;
    const auto companion = [&](char letter) -> const Definition* {
      const auto found = definitions.find(letter + std::string(distribution.name.substr(1)));
      if (found == definitions.end()) return nullptr;
      Definition& function = found->second;
      if (function.parameters.size() != distribution.parameters.size() ||
          (letter != 'r' && !distribution.is_scalar())) {
        text::fail(function.span, fmt::format("`{}` does not fit `{}`", function.name, distribution.signature(false)),
                   {.note = "the p, q and r functions of a distribution take as many parameters as it does, and only a "
                            "scalar one has the first two"});
      }
      for (std::size_t i = 1; i < function.parameters.size(); ++i)
        function.parameters[i].otherwise = distribution.parameters[i].otherwise;
      return &function;
    };
    distribution.cdf = companion('p');
    distribution.quantile = companion('q');
    distribution.draw = companion('r');
  }
}

class Parser : public ExpressionParser {
 public:
  Parser(const text::Source& source, Program& program, bool is_built_in = false)
      : ExpressionParser(source, program.dialect, is_built_in), program_(program) {}

  void parse_file() {
    definitions();
    if (tokens_.peek().is("var") && !at_assignment()) {
      tokens_.take();
      program_.declarations = variables();
      tokens_.accept(";");
    }
    if (!at_assignment() && tokens_.accept("data")) program_.data_block = block();
    definitions();
    model();
    definitions();
    while (program_.dialect == Dialect::kWinbugs && tokens_.accept("}")) {  // which it never reads
    }
    expect_end("nothing after the model's closing `}`");
    link_companions(*program_.definitions);
    program_.evidence = std::move(evidence_);
  }

  void definitions() {
    while ((tokens_.peek().is("function") || tokens_.peek().is("distribution")) && !tokens_.peek_second().is("(")) {
      Definition made = definition();
      const text::Span span = made.span;
      if (!program_.definitions->emplace(made.name, std::move(made)).second)
        text::fail(span, fmt::format("`{}` is defined twice", span.text()));
    }
  }

 private:
  [[nodiscard]] bool at_assignment() const {
    return tokens_.peek().kind == TokenKind::kName && (tokens_.peek_second().is("<-") || tokens_.peek_second().is("="));
  }

  /// `model { }`, or the block inside one of the wrappers by which R holds a model.
  void model() {
    const text::Lexer start = tokens_;
    if (at_assignment()) {
      tokens_.take();
      tokens_.take();
    }
    if (tokens_.accept("nimble")) {
      tokens_.expect(":", "after `nimble`");
      tokens_.expect(":", "after `nimble`");
    }
    if (at_call("nimbleCode") || at_call("quote")) {
      note_sign(kNimble);
      tokens_.take();
      tokens_.take();
      if (tokens_.accept("code")) tokens_.expect("=", "after `code`");
      program_.model_block = block();
      tokens_.expect(")", "to close the call that holds the model");
      tokens_.accept(";");
      return;
    }
    if (at_call("function")) {
      tokens_.take();
      tokens_.take();
      tokens_.expect(")", "since a model takes no arguments");
    } else if (!tokens_.peek().is("{")) {
      tokens_ = start;
      if (!boost::iequals(tokens_.peek().span.text(), "model")) tokens_.fail_expected("`model` to begin the model");
      tokens_.take();
      if (tokens_.peek().is(";")) note_sign(kWinbugs);
      tokens_.accept(";");
    }
    program_.model_block = block();
  }

  Definition definition() {
    const bool is_distribution = tokens_.take().is("distribution");
    const Token own = name("the name of what is defined");
    Definition result{own.span, own.text()};
    tokens_.expect("(", "before the parameters");
    while (!tokens_.accept(")")) {
      result.parameters.push_back(parameter(result));
      if (!tokens_.accept(",") && !tokens_.peek().is(")")) tokens_.fail_expected("`,` or `)`");
    }
    if (is_distribution) {
      if (!result.name.starts_with('d') || result.parameters.empty()) {
        text::fail(own.span, "a distribution needs a name that starts with `d`, and its value as the first parameter",
                   {.help = "as in `distribution dfoo(x, rate) on reals(0, ) { ... }`"});
      }
      result.support = support();
    }
    in_definition_ = true;
    result.body = block();
    in_definition_ = false;
    return result;
  }

  Definition::Parameter parameter(const Definition& owner) {
    const Expression written = variable();
    if (!std::ranges::all_of(written.arguments, &Expression::is_empty))
      text::fail(written.span, "a parameter takes its size from the argument", {.help = "write `p[]` or `M[,]`"});
    if (std::ranges::count(owner.parameters, written.name, &Definition::Parameter::name) > 0)
      text::fail(written.span, fmt::format("`{}` has two parameters named `{}`", owner.name, written.name));
    return {written.name, static_cast<int>(written.arguments.size()),
            tokens_.accept("=") ? expression() : Expression{}};
  }

  Definition::Support support() {
    tokens_.expect("on", "and the support, such as `on reals(0, )` or `on integers(0, n)`");
    Definition::Support result{tokens_.accept("integers")};
    if (!result.is_discrete) tokens_.expect("reals", "or `integers`");
    if (tokens_.accept("(")) ends(result.lower, result.upper);
    if (tokens_.accept("where")) result.condition = expression();
    return result;
  }

  Block block() {
    Block statements;
    add_block(statements);
    return statements;
  }

  void add_block(Block& statements) {
    const text::Lexer::Nesting nesting(tokens_);
    const Token open = tokens_.expect("{", "to open a block");
    while (!tokens_.accept("}")) {
      if (tokens_.peek().kind == TokenKind::kEnd) {
        tokens_.fail_expected("`}`", {.note = fmt::format("the `{{` on line {} is still open", open.span.line()),
                                      .help = "check that every loop has its closing `}`"});
      }
      if (!tokens_.accept(";")) add_statement(statements);
    }
    while (tokens_.accept(";")) {
    }
  }

  /// R needs no braces around a single statement.
  Block body() {
    if (tokens_.peek().is("{")) return block();
    const text::Lexer::Nesting nesting(tokens_);
    Block statements;
    add_statement(statements);
    return statements;
  }

  void add_statement(Block& statements) {
    if (tokens_.peek().is("{")) return add_block(statements);
    if (tokens_.peek_second().is("(")) {
      if (tokens_.peek().is("for")) return statements.push_back({std::nullopt, loop()});
      if (tokens_.peek().is("if")) return add_conditional(statements);
      if (tokens_.peek().is("return") && in_definition_) return statements.push_back({result(), std::nullopt});
    }
    if (at_call("F") && !in_definition_) return statements.push_back({integrand(), std::nullopt});
    add_relation(statements);
  }

  Loop loop() {
    tokens_.take();
    tokens_.take();
    const Token counter = name("the name of the loop's counter");
    tokens_.expect("in", "after the loop's counter");
    Expression range = loop_range();
    tokens_.expect(")", "after the loop's range");
    return {counter.text(), std::move(range), body()};
  }

  void add_conditional(Block& statements) {
    if (!in_definition_) note_sign(kNimble);
    tokens_.take();
    tokens_.take();
    const Expression condition = expression();
    tokens_.expect(")", "after the condition");
    statements.push_back({std::nullopt, Loop{"", condition, body()}});
    const Token& after = tokens_.peek_second();
    if (after.is("<-") || after.is("~") || after.is("[") || after.is("=") || !tokens_.accept("else")) return;
    statements.push_back({std::nullopt, Loop{"", make_call(condition.span, Loop::kOtherwise, condition), body()}});
  }

  Relation result() {
    const text::Span start = tokens_.take().span;
    tokens_.take();
    Relation relation{.span = start, .target = make_node(Kind::kVariable, start, Definition::kResult)};
    relation.value = expression();
    tokens_.expect(")", "after the result");
    relation.span = start.through(tokens_.last());
    return relation;
  }

  /// `F(x) <- e`, whose target is that call.
  Relation integrand() {
    Expression target = call();
    if (target.arguments.size() != 1 || target.arguments[0].kind != Kind::kVariable)
      text::fail(target.span, "`F` takes one variable");
    tokens_.expect("<-", "after `F(x)`");
    Expression value = expression();
    return {target.span.through(tokens_.last()), std::move(target), std::move(value)};
  }

  /// OpenBUGS also takes a space inside the arrow.
  bool accept_arrow() {
    if (tokens_.peek_second().is("-") && tokens_.accept("<")) return tokens_.accept("-");
    return tokens_.accept("<-") || tokens_.accept("=");
  }

  void add_relation(Block& statements) {
    Relation result;
    const text::Span start = tokens_.peek().span;
    const std::string_view inverse_link = at_call() ? link() : "";
    result.target = variable();
    if (!inverse_link.empty()) tokens_.expect(")", "to close the link function");

    if (accept_arrow()) {
      result.value = expression();
      if (!inverse_link.empty()) result.value = make_call(result.value.span, inverse_link, result.value);
    } else if (tokens_.accept("~")) {
      result.stochastic = true;
      law(result);
    } else {
      tokens_.fail_expected("`~` or `<-`");
    }
    result.span = start.through(tokens_.last());
    if (!result.stochastic || inverse_link.empty()) return statements.push_back({std::move(result), std::nullopt});

    // As in NIMBLE, logit(p) ~ d gives the distribution to a node named logit_p.
    evidence_.add_sign(start, kNimble);
    Relation linked{.span = result.span, .target = result.target};
    result.target.name = program_.keep(fmt::format("{}_{}", start.text(), result.target.name));
    linked.value = make_call(result.target.span, inverse_link, result.target);
    statements.push_back({std::move(result), std::nullopt});
    statements.push_back({std::move(linked), std::nullopt});
  }

  std::string_view link() {
    const Token function = tokens_.take();
    tokens_.take();
    for (const auto& [link, inverse] : kInverseLinks) {
      if (function.is(link)) return inverse;
    }
    if (function.is("D")) {
      text::fail(function.span, "differential equations, with `D` and `ode`, are not supported",
                 {.note = "a solver that chooses its steps has no fixed graph to differentiate and compile",
                  .help = "write the solution, or a fixed number of Runge-Kutta steps, as a `function`"});
    }
    text::fail(function.span, fmt::format("{} cannot begin a relation", function.described()),
               {.help = "the link functions are log, logit, probit and cloglog"});
  }

  [[nodiscard]] bool at_bounds() const { return at_call("T") || at_call("I") || at_call("C"); }

  void law(Relation& relation) {
    const bool is_wrapped = at_call("T") || at_call("I");
    if (is_wrapped) {
      note_sign(kNimble);
      tokens_.take();
      tokens_.take();
    }
    if (tokens_.peek().kind != TokenKind::kName) tokens_.fail_expected("a distribution");
    relation.value = call();
    if (is_wrapped) {
      tokens_.expect(",", "before the bounds");
      return ends(relation.lower, relation.upper);
    }
    tokens_.accept("%_%");  // by which R2WinBUGS and R2jags get the bounds past R's parser
    if (!at_bounds()) return;
    if (tokens_.peek().is("C")) note_sign(kWinbugs);
    using enum Relation::Bounds;
    const Token letter = tokens_.take();
    relation.bounds = letter.is("T") ? kTruncation : letter.is("I") ? kInterval : kCensoring;
    tokens_.take();
    ends(relation.lower, relation.upper);
  }

  void ends(Expression& lower, Expression& upper) {
    lower = optional_expression();
    tokens_.expect(",", "between the bounds");
    upper = optional_expression();
    tokens_.expect(")", "after the bounds");
  }

  Program& program_;
  bool in_definition_ = false;
};

}  // namespace

Program parse_model(text::SourcePtr source, Dialect dialect) {
  Program program;
  program.source = std::move(source);
  program.dialect = dialect;
  Parser(*program.source, program).parse_file();
  return program;
}

std::vector<Expression> parse_variables(const text::Source& source) {
  ExpressionParser parser(source, Dialect::kJags, false);
  std::vector<Expression> variables = parser.variables();
  parser.expect_end("`,`");
  return variables;
}

Definitions parse_built_in_definitions(const text::Source& source) {
  Program program;
  Parser parser(source, program, true);
  parser.definitions();
  parser.expect_end("a definition");
  for (auto& [name, definition] : *program.definitions) definition.is_built_in = true;
  link_companions(*program.definitions);
  return std::move(*program.definitions);
}

Expression parse_built_in_expression(const text::Source& source) {
  return ExpressionParser(source, Dialect::kJags, true).expression();
}

}  // namespace manychain::bugs
