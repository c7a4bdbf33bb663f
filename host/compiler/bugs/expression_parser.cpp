#include "host/compiler/bugs/expression_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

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
  std::string_view function = symbol;
  Dialects only_in = 0;
};

constexpr int kNotLevel = 3;
constexpr int kSumLevel = 5;
constexpr int kProductLevel = 6;
constexpr int kNegateLevel = 9;
constexpr auto kOperators = std::to_array<Operator>({
    {"||", 1, Grouping::kLeft},
    {"|", 1, Grouping::kLeft, "||", kNimble},
    {"&&", 2, Grouping::kLeft},
    {"&", 2, Grouping::kLeft, "&&", kNimble},
    {">", 4, Grouping::kNone},
    {">=", 4, Grouping::kNone},
    {"<", 4, Grouping::kNone},
    {"<=", 4, Grouping::kNone},
    {"==", 4, Grouping::kNone},
    {"!=", 4, Grouping::kNone},
    {"+", kSumLevel, Grouping::kLeft},
    {"-", kSumLevel, Grouping::kLeft},
    {"*", kProductLevel, Grouping::kLeft},
    {"/", kProductLevel, Grouping::kLeft},
    {"%*%", 7, Grouping::kLeft},
    {"%%", 7, Grouping::kLeft, "%%", kNimble},
    {"%/%", 7, Grouping::kLeft, "%/%", kNimble},
    {":", 8, Grouping::kNone},
    {"^", 10, Grouping::kRight, "pow"},
    {"**", 10, Grouping::kRight, "pow"},
});
constexpr Operator kRangeOfWinbugs{":", kSumLevel - 1, Grouping::kNone};

const Operator* find_operator(const Token& token, Dialect dialect) {
  if (dialect == Dialect::kWinbugs && token.is(":")) return &kRangeOfWinbugs;
  const auto* found = std::ranges::find_if(kOperators, [&](const Operator& op) { return token.is(op.symbol); });
  return found == kOperators.end() ? nullptr : found;
}

/// `start` is the first token of the operand, which is not that of the range if brackets surround it.
bool is_bare_range(const Expression& operand, const text::Span& start) {
  return operand.calls(":") && operand.span.offset == start.offset;
}

}  // namespace

std::vector<Expression> ExpressionParser::variables() {
  std::vector<Expression> found;
  do {
    found.push_back(variable());
  } while (tokens_.accept(","));
  return found;
}

void ExpressionParser::expect_end(const std::string& what) {
  if (tokens_.peek().kind != TokenKind::kEnd) tokens_.fail_expected(what);
}

bool ExpressionParser::is_name(const Token& token) const {
  return token.kind == TokenKind::kName || (is_built_in_ && token.kind == TokenKind::kString);
}

bool ExpressionParser::at_call() const {
  return is_name(tokens_.peek()) && tokens_.peek_second().is("(") && !tokens_.peek_second().starts_line;
}

Token ExpressionParser::name(const std::string& what) {
  const Token& token = tokens_.peek();
  const bool is_keyword = token.is("in") || ((token.is("data") || token.is("model")) && tokens_.peek_second().is("{"));
  if (!is_name(token) || token.text().starts_with('.') || is_keyword) tokens_.fail_expected(what);
  return tokens_.take();
}

Expression ExpressionParser::optional_expression() {
  const Token& next = tokens_.peek();
  return next.is(",") || next.is(")") || next.is("]") ? make_node(Kind::kEmpty, next.span, "") : expression();
}

void ExpressionParser::add_indices(std::vector<Expression>& indices) {
  if (!tokens_.accept("[")) return;
  const bool in_loop_range = std::exchange(in_loop_range_, false);
  do {
    indices.push_back(optional_expression());
  } while (tokens_.accept(","));
  if (!tokens_.accept("]")) tokens_.fail_expected("`,` or `]`");
  in_loop_range_ = in_loop_range;
}

Expression ExpressionParser::variable() {
  const Token token = name("a variable");
  std::vector<Expression> indices;
  add_indices(indices);
  return make_node(Kind::kVariable, token.span.through(tokens_.last()), token.text(), std::move(indices));
}

