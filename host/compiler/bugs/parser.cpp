#include "host/compiler/bugs/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "host/text/lexer.hpp"

namespace manychain::bugs {
namespace {

using text::Token;
using text::TokenKind;
using Kind = Expression::Kind;

enum class Grouping { kLeft, kRight, kNone };

struct Operator {
  std::string_view symbol;
  int level;
  Grouping grouping;
};

constexpr int kNotLevel = 3;
constexpr int kNegateLevel = 9;
constexpr std::array<Operator, 16> kOperators{{
    {"||", 1, Grouping::kLeft},
    {"&&", 2, Grouping::kLeft},
    {">", 4, Grouping::kNone},
    {">=", 4, Grouping::kNone},
    {"<", 4, Grouping::kNone},
    {"<=", 4, Grouping::kNone},
    {"==", 4, Grouping::kNone},
    {"!=", 4, Grouping::kNone},
    {"+", 5, Grouping::kLeft},
    {"-", 5, Grouping::kLeft},
    {"*", 6, Grouping::kLeft},
    {"/", 6, Grouping::kLeft},
    {"%*%", 7, Grouping::kLeft},
    {":", 8, Grouping::kNone},
    {"^", 10, Grouping::kRight},
    {"**", 10, Grouping::kRight},
}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kInverseLinks{
    {{"log", "exp"}, {"logit", "ilogit"}, {"probit", "phi"}, {"cloglog", "icloglog"}}};

const Operator* find_operator(const Token& token) {
  const auto* found = std::ranges::find_if(kOperators, [&](const Operator& op) { return token.is(op.symbol); });
  return found == kOperators.end() ? nullptr : found;
}

Expression make_node(Kind kind, text::Span span, std::string_view name, std::vector<Expression> arguments) {
  int height = 0;
  for (const Expression& argument : arguments) height = std::max(height, argument.height);
  if (height >= text::kMaxNesting) {
    text::fail(span, fmt::format("this expression is more than {} operations deep", text::kMaxNesting),
               {.help = "use `sum` or `inprod`, or split it over several relations"});
  }
  return {kind, span, name, 0, std::move(arguments), height + 1};
}

template <class... Arguments>
Expression make_call(text::Span span, std::string_view name, Arguments... each) {
  std::vector<Expression> arguments;
  (arguments.push_back(std::move(each)), ...);
  return make_node(Kind::kCall, span, name, std::move(arguments));
}

class Parser {
 public:
  explicit Parser(const text::Source& source) : tokens_(source) {}

  void parse_file(Program& program) {
    if (tokens_.accept("var")) {
      program.declarations = variables();
      tokens_.accept(";");
    }
    if (tokens_.accept("data")) program.data_block = block();
    tokens_.expect("model", "to begin the model");
    program.model_block = block();
    expect_end("nothing after the model's closing `}`");
  }

  std::vector<Expression> variables() {
    std::vector<Expression> found;
    do {
      found.push_back(variable());
    } while (tokens_.accept(","));
    return found;
  }

  void expect_end(const std::string& what) {
    if (tokens_.peek().kind != TokenKind::kEnd) tokens_.fail_expected(what);
  }

 private:
  [[nodiscard]] bool at_call() const {
    return tokens_.peek().kind == TokenKind::kName && tokens_.peek_second().is("(") &&
           !tokens_.peek_second().starts_line;
  }

  Token name(const std::string& what) {
    const Token& token = tokens_.peek();
    const bool reserved = token.is("var") || token.is("data") || token.is("model") || token.is("in");
    if (token.kind != TokenKind::kName || token.text().starts_with('.') || reserved) tokens_.fail_expected(what);
    return tokens_.take();
  }

  std::vector<Statement> block() {
    const text::Lexer::Nesting nesting(tokens_);
    const Token open = tokens_.expect("{", "to open a block");
    std::vector<Statement> statements;
    while (!tokens_.accept("}")) {
      if (tokens_.peek().kind == TokenKind::kEnd) {
        tokens_.fail_expected("`}`", {.note = fmt::format("the `{{` on line {} is still open", open.span.line()),
                                      .help = "check that every loop has its closing `}`"});
      }
      if (tokens_.accept(";")) continue;
      if (tokens_.peek().is("for") && tokens_.peek_second().is("(")) {
        statements.push_back({std::nullopt, loop()});
      } else {
        statements.push_back({relation(), std::nullopt});
      }
    }
    while (tokens_.accept(";")) {
    }
    return statements;
  }

  Loop loop() {
    tokens_.take();
    tokens_.take();
    const Token counter = name("the name of the loop's counter");
    tokens_.expect("in", "after the loop's counter");
    Expression range = expression();
    tokens_.expect(")", "after the loop's range");
    return {counter.text(), std::move(range), block()};
  }

  Relation relation() {
    Relation result;
    const text::Span start = tokens_.peek().span;
    const std::string_view inverse_link = at_call() ? link() : "";
    result.target = variable();
    if (!inverse_link.empty()) tokens_.expect(")", "to close the link function");

    if (tokens_.accept("<-") || tokens_.accept("=")) {
      result.value = expression();
      if (!inverse_link.empty()) result.value = make_call(result.value.span, inverse_link, result.value);
    } else if (inverse_link.empty() && tokens_.accept("~")) {
      if (tokens_.peek().kind != TokenKind::kName) tokens_.fail_expected("a distribution");
      result.stochastic = true;
      result.value = call();
      if (at_call() && (tokens_.peek().is("T") || tokens_.peek().is("I"))) bounds(result);
    } else {
      tokens_.fail_expected(inverse_link.empty() ? "`~` or `<-`" : "`<-` after a link function");
    }
    result.span = start.through(tokens_.last());
    return result;
  }

  std::string_view link() {
    const Token function = tokens_.take();
    tokens_.take();
    for (const auto& [link, inverse] : kInverseLinks) {
      if (function.is(link)) return inverse;
    }
    text::fail(function.span, fmt::format("{} cannot begin a relation", function.described()),
               {.help = function.is("if") ? "BUGS has no `if`; use `ifelse(condition, yes, no)`"
                                          : "the link functions are log, logit, probit and cloglog"});
  }

  void bounds(Relation& relation) {
    relation.interval_notation = tokens_.take().is("I");
    tokens_.take();
    relation.lower = optional_expression();
    tokens_.expect(",", "between the bounds");
    relation.upper = optional_expression();
    tokens_.expect(")", "after the bounds");
  }

  Expression optional_expression() {
    const Token& next = tokens_.peek();
    return next.is(",") || next.is(")") || next.is("]") ? make_node(Kind::kEmpty, next.span, "", {}) : expression();
  }

  Expression variable() {
    const Token token = name("a variable");
    std::vector<Expression> indices;
    if (tokens_.accept("[")) {
      do {
        indices.push_back(optional_expression());
      } while (tokens_.accept(","));
      if (!tokens_.accept("]")) tokens_.fail_expected("`,` or `]`");
    }
    return make_node(Kind::kVariable, token.span.through(tokens_.last()), token.text(), std::move(indices));
  }

  Expression call() {
    const Token function = tokens_.take();
    tokens_.expect("(", fmt::format("after {}", function.described()));
    std::vector<Expression> arguments;
    if (!tokens_.peek().is(")")) {
      do {
        arguments.push_back(expression());
      } while (tokens_.accept(","));
    }
    if (!tokens_.accept(")")) {
      tokens_.fail_expected("`,` or `)`", {.help = tokens_.peek().is("=") ? "arguments have no names in BUGS" : ""});
    }
    return make_node(Kind::kCall, function.span.through(tokens_.last()), function.text(), std::move(arguments));
  }

  Expression prefixed(std::string_view function, int level) {
    const text::Span start = tokens_.take().span;
    Expression operand = expression(level);
    return make_call(start.through(tokens_.last()), function, std::move(operand));
  }

  Expression primary() {
    if (tokens_.peek().is("-")) return prefixed(Expression::kNegate, kNegateLevel);
    if (tokens_.peek().is("!")) return prefixed("!", kNotLevel);
    if (tokens_.peek().kind == TokenKind::kNumber) {
      const Token token = tokens_.take();
      return {Kind::kNumber, token.span, "", token.number, {}};
    }
    if (tokens_.accept("(")) {
      Expression inner = expression();
      tokens_.expect(")", "to close the bracket");
      return inner;
    }
    if (tokens_.peek().kind != TokenKind::kName) tokens_.fail_expected("an expression");
    return at_call() ? call() : variable();
  }

  /// Precedence climbing over the operators of `least_level` and tighter.
  Expression expression(int least_level = 0) {
    const text::Lexer::Nesting nesting(tokens_);
    const text::Span start = tokens_.peek().span;
    Expression left = primary();
    for (const Operator* op = find_operator(tokens_.peek()); op != nullptr && op->level >= least_level;) {
      tokens_.take();
      Expression right = expression(op->grouping == Grouping::kRight ? op->level : op->level + 1);
      const std::string_view function = op->grouping == Grouping::kRight ? "pow" : op->symbol;
      left = make_call(start.through(tokens_.last()), function, std::move(left), std::move(right));
      const Operator* previous = std::exchange(op, find_operator(tokens_.peek()));
      if (op != nullptr && op->level == previous->level && op->grouping == Grouping::kNone) {
        text::fail(tokens_.peek().span, fmt::format("`{}` cannot follow `{}`", op->symbol, previous->symbol),
                   {.help = "add brackets, or join two comparisons with `&&`"});
      }
    }
    return left;
  }

  text::Lexer tokens_;
};

}  // namespace

Program parse_model(text::SourcePtr source) {
  Program program;
  program.source = std::move(source);
  Parser(*program.source).parse_file(program);
  return program;
}

std::vector<Expression> parse_variables(const text::Source& source) {
  Parser parser(source);
  std::vector<Expression> variables = parser.variables();
  parser.expect_end("`,`");
  return variables;
}

}  // namespace manychain::bugs
