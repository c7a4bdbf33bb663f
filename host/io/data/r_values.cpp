#include "host/io/data/r_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "host/io/data/r_syntax.hpp"

namespace manychain::data {
namespace {

using text::Token;
using text::TokenKind;

std::optional<double> named_number(const Token& token) {
  if (token.is("NA") || token.is("NA_real_") || token.is("NA_integer_") || token.is("NaN")) return kMissing;
  if (token.is("TRUE") || token.is("T")) return 1;
  if (token.is("FALSE") || token.is("F")) return 0;
  if (token.is("Inf")) return std::numeric_limits<double>::infinity();
  return std::nullopt;
}

[[noreturn]] void give_up(Fault fault) { throw RValueReader::Unreadable{std::move(fault)}; }

/// Other escapes stay as they are written.
std::string without_escapes(std::string_view written) {
  std::string text;
  for (std::size_t i = 0; i < written.size(); ++i) {
    if (written[i] == '\\' && written.find_first_of("\\\"'", i + 1) == i + 1) ++i;
    text += written[i];
  }
  return text;
}

}  // namespace

std::vector<std::string> strings_at(text::Lexer ahead) {
  const bool is_vector = ahead.accept("c") && ahead.accept("(");
  std::vector<std::string> strings;
  do {
    if (is_vector && ahead.peek_second().is("=")) {
      ahead.take();
      ahead.take();
    }
    const Token next = ahead.take();
    if (next.kind != TokenKind::kString && !next.is("NA") && !next.is("NA_character_")) return {};
    strings.push_back(next.kind == TokenKind::kString ? without_escapes(next.text()) : "");
  } while (is_vector && ahead.accept(","));
  return !is_vector || ahead.accept(")") ? strings : std::vector<std::string>{};
}

Array RValueReader::read(const Context& context) {
  context_ = context;
  tagged_ = has_plain_dim_ = false;
  depth_ = 0;
  longest_number_ = 0;
  Array array;
  append_value(array);
  if (array.extents.empty()) array.extents = {static_cast<int>(array.values.size())};
  return array;
}

Fault RValueReader::unexpected(std::string_view expected, const char* help) const {
  const Token& next = tokens_.peek();
  const text::Span& last = tokens_.last();
  const bool at_end = next.kind == TokenKind::kEnd;
  return {at_end ? text::Span{last.source, last.offset + last.length, 0} : next.span,
          fmt::format("expected {} in `{:.40}`, but found {}", expected, context_.name, next.described()),
          {.help = at_end ? "the file seems to be cut short" : help}};
}

/// Calls `read(name)` at each argument's value. The name is empty where there is none.
template <class Read>
void RValueReader::arguments(const Read& read) {
  tokens_.take();
  if (tokens_.accept(")")) return;
  do {
    std::string_view name;
    // OpenBUGS also takes a space after the dot.
    const bool is_split = tokens_.peek_second().is("Dim") && tokens_.accept(".");
    if (tokens_.peek_second().is("=")) {
      name = tokens_.take().text();
      if (is_split) name = ".Dim";
      tokens_.take();
    }
    read(name);
  } while (tokens_.accept(","));
  if (!tokens_.accept(")")) give_up(unexpected("`,` or `)`"));
}

void RValueReader::append_value(Array& array) {
  const Token& next = tokens_.peek();
  if (++depth_ > text::kMaxNesting) give_up({next.span, fmt::format("nested more than {} deep", text::kMaxNesting)});
  if (next.kind == TokenKind::kName && tokens_.peek_second().is("(")) {
    append_call(array);
  } else if (next.kind == TokenKind::kString || next.is("NA_character_")) {
    tokens_.take();
    array.numeric = false;
  } else if (!tokens_.accept("NULL")) {
    append_numbers(array);
  }
  --depth_;
}

double RValueReader::number() {
  const double sign = tokens_.accept("-") ? -1 : 1;
  if (sign > 0) tokens_.accept("+");
  if (tokens_.peek().kind == TokenKind::kNumber) {
    const std::string_view written = tokens_.peek().text();
    longest_number_ = std::max(longest_number_, written.starts_with("0x") ? std::string_view::npos : written.size());
    return sign * tokens_.take().number;
  }
  const std::optional<double> named = named_number(tokens_.peek());
  const bool is_variable = context_.scope != nullptr && context_.scope->contains(tokens_.peek().text());
  if (!named || is_variable) give_up(unexpected("a number", is_variable ? kNotRun : ""));
  tokens_.take();
  return sign * *named;
}

/// A number, or a sequence, which may count down.
void RValueReader::append_numbers(Array& array) {
  const text::Span start = tokens_.peek().span;
  const double first = number();
  const bool is_sequence = tokens_.accept(":");
  const double last = is_sequence ? number() : first;
  const double steps = is_sequence ? std::floor(std::abs(last - first)) : 0;
  make_room(array, steps + 1, start);
  array.values.push_back(first);  // a zero keeps its sign
  for (int i = 1; i <= static_cast<int>(steps); ++i) array.values.push_back(last < first ? first - i : first + i);
}

/// Counts over the whole file, since a short sequence can ask for any amount of memory.
void RValueReader::make_room(const Array& array, double count, const text::Span& place) {
  const double size = static_cast<double>(array.values.size()) + count;
  if (!(count >= 0 && numbers_ + count <= 2.0 * kMaxElements && size <= kMaxElements)) {
    give_up({place.through(tokens_.last()),
             fmt::format("`{:.40}` has an invalid length, or more than {} elements", context_.name, kMaxElements)});
  }
  numbers_ += count;
}

void RValueReader::append_call(Array& array) {
  const Token function = tokens_.take();
  if (function.is("structure")) {
    append(array, structure(), function.span);
  } else if (function.is("c") || function.is("list") || function.is("as.numeric") || function.is("as.double") ||
             function.is("as.integer")) {
    const auto first = std::ssize(array.values);
    arguments([&](std::string_view) { append_value(array); });
    if (function.is("as.integer")) {
      std::for_each(array.values.begin() + first, array.values.end(), [](double& x) { x = std::trunc(x); });
    }
    array.extents.clear();  // all of these drop dimensions in R
    array.levels.clear();
    array.numeric = array.numeric && !function.is("list");
  } else if (function.is("numeric") || function.is("integer") || function.is("logical") || function.is("character")) {
    arguments([&](std::string_view) {
      const double count = number();
      make_room(array, count, function.span);
      array.values.resize(array.values.size() + static_cast<std::size_t>(count));
    });
    array.numeric = array.numeric && !function.is("character");
  } else if (function.is("function")) {
    give_up({function.span, fmt::format("`{:.40}` holds a function, not numbers", context_.name)});
  } else {
    give_up({function.span, fmt::format("a data file cannot call {}", function.described()), {.help = kNotRun}});
  }
}

void RValueReader::append(Array& array, Array part, const text::Span& place) {
  array.numeric = array.numeric && part.numeric;
  array.extents = std::move(part.extents);
  if (array.values.empty()) {
    array.values = std::move(part.values);
    array.levels = std::move(part.levels);
  } else {
    make_room(array, static_cast<double>(part.values.size()), place);
    array.values.insert(array.values.end(), part.values.begin(), part.values.end());
  }
}

Array RValueReader::structure() {
  const text::Span start = tokens_.last();
  Array array;
  Array dimensions;
  Names kinds;
  std::vector<std::string> levels;
  std::vector<Array> columns;  // if it is a list
  bool has_values = false;
  arguments([&](std::string_view name) {
    if (name.empty() || name == ".Data") {
      if (std::exchange(has_values, true)) give_up(unexpected("a named attribute such as `dim =`"));
      tagged_ = tagged_ || !name.empty();
      if (!tokens_.peek().is("list") || !tokens_.peek_second().is("(")) return append_value(array);
      tokens_.take();
      array.numeric = false;
      arguments([&](std::string_view) {
        Array& column = columns.emplace_back();
        column.origin = tokens_.peek().span;
        append_value(column);
      });
    } else if (name == ".Dim" || name == "dim") {
      has_plain_dim_ = name == "dim";
      append_value(dimensions);
    } else if (name == "class") {
      kinds = classes();
    } else {
      if (name == "levels" || name == ".Label") levels = strings_at(tokens_);
      if (!skip_expression(tokens_, true)) give_up(unexpected("`,` or `)`"));
    }
  });
  if (kinds.contains("data.frame") && context_.is_used && !array.numeric) return join_columns(columns, start);
  if (!array.numeric) return array;
  if (kinds.contains("booltype")) {
    give_up({start, fmt::format("`{:.40}` holds packed bits", context_.name), {.help = "save it with as.logical"}});
  }
  if (kinds.contains("integer64")) decode_integer64(array, start);
  if (kinds.contains("factor")) array.levels = std::move(levels);
  if (!dimensions.values.empty()) set_extents(array, dimensions, start);
  return array;
}

Names RValueReader::classes() {
  text::Lexer behind = tokens_;
  if (!skip_expression(tokens_, true)) give_up(unexpected("`,` or `)`"));
  Names names;
  for (; behind.peek().span.offset < tokens_.peek().span.offset; behind.take()) {
    if (behind.peek().kind == TokenKind::kString) names.emplace(behind.peek().text());
  }
  return names;
}

void RValueReader::set_extents(Array& array, const Array& dimensions, const text::Span& place) const {
  array.extents.clear();
  for (const double extent : dimensions.values) {
    if (!(extent >= 0 && extent <= kMaxElements && extent == std::floor(extent)))
      give_up({place, fmt::format("`{:.40}` has the invalid dimension {}", context_.name, extent)});
    array.extents.push_back(static_cast<int>(extent));
  }
  if (element_count(array.extents) == array.values.size()) return;
  give_up({place, fmt::format("`{:.40}` has {}, but its dimensions make it {}", context_.name,
                              text::counted(array.values.size(), "value"), describe(array.extents))});
}

/// The package bit64 keeps an integer in the bits of a double. Those of NA read as -0, and those of negative integers
/// as NaN, so R's writers lose some.
void RValueReader::decode_integer64(Array& array, const text::Span& place) const {
  constexpr std::size_t kRoundedLength = std::string_view("4.94065645841247e-324").size();
  constexpr std::int64_t kLargestInRoundedForm = 100'000'000'000'000;
  const bool is_rounded = context_.from_dput ? longest_number_ <= kRoundedLength : longest_number_ == kRoundedLength;
  for (double& x : array.values) {
    const auto integer = std::bit_cast<std::int64_t>(x);
    const char* loss = nullptr;
    if (is_rounded && integer == 0) loss = "dput writes its NA and its 0 alike";
    if (is_rounded && integer > kLargestInRoundedForm) loss = "dput rounds its large values";
    if (std::isnan(x)) loss = "R writes its negative values as NaN";
    if (loss != nullptr) {
      give_up({place,
               fmt::format("`{:.40}` holds integer64 values, and {}", context_.name, loss),
               {.help = "save it with as.numeric"}});
    }
    x = integer == std::numeric_limits<std::int64_t>::min() ? kMissing : static_cast<double>(integer);
  }
}

/// A factor gives its codes, and a matrix all its columns.
Array RValueReader::join_columns(const std::vector<Array>& columns, const text::Span& place) const {
  const auto rows_of = [](const Array& column) {
    return column.extents.empty() ? static_cast<int>(column.values.size()) : column.extents[0];
  };
  Array matrix;
  matrix.extents = {columns.empty() ? 0 : rows_of(columns[0]), 0};
  for (const Array& column : columns) {
    if (!column.numeric || column.extents.size() > 2) {
      give_up({column.origin,
               fmt::format("this column of the data frame `{:.40}` is not numbers", context_.name),
               {.help = "leave it out, or make it a factor, which stands for its codes"}});
    }
    if (rows_of(column) != matrix.extents[0])
      give_up({column.origin, fmt::format("the columns of `{:.40}` differ in length", context_.name)});
    const int width = column.extents.size() == 2 ? column.extents[1] : 1;
    if (matrix.values.size() + column.values.size() > kMaxElements ||
        static_cast<std::size_t>(matrix.extents[1] += width) > kMaxElements)
      give_up({place, fmt::format("`{:.40}` has more than {} elements", context_.name, kMaxElements)});
    matrix.values.insert(matrix.values.end(), column.values.begin(), column.values.end());
  }
  return matrix;
}

}  // namespace manychain::data
