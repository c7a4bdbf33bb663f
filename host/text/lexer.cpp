#include "host/text/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "host/text/numbers.hpp"

namespace manychain::text {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_name_part(char c) { return is_letter(c) || is_digit(c) || c == '.' || c == '_'; }

/// In any encoding. The no-break space, and the quotes and dashes of word processors, are not letters.
bool starts_foreign_letter(std::string_view text) {
  return (text[0] & 0x80) != 0 && !text.starts_with("\xC2\xA0") && !text.starts_with("\xE2\x80") &&
         !text.starts_with("\xE2\x88");
}

/// r"(...)", with any bracket, and any number of dashes before it.
bool starts_raw_string(std::string_view text) {
  if (text.size() < 3 || (text[0] != 'r' && text[0] != 'R') || (text[1] != '"' && text[1] != '\'')) return false;
  const std::size_t bracket = text.find_first_not_of('-', 2);
  return bracket != std::string_view::npos && std::string_view("([{").find(text[bracket]) != std::string_view::npos;
}

}  // namespace

std::string_view Token::text() const {
  return kind == TokenKind::kString ? span.text().substr(1, span.length - 2) : span.text();
}

std::string Token::described() const {
  if (kind == TokenKind::kEnd) return "the end of the file";
  return kind == TokenKind::kString ? "quoted text" : fmt::format("`{:.40}`", span.text());
}

Lexer::Lexer(const Source& source, Language language)
    : source_(&source), language_(language), rest_(source.text), last_{&source, 0, 0} {
  next_ = scan();
  second_ = scan();
}

Token Lexer::take() {
  last_ = next_.span;
  return std::exchange(next_, std::exchange(second_, scan()));
}

bool Lexer::accept(std::string_view word) {
  const bool found = next_.is(word);
  if (found) take();
  return found;
}

Token Lexer::expect(std::string_view word, std::string_view purpose) {
  if (!next_.is(word)) fail_expected(fmt::format("`{}` {}", word, purpose));
  return take();
}

void Lexer::fail_expected(const std::string& what, const Advice& advice) const {
  const Span place = next_.kind == TokenKind::kEnd ? Span{source_, last_.offset + last_.length, 0} : next_.span;
  fail(place, fmt::format("expected {}, but found {}", what, next_.described()), advice);
}

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
  if (++lexer_.depth_ > kMaxNesting) fail(lexer_.next_.span, fmt::format("nested more than {} deep", kMaxNesting));
}

Token Lexer::make(TokenKind kind, std::size_t length) {
  const Token token{kind, {source_, source_->text.size() - rest_.size(), length}};
  rest_.remove_prefix(length);
  return token;
}

/// Returns whether a line ended.
bool Lexer::skip_blanks() {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";  // common in models pasted from a web page
  const std::string_view before = rest_;
  while (!rest_.empty()) {
    std::size_t length = 0;
    if (rest_[0] == ' ' || (rest_[0] >= '\t' && rest_[0] <= '\r')) {
      length = 1;
    } else if (rest_[0] == '#') {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_.starts_with(kNoBreakSpace)) {
      length = kNoBreakSpace.size();
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) fail(make(TokenKind::kSymbol, 2).span, "this comment is never closed");
      length = end + 2;
    } else {
      break;
    }
    rest_.remove_prefix(length);
  }
  return before.substr(0, before.size() - rest_.size()).find('\n') != std::string_view::npos;
}

Token Lexer::scan() {
  const bool starts_line = skip_blanks();
  Token token;
  if (rest_.empty()) {
    token = make(TokenKind::kEnd, 0);
  } else if (is_digit(rest_[0]) || (rest_[0] == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
    token = scan_number();
  } else if (language_ == Language::kR && starts_raw_string(rest_)) {
    token = scan_raw_string();
  } else if (const std::size_t length = name_length(); length > 0) {
    token = make(TokenKind::kName, length);
  } else if (rest_[0] == '"' || rest_[0] == '\'' || rest_[0] == '`') {
    token = scan_string();
  } else {
    token = scan_symbol();
  }
  token.starts_line = starts_line;
  return token;
}

std::size_t Lexer::name_length() const {
  if (rest_[0] == '_') return 0;
  std::size_t length = 0;
  while (length < rest_.size() &&
         (is_name_part(rest_[length]) || (language_ == Language::kR && starts_foreign_letter(rest_.substr(length)))))
    ++length;
  return length;
}

Token Lexer::scan_number() {
  const bool is_hex = language_ == Language::kR && rest_.size() > 2 &&
                      (rest_.starts_with("0x") || rest_.starts_with("0X")) &&
                      std::isxdigit(static_cast<unsigned char>(rest_[2])) != 0;
  double number = 0;
  const auto [end, error] = parse_double(rest_.substr(is_hex ? 2 : 0), number, is_hex);
  std::size_t length = end - rest_.data();
  const bool integer_suffix =
      rest_.substr(length).starts_with('L') && (length + 1 == rest_.size() || !is_name_part(rest_[length + 1]));
  Token token = make(TokenKind::kNumber, integer_suffix ? length + 1 : length);
  token.number = number;
  if (error == std::errc()) return token;
  if (language_ == Language::kBugs)
    fail(token.span, fmt::format("{} is outside the range of a double", token.described()));
  token.kind = TokenKind::kName;  // a fault only in a value that is used
  return token;
}

Token Lexer::scan_raw_string() {
  const std::size_t bracket = rest_.find_first_not_of('-', 2);
  const char closer = rest_[bracket] == '(' ? ')' : rest_[bracket] == '[' ? ']' : '}';
  const std::size_t end = rest_.find(closer + std::string(bracket - 2, '-') + rest_[1], bracket);
  if (end == std::string_view::npos) fail(make(TokenKind::kSymbol, 2).span, "this quotation mark is never closed");
  return make(TokenKind::kString, end + bracket);
}

Token Lexer::scan_string() {
  for (std::size_t i = 1; i < rest_.size(); i += rest_[i] == '\\' ? 2 : 1) {
    if (rest_[i] == rest_[0]) return make(TokenKind::kString, i + 1);
  }
  fail(make(TokenKind::kSymbol, 1).span, "this quotation mark is never closed");
}

Token Lexer::scan_symbol() {
  if (language_ == Language::kR && rest_[0] == '%') {
    const std::size_t end = rest_.find_first_of("%\n", 1);
    if (end != std::string_view::npos && rest_[end] == '%') return make(TokenKind::kSymbol, end + 1);
  }
  constexpr std::array<std::string_view, 12> kLong{
      "%*%", "%/%", "%_%", "%%", "<-", "<=", ">=", "==", "!=", "&&", "||", "**"};
  for (const std::string_view symbol : kLong) {
    if (rest_[0] == symbol[0] && rest_.starts_with(symbol)) return make(TokenKind::kSymbol, symbol.size());
  }
  const auto byte = static_cast<unsigned char>(rest_[0]);
  if (byte > ' ' && byte < 0x7F) return make(TokenKind::kSymbol, 1);
  fail(make(TokenKind::kSymbol, 1).span, fmt::format("unexpected character (byte 0x{:02X})", byte),
       {.help = "outside comments only ASCII is allowed; save the file as plain UTF-8 text, and retype any dashes or "
                "quotes that a word processor changed"});
}

}  // namespace manychain::text
