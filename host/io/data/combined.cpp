#include "host/io/data/combined.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cctype>

#include "host/io/data/cells.hpp"

namespace manychain::data {
namespace {

using Label = Combined::Part::Label;

constexpr std::size_t kMostParts = 100;
constexpr std::size_t kNowhere = std::string_view::npos;

std::string_view before_comment(std::string_view line) { return line.substr(0, line.find('#')); }

/// Where `list(` starts in a line that has only a label or an assignment before it.
std::size_t start_of_list(std::string_view line) {
  line = before_comment(line);
  const std::size_t bracket = line.find('(');
  const std::string_view before = trimmed(line.substr(0, bracket));
  if (bracket == kNowhere || !before.ends_with("list")) return kNowhere;
  const auto start = static_cast<std::size_t>(before.data() - line.data()) + before.size() - 4;
  return start == 0 || std::isalnum(static_cast<unsigned char>(line[start - 1])) == 0 ? start : kNowhere;
}

/// As `x[] Y[,1] Y[,2]` is.
bool is_header(std::string_view line) {
  line = trimmed(before_comment(line));
  const std::size_t bracket = line.find('[');
  return line.ends_with(']') && line.find_first_of("~<=(") == kNowhere && bracket != kNowhere &&
         trimmed(line.substr(bracket + 1)).find_first_of(",]") == 0;
}

/// Only a few words make a label, since a sentence may speak of anything.
Label label_in(std::string_view text) {
  constexpr std::size_t kMostWords = 5;
  std::vector<std::string> words;
  boost::split(words, boost::to_lower_copy(std::string(text)), !boost::is_alpha());
  std::erase(words, "");
  const auto has = [&](std::initializer_list<std::string_view> known) {
    return std::ranges::find_first_of(words, known) != words.end();
  };
  const bool says_inits = has({"init", "inits", "initial", "initials", "starting"});
  const bool says_data = has({"data", "dataset", "constants", "consts"});
  if (words.size() > kMostWords || text.find('(') != kNowhere || says_inits == says_data) return Label::kNone;
  return says_inits ? Label::kInits : Label::kData;
}

class CombinedSplitter {
 public:
  explicit CombinedSplitter(const text::SourcePtr& file) : file_(file), text_(file->text) {}

  Combined split() {
    const std::size_t start = after_title();
    std::size_t end = 0;
    std::size_t at = find_first_part(start, end);
    if (at == kNowhere) return {start == 0 ? file_ : piece(start, text_.size()), {}};
    Combined result{piece(start, end), {}};
    for (at = end; at < text_.size();) {
      const std::string_view line = line_at(at);
      const std::size_t list = start_of_list(line);
      if (list == kNowhere && !is_header(line)) {
        take_label(line, false);
        at += line.size() + 1;
        continue;
      }
      if (result.parts.size() == kMostParts)
        text::fail(span(at, line.size()), fmt::format("a file can hold at most {} lists and tables", kMostParts));
      if (list != kNowhere) take_label(line.substr(0, list), true);
      const std::size_t first = list != kNowhere ? at + list : at;
      at = list != kNowhere ? end_of_list(first) : end_of_table(first);
      result.parts.push_back({piece(first, at), span(first, 0).line(), list != kNowhere ? label_ : Label::kData});
      // Initial values come in several lists, one for each chain.
      if (label_ == Label::kData) label_ = Label::kNone;
      has_heading_ = false;
    }
    return result;
  }

 private:
  [[nodiscard]] text::Span span(std::size_t offset, std::size_t length) const { return {file_.get(), offset, length}; }
  [[nodiscard]] std::string_view line_at(std::size_t at) const { return text_.substr(at, text_.find('\n', at) - at); }

  [[nodiscard]] text::SourcePtr piece(std::size_t first, std::size_t end) const {
    const std::size_t column = first == 0 ? 0 : first - 1 - text_.rfind('\n', first - 1);
    std::string text(span(first, 0).line() - 1, '\n');
    return text::make_source(file_->name, text.append(column, ' ').append(text_.substr(first, end - first)));
  }

