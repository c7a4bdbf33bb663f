#include "host/io/data/r_syntax.hpp"

namespace manychain::data {
namespace {

char symbol_of(const text::Token& token) {
  return token.kind == text::TokenKind::kSymbol && token.span.length == 1 ? token.text()[0] : '\0';
}

char closer_of(char symbol) { return symbol == '(' ? ')' : symbol == '[' ? ']' : symbol == '{' ? '}' : '\0'; }
bool is_closer(char symbol) { return symbol == ')' || symbol == ']' || symbol == '}'; }

class Skipper {
 public:
  Skipper(text::Lexer& tokens, bool in_brackets, const Names& used)
      : tokens_(tokens), in_brackets_(in_brackets), used_(used), member_depth_(tokens.peek().is("structure") ? 2 : 1) {}

  std::optional<Names> skip() {
    while (!at_end()) {
      if (!(is_complete_ ? skip_operator() : skip_operand())) return std::nullopt;
    }
    return is_complete_ ? std::optional(std::move(members_)) : std::nullopt;
  }

 private:
  [[nodiscard]] bool at_end() const {
    const text::Token& next = tokens_.peek();
    if (next.kind == text::TokenKind::kEnd || next.is(",") || next.is(";") || is_closer(symbol_of(next))) return true;
    return is_complete_ && next.starts_line && !in_brackets_ && !next.is("else");
  }

  bool skip_operand() {
    if (closer_of(symbol_of(tokens_.peek())) != '\0') return is_complete_ = skip_brackets();
    const text::Token token = tokens_.take();
    in_function_ = in_function_ || token.is("function") || token.is("\\");
    if (token.is("function") || token.is("\\") || token.is("if") || token.is("for") || token.is("while"))
      return tokens_.peek().is("(") && skip_brackets();
    if (token.is("<")) {  // what R cannot write out
      while (tokens_.peek().kind != text::TokenKind::kEnd && !tokens_.peek().is(">") && !tokens_.peek().starts_line)
        tokens_.take();
      return is_complete_ = tokens_.accept(">");
    }
    is_complete_ = token.kind != text::TokenKind::kSymbol && !token.is("repeat");
    if (token.kind == text::TokenKind::kNumber && tokens_.peek().is("i")) tokens_.take();
    return in_function_ || !token.is("<-");
  }

  bool skip_operator() {
    if (tokens_.peek().is("(") || tokens_.peek().is("[")) return skip_brackets();
    const text::Token token = tokens_.take();
    is_complete_ = false;
    if (token.is("<-") || token.is("=")) return in_function_;
    return (token.kind == text::TokenKind::kSymbol && !token.is("{")) || token.is("else");
  }

  bool skip_brackets() {
    std::string closers;
    do {
      const text::Token token = tokens_.take();
      if (token.kind == text::TokenKind::kEnd) return false;
      const char symbol = symbol_of(token);
      if (closer_of(symbol) != '\0') closers += closer_of(symbol);
      if (is_closer(symbol)) {
        if (closers.back() != symbol) return false;
        if (closers.size() == member_depth_) past_members_ = true;
        closers.pop_back();
      }
      const bool among_members = closers.size() == member_depth_ && !past_members_ && !in_function_;
      if (among_members && tokens_.peek().is("=") && used_.contains(token.text())) members_.emplace(token.text());
    } while (!closers.empty());
    return true;
  }

  text::Lexer& tokens_;
  bool in_brackets_;
  const Names& used_;
  std::size_t member_depth_;  // in brackets
  bool past_members_ = false;
  Names members_;
  bool is_complete_ = false;  // the last token ended an operand
  bool in_function_ = false;
};

}  // namespace

std::optional<Names> skip_expression(text::Lexer& tokens, bool in_brackets, const Names& used) {
  return Skipper(tokens, in_brackets, used).skip();
}

}  // namespace manychain::data
