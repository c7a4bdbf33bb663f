#include "host/io/data/r_dump.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "host/io/data/r_syntax.hpp"
#include "host/io/data/r_values.hpp"

namespace manychain::data {
namespace {

using text::Token;
using text::TokenKind;

class Reader {
 public:
  Reader(const text::SourcePtr& source, ArrayOrder order, const Usage& usage, std::vector<std::string>& notes)
      : source_(source),
        tokens_(*source, text::Language::kR),
        order_(order),
        used_(usage.names),
        no_matrices_(usage.no_matrices),
        is_for_winbugs_(usage.is_for_winbugs),
        notes_(notes) {}

  Arrays read() {
    while (tokens_.peek().kind != TokenKind::kEnd) {
      // WinBUGS reads nothing after the end of a list, so its files have spare brackets there.
      if (tokens_.accept(";") || (is_for_winbugs_ && from_dput_ && tokens_.accept(")"))) continue;
      from_dput_ = at_call("list") || at_call("structure");
      if (from_dput_) {
        read_members();
        continue;
      }
      const bool named = tokens_.peek().kind == TokenKind::kName || tokens_.peek().kind == TokenKind::kString;
      if (!named || tokens_.peek_second().is("(")) {
        tokens_.fail_expected("an assignment such as `N <- 10`", {.help = kNotRun});
      }
      const Token name = tokens_.take();
      if (!tokens_.accept("=")) tokens_.expect("<-", fmt::format("after the name `{:.40}`", name.text()));
      if (arrays_.empty() && gives_members(name)) {
        read_members();
      } else {
        Array array = variable(name);
        arrays_[std::string(name.text())] = std::move(array);
      }
    }
    for (const auto& [how, names] : orders_)
      notes_.push_back(fmt::format("{}: note: read {} {}", source_->name, text::listed(names), how));
    return std::move(arrays_);
  }

 private:
  [[nodiscard]] bool at_call(std::string_view function) const {
    return tokens_.peek().is(function) && tokens_.peek_second().is("(");
  }

  /// Whether the rest of the file is one named list, as when R dumps the list that it hands to JAGS. A data frame whose
  /// own name the model uses is a matrix instead, unless that name is a member's or cannot be a matrix's.
  bool gives_members(const Token& name) {
    text::Lexer ahead = tokens_;
    const bool is_wrapped = ahead.accept("structure") && ahead.accept("(");
    text::Lexer list = ahead;
    if (!ahead.accept("list") || !ahead.accept("(") || !ahead.peek_second().is("=")) return false;
    ahead = tokens_;
    if (!skip_expression(ahead, false)) return true;  // and the fault is found among the members
    ahead.accept(";");
    if (ahead.peek().kind != TokenKind::kEnd) return false;
    if (!used_.contains(name.text())) return true;
    const Names members = skip_expression(list, true, used_).value_or(Names{});
    if (members.empty()) return false;
    if (!is_wrapped || members.contains(name.text()) || no_matrices_.contains(name.text())) return true;
    text::fail(name.span, fmt::format("the model uses both `{}` and its column `{}`", name.text(), *members.begin()),
               {.help = "rename the frame to use its columns, or that column to use the frame as a matrix"});
  }

  /// A list, which `structure` wraps in a data frame or in what older R writes.
  void read_members() {
    const bool is_wrapped = tokens_.accept("structure") && tokens_.accept("(");
    if (!at_call("list")) tokens_.fail_expected("a list of named values, such as `list(N = 10)`");
    tokens_.take();
    tokens_.take();
    in_list_ = true;
    const Token first = tokens_.peek();
    Array* named = nullptr;  // the last member that has a name
    while (!tokens_.accept(")")) {
      if (tokens_.peek_second().is("=")) {
        named = &read_member();
      } else {
        skip_unnamed(named);
      }
      if (!tokens_.accept(",") && !tokens_.peek().is(")")) tokens_.fail_expected("`,` or `)`");
    }
    if (named == nullptr && !first.is(")")) {
      text::fail(first.span, fmt::format("expected a named value such as `N = 10`, but found {}", first.described()),
                 {.help = first.is("list") ? "give each chain's list in a file of its own" : ""});
    }
    in_list_ = false;
    if (!is_wrapped) return;
    while (tokens_.accept(",")) {
      tokens_.take();
      tokens_.expect("=", "after the name of an attribute");
      if (!skip_expression(tokens_, true)) tokens_.fail_expected("`,` or `)` after an attribute");
    }
    tokens_.expect(")", "to close `structure(`");
  }

  Array& read_member() {
    const Token name = tokens_.take();
    tokens_.take();
    insert(arrays_, std::string(name.text()), variable(name));
    return arrays_.find(name.text())->second;
  }

