// Tokens of BUGS models and of R dump files, which spell names, numbers and comments alike.
#pragma once

#include <string>
#include <string_view>

#include "host/text/source.hpp"

namespace manychain::text {

/// The deepest nesting of brackets, loops or operators. It keeps every recursive pass within a small stack.
constexpr int kMaxNesting = 400;

enum class TokenKind { kName, kNumber, kString, kSymbol, kEnd };

struct Token {
  TokenKind kind = TokenKind::kEnd;
  Span span;
  double number = 0;
  bool starts_line = false;

  /// As written, but a string loses its quotes.
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] bool is(std::string_view word) const { return kind != TokenKind::kString && span.text() == word; }
  /// For a message: "`)`" or "the end of the file".
  [[nodiscard]] std::string described() const;
};

/// R also has names outside ASCII, raw strings, hexadecimal numbers and operators such as `%in%`.
enum class Language { kBugs, kR };

/// Reads tokens on demand, two ahead. A copy goes on from the same place. Throws InputError at text that is no token.
class Lexer {
 public:
  explicit Lexer(const Source& source, Language language = Language::kBugs);

  [[nodiscard]] const Token& peek() const { return next_; }
  [[nodiscard]] const Token& peek_second() const { return second_; }
  /// The span of the token taken last.
  [[nodiscard]] const Span& last() const { return last_; }

  Token take();
  bool accept(std::string_view word);
  /// Takes `word`, or fails with "expected WORD PURPOSE".
  Token expect(std::string_view word, std::string_view purpose);
  [[noreturn]] void fail_expected(const std::string& what, const Advice& advice = {}) const;

  /// Counts one level of a parser's recursion while it lives.
  class Nesting {
   public:
    explicit Nesting(Lexer& lexer);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

 private:
  Token scan();
  bool skip_blanks();
  [[nodiscard]] std::size_t name_length() const;
  Token scan_number();
  Token scan_raw_string();
  Token scan_string();
  Token scan_symbol();
  Token make(TokenKind kind, std::size_t length);

  const Source* source_;
  Language language_;
  std::string_view rest_;
  Span last_;
  Token next_;
  Token second_;
  int depth_ = 0;
};

}  // namespace manychain::text