Expression ExpressionParser::argument() {
  if (tokens_.peek().kind != TokenKind::kName || !tokens_.peek_second().is("=")) return expression();
  const Token label = tokens_.take();
  tokens_.take();
  Expression value = expression();
  value.label = label.text();
  return value;
}

Expression ExpressionParser::call() {
  const Token function = tokens_.take();
  tokens_.expect("(", fmt::format("after {}", function.described()));
  std::vector<Expression> arguments;
  if (!tokens_.peek().is(")")) {
    do {
      arguments.push_back(argument());
    } while (tokens_.accept(","));
  }
  if (!tokens_.accept(")")) tokens_.fail_expected("`,` or `)`");
  return make_node(Kind::kCall, function.span.through(tokens_.last()), function.text(), std::move(arguments));
}

Expression ExpressionParser::loop_range() {
  in_loop_range_ = true;
  Expression range = expression();
  in_loop_range_ = false;
  return range;
}

Expression ExpressionParser::prefixed(std::string_view function, int level) {
  const text::Span start = tokens_.take().span;
  Expression operand = expression(level);
  return make_call(start.through(tokens_.last()), function, std::move(operand));
}

Expression ExpressionParser::with_indices(const text::Span& start, Expression array) {
  while (tokens_.peek().is("[")) {
    note_sign(kNimble);
    std::vector<Expression> arguments;
    arguments.push_back(std::move(array));
    add_indices(arguments);
    array = make_node(Kind::kCall, start.through(tokens_.last()), Expression::kSubset, std::move(arguments));
  }
  return array;
}

Expression ExpressionParser::primary() {
  if (tokens_.peek().is("-")) return prefixed(Expression::kNegate, kNegateLevel);
  if (tokens_.peek().is("!")) return prefixed("!", kNotLevel);
  if (tokens_.accept("+")) return expression(kNegateLevel);
  if (tokens_.peek().kind == TokenKind::kNumber) {
    const Token token = tokens_.take();
    return make_number(token.span, token.number);
  }
  const text::Span start = tokens_.peek().span;
  if (tokens_.accept("(")) {
    Expression inner = expression();
    tokens_.expect(")", "to close the bracket");
    return with_indices(start, std::move(inner));
  }
  if (!is_name(tokens_.peek())) tokens_.fail_expected("an expression");
  Expression result = with_indices(start, at_call() ? call() : variable());
  if (tokens_.peek().is("$")) {
    text::fail(tokens_.peek().span, "lists and their `$` are not supported",
               {.help = "give each member as data of its own"});
  }
  return result;
}

Expression ExpressionParser::expression(int least_level) {
  const text::Lexer::Nesting nesting(tokens_);
  const text::Span start = tokens_.peek().span;
  Expression left = primary();
  for (const Operator* op = find_operator(tokens_.peek(), dialect_); op != nullptr && op->level >= least_level;) {
    if (op->only_in != 0) note_sign(op->only_in);
    tokens_.take();
    const text::Span start_of_right = tokens_.peek().span;
    Expression right = expression(op->grouping == Grouping::kRight ? op->level : op->level + 1);
    const text::Span span = start.through(tokens_.last());
    if ((op->level == kSumLevel || op->level == kProductLevel) &&
        (is_bare_range(left, start) || is_bare_range(right, start_of_right))) {
      using enum Evidence::Difference::Weight;
      evidence_.differences.push_back({span, kWinbugs, in_loop_range_ ? kSuspicious : kGrave,
                                       "JAGS takes `:` before arithmetic, so that 2:n-1 is (2:n) - 1, and WinBUGS "
                                       "takes it last"});
    }
    left = make_call(span, op->function, std::move(left), std::move(right));
    const Operator* previous = std::exchange(op, find_operator(tokens_.peek(), dialect_));
    if (op != nullptr && op->level == previous->level && op->grouping == Grouping::kNone) {
      text::fail(tokens_.peek().span, fmt::format("`{}` cannot follow `{}`", op->symbol, previous->symbol),
                 {.help = "add brackets, or join two comparisons with `&&`"});
    }
  }
  return left;
}

}  // namespace manychain::bugs