  /// Numbers without a name may have slipped out of the member `before` them.
  void skip_unnamed(Array* before) {
    const text::Lexer start = tokens_;
    const bool is_stray = holds_numbers(start);
    if (!skip_expression(tokens_, true) || (is_stray && before == nullptr))
      start.fail_expected("a named value such as `N = 10`");
    if (!is_stray || !before->numeric) return;
    before->spoil({start.peek().span,
                   fmt::format("this number has no name, and may belong to `{:.40}`", before->origin.text()),
                   {.help = "put c( ) around all elements of a vector, or give this value a name"}});
  }

  static bool holds_numbers(text::Lexer ahead) {
    try {
      return !RValueReader(ahead).read({"", true, true, nullptr}).values.empty();
    } catch (const RValueReader::Unreadable&) {
      return false;
    }
  }

  [[nodiscard]] bool at_end_of_value() const {
    const Token& next = tokens_.peek();
    if (in_list_) return next.is(",") || next.is(")");
    return next.starts_line || next.kind == TokenKind::kEnd || next.is(";") ||
           (next.kind != TokenKind::kSymbol && (tokens_.peek_second().is("<-") || tokens_.peek_second().is("=")));
  }

  Array variable(const Token& name) {
    const text::Lexer start = tokens_;
    Array array;
    try {
      array = values_.read({name.text(), used_.contains(name.text()), from_dput_, in_list_ ? nullptr : &arrays_});
      if (!at_end_of_value())
        array.spoil(in_list_ ? values_.unexpected("`,` or `)`") : values_.unexpected("the end of the line", kNotRun));
    } catch (const RValueReader::Unreadable& unreadable) {
      array.spoil(unreadable.fault);
    }
    array.origin = name.span;
    array.source = source_;
    if (!array.numeric) {
      text::Lexer end = start;
      std::optional<Names> members = skip_expression(end, in_list_, used_);
      if (members) array.members = std::move(*members);
      // Without the value's end, whatever follows it would go unread.
      if (!members || (in_list_ && end.peek().kind == TokenKind::kEnd)) array.raise_fault();
      if (array.fault) tokens_ = end;
      if (!array.fault && used_.contains(name.text())) keep_text(start, array);
    } else if (std::ranges::count_if(array.extents, [](int extent) { return extent > 1; }) > 1 && !is_frame(start)) {
      order(name, array);
    }
    return array;
  }

  static void keep_text(const text::Lexer& start, Array& array) {
    std::vector<std::string> strings = strings_at(start);
    const Extents extents{static_cast<int>(strings.size())};
    if (!strings.empty()) array.as_text = std::make_shared<const Text>(Text{extents, std::move(strings)});
  }

  static bool is_frame(text::Lexer ahead) {
    return ahead.accept("structure") && ahead.accept("(") && ahead.accept("list");
  }

  /// WinBUGS fills arrays by rows and R by columns, in nearly the same words. Only WinBUGS writes `.Data =` in a list,
  /// and only R writes `dim =`.
  void order(const Token& name, Array& array) {
    const bool tagged = values_.was_tagged();
    const bool in_doubt = in_list_ || tagged;
    const bool seems_by_rows = is_for_winbugs_ ? in_doubt && !values_.had_plain_dim() : in_list_ && tagged;
    const bool by_rows = order_ == ArrayOrder::kAuto ? seems_by_rows : in_doubt && order_ == ArrayOrder::kRow;
    if (by_rows) make_column_major(array);
    array.is_by_rows = by_rows;
    std::string_view how = by_rows ? "row by row, as asked" : "column by column, as asked";
    if (!in_doubt) {
      if (order_ != ArrayOrder::kRow) return;
      how = "column by column, since --array-order does not apply to R's dump format";
    } else if (order_ == ArrayOrder::kAuto) {
      how = by_rows ? "row by row, as WinBUGS does; --array-order column overrides that"
            : values_.had_plain_dim()
                ? "column by column, as R does; --array-order row overrides that"
                : "column by column, as R does; --array-order row overrides that, as does --dialect winbugs";
    }
    orders_[how].push_back(fmt::format("`{:.40}`", name.text()));
  }

  text::SourcePtr source_;
  text::Lexer tokens_;
  RValueReader values_{tokens_};
  ArrayOrder order_;
  const Names& used_;
  const Names& no_matrices_;
  bool is_for_winbugs_;
  std::vector<std::string>& notes_;
  Arrays arrays_;
  std::map<std::string_view, std::vector<std::string>> orders_;  // the names that were read in each way
  bool in_list_ = false;
  bool from_dput_ = false;
};

}  // namespace

Arrays read_r_dump(const text::SourcePtr& source, ArrayOrder order, const Usage& usage,
                   std::vector<std::string>& notes) {
  return Reader(source, order, usage, notes).read();
}

}  // namespace manychain::data