  /// Lines of plain words above the one that starts with `model`.
  [[nodiscard]] std::size_t after_title() const {
    std::size_t start = kNowhere;
    bool has_words = false;
    for (std::size_t at = 0; at < text_.size(); at += line_at(at).size() + 1) {
      const std::string_view line = trimmed(before_comment(line_at(at)));
      if (boost::istarts_with(line, "model") &&
          trimmed(line.substr(5)).find_first_not_of("; ") == trimmed(line.substr(5)).find('{')) {
        has_words = has_words || start != kNowhere;
        start = at;
      } else if (line.starts_with("var") || line.find_first_of("~<=[*") != kNowhere) {
        break;
      } else if (!line.empty() && !line.starts_with('{')) {
        has_words = true;
        start = kNowhere;
      }
      if (line.find('{') != kNowhere) return has_words && start != kNowhere ? start : 0;
    }
    return 0;
  }

  /// The first that is outside all braces and below some. `end` is set to just after the last of those.
  std::size_t find_first_part(std::size_t start, std::size_t& end) const {
    int depth = 0;
    for (std::size_t at = start; at < text_.size(); ++at) {
      const bool is_free = depth == 0 && end > 0 && (at == end || text_[at - 1] == '\n');
      if (is_free && (start_of_list(line_at(at)) != kNowhere || is_header(line_at(at)))) return at;
      if (text_[at] == '#') at += line_at(at).size();
      if (at < text_.size() && text_.substr(at).starts_with("/*"))
        at = std::min(text_.find("*/", at + 2), text_.size());
      if (at >= text_.size()) break;
      if (text_[at] == '{') ++depth;
      if (text_[at] != '}' || --depth != 0) continue;
      const std::size_t next = text_.find_first_not_of(" \t\n", at + 1);
      end = next != kNowhere && text_[next] == ')' ? next + 1 : at + 1;  // which closes `nimbleCode(`
      at = end - 1;
    }
    return kNowhere;
  }

  [[nodiscard]] std::size_t end_of_list(std::size_t first) const {
    int depth = 0;
    for (std::size_t at = first; at < text_.size(); ++at) {
      if (text_[at] == '#')
        at += line_at(at).size() - 1;
      else if (text_[at] == '(')
        ++depth;
      else if (text_[at] == ')' && --depth == 0)
        return at + 1;
    }
    text::fail(span(first, 5), "this list is never closed");
  }

  [[nodiscard]] std::size_t end_of_table(std::size_t first) const {
    for (std::size_t at = first; at < text_.size(); at += line_at(at).size() + 1) {
      if (boost::iequals(trimmed(before_comment(line_at(at))), "END")) return at + line_at(at).size();
    }
    text::fail(span(first, line_at(first).size()), "this table has no line that says END");
  }

  void take_label(std::string_view line, bool precedes_list) {
    const std::string_view words = trimmed(before_comment(line));
    const bool has_code =
        words.find_first_of("~{}") != kNowhere || (!precedes_list && words.find_first_of("<=") != kNowhere);
    const bool has_numbers =
        words.find_first_of("0123456789") != kNowhere && words.find_first_not_of("0123456789.,-+eENA) \t") == kNowhere;
    if (has_code || has_numbers) {
      text::fail(span(static_cast<std::size_t>(words.data() - text_.data()), words.size()),
                 "this is in neither the model, a list nor a table",
                 {.help = "check the brackets above it, or make it a comment with #"});
    }
    // A heading counts before any comment.
    if (const Label heading = label_in(words); heading != Label::kNone) {
      label_ = heading;
      has_heading_ = true;
    } else if (const Label comment = label_in(line.substr(before_comment(line).size()));
               comment != Label::kNone && !has_heading_) {
      label_ = comment;
    }
  }

  const text::SourcePtr& file_;
  std::string_view text_;
  Label label_ = Label::kNone;
  bool has_heading_ = false;  // since the last part
};

}  // namespace

Combined split_combined(const text::SourcePtr& file) { return CombinedSplitter(file).split(); }

}  // namespace manychain::data
