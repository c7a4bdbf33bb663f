#include "host/data/r_dump.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "host/text/lexer.hpp"

namespace manychain::data {
namespace {

using text::Token;
using text::TokenKind;

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

std::optional<double> named_number(const Token& token) {
  if (token.is("NA") || token.is("NA_real_") || token.is("NA_integer_") || token.is("NaN")) return kMissing;
  if (token.is("TRUE") || token.is("T")) return 1;
  if (token.is("FALSE") || token.is("F")) return 0;
  if (token.is("Inf")) return std::numeric_limits<double>::infinity();
  return std::nullopt;
}

class Reader {
 public:
  explicit Reader(const text::SourcePtr& source) : source_(source), tokens_(*source) {}

  Arrays read() {
    Arrays arrays;
    while (tokens_.peek().kind != TokenKind::kEnd) {
      if (tokens_.accept(";")) continue;
      const bool named = tokens_.peek().kind == TokenKind::kName || tokens_.peek().kind == TokenKind::kString;
      if (!named || tokens_.peek_second().is("(")) {
        tokens_.fail_expected(
            "an assignment such as `N <- 10`",
            {.help = "data must be in R's dump format; write it with dump(c(\"N\", \"y\"), \"data.R\")"});
      }
      const Token name = tokens_.take();
      name_ = name.text();
      if (!tokens_.accept("=")) tokens_.expect("<-", fmt::format("after the name `{:.40}`", name_));
      Array array;
      append_value(array);
      if (array.extents.empty()) array.extents = {static_cast<int>(array.values.size())};
      array.origin = name.span;
      array.source = source_;
      arrays[std::string(name_)] = std::move(array);
    }
    return arrays;
  }

 private:
  void append_value(Array& array) {
    const text::Lexer::Nesting nesting(tokens_);
    const Token& next = tokens_.peek();
    if (next.kind == TokenKind::kName && tokens_.peek_second().is("(")) {
      append_call(array);
    } else if (next.kind == TokenKind::kString || next.is("NA_character_")) {
      tokens_.take();
      array.numeric = false;
    } else if (!tokens_.accept("NULL")) {
      append_numbers(array);
    }
  }

  double number() {
    const double sign = tokens_.accept("-") ? -1 : 1;
    if (sign > 0) tokens_.accept("+");
    if (tokens_.peek().kind == TokenKind::kNumber) return sign * tokens_.take().number;
    const std::optional<double> named = named_number(tokens_.peek());
    if (!named) tokens_.fail_expected(fmt::format("a number in `{:.40}`", name_));
    tokens_.take();
    return sign * *named;
  }

  /// A number, or a sequence, which may count down.
  void append_numbers(Array& array) {
    const text::Span start = tokens_.peek().span;
    const double first = number();
    const double last = tokens_.accept(":") ? number() : first;
    const double steps =
        start.offset == tokens_.last().offset || first == last ? 0 : std::floor(std::abs(last - first));
    make_room(steps + 1, start);
    for (int i = 0; i <= static_cast<int>(steps); ++i) array.values.push_back(last < first ? first - i : first + i);
  }

  /// Counts over the whole file, since a short sequence can ask for any amount of memory.
  void make_room(double count, const text::Span& place) {
    numbers_ += count;
    if (count >= 0 && numbers_ <= 2.0 * kMaxElements && count <= kMaxElements) return;
    text::fail(place.through(tokens_.last()),
               fmt::format("`{:.40}` has an invalid length, or more than {} elements", name_, kMaxElements));
  }

  /// Calls `read(name)` at each argument's value. The name is empty where there is none.
  template <class Read>
  void arguments(const Read& read) {
    tokens_.take();
    if (tokens_.accept(")")) return;
    do {
      std::string_view name;
      if (tokens_.peek_second().is("=")) {
        name = tokens_.take().text();
        tokens_.take();
      }
      read(name);
    } while (tokens_.accept(","));
    if (!tokens_.accept(")")) {
      tokens_.fail_expected(fmt::format("`,` or `)` in `{:.40}`", name_),
                            {.help = tokens_.peek().kind == TokenKind::kEnd ? "the file seems to be cut short" : ""});
    }
  }

  void append_call(Array& array) {
    const Token function = tokens_.take();
    if (function.is("structure")) {
      append_structure(array);
    } else if (function.is("c") || function.is("list") || function.is("as.numeric") || function.is("as.double") ||
               function.is("as.integer")) {
      const auto first = std::ssize(array.values);
      arguments([&](std::string_view) { append_value(array); });
      if (function.is("as.integer")) {
        std::for_each(array.values.begin() + first, array.values.end(), [](double& x) { x = std::trunc(x); });
      }
      array.extents.clear();  // all of these drop dimensions in R
      array.numeric = array.numeric && !function.is("list");
    } else if (function.is("numeric") || function.is("integer") || function.is("logical") || function.is("character")) {
      arguments([&](std::string_view) {
        const double count = number();
        make_room(count, function.span);
        array.values.resize(array.values.size() + static_cast<std::size_t>(count));
      });
      array.numeric = array.numeric && !function.is("character");
    } else {
      text::fail(function.span, fmt::format("a data file cannot call {}", function.described()),
                 {.help = "the file is read, not run; run it in R and save the values with dump()"});
    }
  }

  void append_structure(Array& array) {
    const text::Span start = tokens_.last();
    Array dimensions;
    arguments([&](std::string_view name) {
      Array ignored;
      const bool is_dimensions = name == ".Dim" || name == "dim";
      append_value(name.empty() || name == ".Data" ? array : is_dimensions ? dimensions : ignored);
    });
    if (dimensions.values.empty() || !array.numeric) return;
    array.extents.clear();
    for (const double extent : dimensions.values) {
      if (!(extent >= 0 && extent <= kMaxElements && extent == std::floor(extent))) {
        text::fail(start, fmt::format("`{:.40}` has the invalid dimension {}", name_, extent));
      }
      array.extents.push_back(static_cast<int>(extent));
    }
    if (element_count(array.extents) != array.values.size()) {
      text::fail(start, fmt::format("`{:.40}` has {}, but its dimensions make it {}", name_,
                                    text::counted(array.values.size(), "value"), describe(array.extents)));
    }
  }

  text::SourcePtr source_;
  text::Lexer tokens_;
  std::string_view name_;
  double numbers_ = 0;
};

}  // namespace

Arrays read_r_dump(const text::SourcePtr& source) { return Reader(source).read(); }

}  // namespace manychain::data
