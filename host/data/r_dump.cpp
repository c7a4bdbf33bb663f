#include "host/data/r_dump.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "host/text/lexer.hpp"

namespace manychain::data {
namespace {

using text::Token;
using text::TokenKind;

constexpr const char* kNotRun = "the file is read, not run; run it in R and save the values with dump()";

std::optional<double> named_number(const Token& token) {
  if (token.is("NA") || token.is("NA_real_") || token.is("NA_integer_") || token.is("NaN")) return kMissing;
  if (token.is("TRUE") || token.is("T")) return 1;
  if (token.is("FALSE") || token.is("F")) return 0;
  if (token.is("Inf")) return std::numeric_limits<double>::infinity();
  return std::nullopt;
}

class Reader {
 public:
  Reader(const text::SourcePtr& source, ArrayOrder order) : source_(source), tokens_(*source), order_(order) {}

  Arrays read() {
    while (tokens_.peek().kind != TokenKind::kEnd) {
      if (tokens_.accept(";")) continue;
      if (at_call("list") || at_call("structure")) {
        read_members();
        continue;
      }
      const bool named = tokens_.peek().kind == TokenKind::kName || tokens_.peek().kind == TokenKind::kString;
      if (!named || tokens_.peek_second().is("(")) {
        tokens_.fail_expected("an assignment such as `N <- 10`", {.help = kNotRun});
      }
      const Token name = tokens_.take();
      name_ = name.text();
      if (!tokens_.accept("=")) tokens_.expect("<-", fmt::format("after the name `{:.40}`", name_));
      if (arrays_.empty() && at_whole_list()) {
        read_members();
      } else {
        Array array = variable(name);
        arrays_[std::string(name.text())] = std::move(array);
      }
    }
    return std::move(arrays_);
  }

  void tell_orders(std::vector<std::string>& notes) const {
    for (const auto& [how, names] : orders_) {
      notes.push_back(fmt::format("{}: note: read {} {}", source_->name, text::listed(names), how));
    }
  }

 private:
  [[nodiscard]] bool at_call(std::string_view function) const {
    return tokens_.peek().is(function) && tokens_.peek_second().is("(");
  }

  /// Whether the rest of the file is one named list, as when R dumps the list that it hands to JAGS.
  [[nodiscard]] bool at_whole_list() const {
    text::Lexer ahead = tokens_;
    int depth = 0;
    if (ahead.accept("structure") && ahead.accept("(")) ++depth;
    if (!ahead.accept("list") || !ahead.accept("(") || !ahead.peek_second().is("=")) return false;
    for (++depth; depth > 0 && ahead.peek().kind != TokenKind::kEnd; ahead.take()) {
      if (ahead.peek().is("(")) ++depth;
      if (ahead.peek().is(")")) --depth;
    }
    ahead.accept(";");
    return ahead.peek().kind == TokenKind::kEnd;
  }

  /// A list, which `structure` wraps in a data frame or in what older R writes.
  void read_members() {
    const bool is_wrapped = tokens_.accept("structure") && tokens_.accept("(");
    if (!at_call("list")) tokens_.fail_expected("a list of named values, such as `list(N = 10)`");
    tokens_.take();
    tokens_.take();
    in_list_ = true;
    while (!tokens_.accept(")")) {
      if (!tokens_.peek_second().is("=")) {
        tokens_.fail_expected("a named value such as `N = 10`",
                              {.help = at_call("list") ? "give each chain's list in a file of its own" : ""});
      }
      const Token name = tokens_.take();
      tokens_.take();
      Array array = variable(name);
      insert(arrays_, std::string(name.text()), std::move(array));
      if (!tokens_.accept(",") && !tokens_.peek().is(")")) fail_in_value("`,` or `)`");
    }
    in_list_ = false;
    if (!is_wrapped) return;
    while (tokens_.accept(",")) {
      tokens_.take();
      tokens_.expect("=", "after the name of an attribute");
      Array ignored;
      append_value(ignored);
    }
    tokens_.expect(")", "to close `structure(`");
  }

  Array variable(const Token& name) {
    name_ = name.text();
    tagged_ = false;
    Array array;
    append_value(array);
    if (array.extents.empty()) array.extents = {static_cast<int>(array.values.size())};
    array.origin = name.span;
    array.source = source_;
    if (array.numeric && std::ranges::count_if(array.extents, [](int extent) { return extent > 1; }) > 1) order(array);
    return array;
  }

