// The part of the grammar below statements.
#pragma once

#include "host/compiler/bugs/syntax.hpp"
#include "host/text/lexer.hpp"

namespace manychain::bugs {

/// Every function throws InputError at the first syntax error.
class ExpressionParser {
 public:
  /// Only a text that is built in may call the functions whose names need backticks.
  ExpressionParser(const text::Source& source, Dialect dialect, bool is_built_in)
      : tokens_(source), dialect_(dialect), is_built_in_(is_built_in) {}

  /// Precedence climbing over the operators of `least_level` and tighter.
  Expression expression(int least_level = 0);
  std::vector<Expression> variables();
  void expect_end(const std::string& what);

 protected:
  [[nodiscard]] bool at_call() const;
  [[nodiscard]] bool at_call(std::string_view function) const { return at_call() && tokens_.peek().is(function); }
  text::Token name(const std::string& what);
  Expression optional_expression();
  Expression variable();
  Expression call();
  Expression loop_range();
  /// Notes that the next token is one that only those dialects have.
  void note_sign(Dialects dialects) { evidence_.add_sign(tokens_.peek().span, dialects); }

  text::Lexer tokens_;
  Evidence evidence_;

 private:
  [[nodiscard]] bool is_name(const text::Token& token) const;
  void add_indices(std::vector<Expression>& indices);
  Expression argument();
  Expression prefixed(std::string_view function, int level);
  Expression primary();
  Expression with_indices(const text::Span& start, Expression array);

  Dialect dialect_;
  bool is_built_in_;
  bool in_loop_range_ = false;
};

}  // namespace manychain::bugs