  /// WinBUGS fills arrays by rows and R by columns, in nearly the same words. Only WinBUGS writes `.Data =` in a list.
  void order(Array& array) {
    const bool in_doubt = in_list_ || tagged_;
    const bool by_rows = order_ == ArrayOrder::kAuto ? in_list_ && tagged_ : in_doubt && order_ == ArrayOrder::kRow;
    if (by_rows) make_column_major(array);
    std::string_view how = by_rows ? "row by row, as asked" : "column by column, as asked";
    if (!in_doubt) {
      if (order_ != ArrayOrder::kRow) return;
      how = "column by column, since --array-order does not apply to R's dump format";
    } else if (order_ == ArrayOrder::kAuto) {
      how = by_rows ? "row by row, as WinBUGS does; --array-order column overrides that"
                    : "column by column, as R does; --array-order row overrides that";
    }
    orders_[how].push_back(fmt::format("`{:.40}`", name_));
  }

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

  [[noreturn]] void fail_in_value(std::string_view expected, const char* help = "") const {
    tokens_.fail_expected(fmt::format("{} in `{:.40}`", expected, name_),
                          {.help = tokens_.peek().kind == TokenKind::kEnd ? "the file seems to be cut short" : help});
  }

  double number() {
    const double sign = tokens_.accept("-") ? -1 : 1;
    if (sign > 0) tokens_.accept("+");
    if (tokens_.peek().kind == TokenKind::kNumber) return sign * tokens_.take().number;
    const std::optional<double> named = named_number(tokens_.peek());
    const bool is_variable = !in_list_ && arrays_.contains(tokens_.peek().text());  // R lets a file assign to T and F
    if (!named || is_variable) fail_in_value("a number", is_variable ? kNotRun : "");
    tokens_.take();
    return sign * *named;
  }

  /// A number, or a sequence, which may count down.
  void append_numbers(Array& array) {
    const text::Span start = tokens_.peek().span;
    const double first = number();
    const bool is_sequence = tokens_.accept(":");
    const double last = is_sequence ? number() : first;
    const double steps = is_sequence ? std::floor(std::abs(last - first)) : 0;
    make_room(array, steps + 1, start);
    for (int i = 0; i <= static_cast<int>(steps); ++i) array.values.push_back(last < first ? first - i : first + i);
  }

  /// Counts over the whole file, since a short sequence can ask for any amount of memory.
  void make_room(const Array& array, double count, const text::Span& place) {
    numbers_ += count;
    const double size = static_cast<double>(array.values.size()) + count;
    if (count >= 0 && numbers_ <= 2.0 * kMaxElements && size <= kMaxElements) return;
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
    if (!tokens_.accept(")")) fail_in_value("`,` or `)`");
  }

  void append_call(Array& array) {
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
      array.numeric = array.numeric && !function.is("list");
    } else if (function.is("numeric") || function.is("integer") || function.is("logical") || function.is("character")) {
      arguments([&](std::string_view) {
        const double count = number();
        make_room(array, count, function.span);
        array.values.resize(array.values.size() + static_cast<std::size_t>(count));
      });
      array.numeric = array.numeric && !function.is("character");
    } else {
      text::fail(function.span, fmt::format("a data file cannot call {}", function.described()), {.help = kNotRun});
    }
  }

  void append(Array& array, Array part, const text::Span& place) {
    array.numeric = array.numeric && part.numeric;
    array.extents = std::move(part.extents);
    if (array.values.empty()) {
      array.values = std::move(part.values);
    } else {
      make_room(array, static_cast<double>(part.values.size()), place);
      array.values.insert(array.values.end(), part.values.begin(), part.values.end());
    }
  }

  Array structure() {
    const text::Span start = tokens_.last();
    Array array;
    Array dimensions;
    bool has_values = false;
    arguments([&](std::string_view name) {
      if (name.empty() || name == ".Data") {
        if (std::exchange(has_values, true)) fail_in_value("a named attribute such as `dim =`");
        tagged_ = tagged_ || !name.empty();
        append_value(array);
      } else {
        Array ignored;
        append_value(name == ".Dim" || name == "dim" ? dimensions : ignored);
      }
    });
    if (dimensions.values.empty() || !array.numeric) return array;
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
    return array;
  }

  text::SourcePtr source_;
  text::Lexer tokens_;
  ArrayOrder order_;
  Arrays arrays_;
  std::map<std::string_view, std::vector<std::string>> orders_;  // the names that were read in each way
  std::string_view name_;
  bool in_list_ = false;
  bool tagged_ = false;  // this variable has `.Data =`
  double numbers_ = 0;
};

}  // namespace

Arrays read_r_dump(const text::SourcePtr& source, ArrayOrder order, std::vector<std::string>& notes) {
  Reader reader(source, order);
  Arrays arrays = reader.read();
  reader.tell_orders(notes);
  return arrays;
}

}  // namespace manychain::data
