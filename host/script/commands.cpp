#include "host/script/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>

namespace manychain::script {
namespace {

using Kind = Command::Kind;

/// Words, by line. A word is quoted, a bracket, or runs to a space or comma outside square brackets.
std::vector<std::vector<text::Span>> split_words(const text::Source& source) {
  const std::string_view all = source.text;
  std::vector<std::vector<text::Span>> lines(1);
  for (std::size_t at = 0, end = 0; at < all.size(); at = end) {
    const auto through = [&](std::size_t from, std::string_view closer) {
      const std::size_t found = all.find(closer, from);
      if (found == std::string_view::npos)
        text::fail({&source, at, 1}, fmt::format("this is never closed by `{}`", closer));
      return found + closer.size();
    };
    end = at + 1;
    if (all[at] == '\n') {
      lines.emplace_back();
    } else if (all[at] == '#') {
      end = std::min(all.find('\n', at), all.size());
    } else if (all.substr(at).starts_with("/*")) {
      end = through(at + 2, "*/");
    } else if (std::isspace(static_cast<unsigned char>(all[at])) == 0 && all[at] != ',' && all[at] != ';') {
      if (all[at] == '"') {
        end = through(at + 1, "\"");
      } else if (all[at] != '(' && all[at] != ')') {
        end = std::min(all.find_first_of(" \t\n,;()[#", end), all.size());
        if (end < all.size() && all[end] == '[') end = through(end, "]");
      }
      lines.back().push_back({&source, at, end - at});
    }
  }
  std::erase_if(lines, [](const auto& words) { return words.empty(); });
  return lines;
}

class LineParser {
 public:
  explicit LineParser(const std::vector<text::Span>& words) : words_(words) {
    command_.span = words[0].through(words.back());
  }

  /// None if it changes nothing.
  std::optional<Command> parse() {
    if (accept("load") || accept("unload")) {
      constexpr std::array<std::string_view, 7> kStandard{"basemod", "bugs", "dic", "glm", "lecuyer", "mix", "msm"};
      if (std::ranges::count(kStandard, take("a module")) == 0)
        text::fail(words_[1], "only JAGS's standard modules can be loaded");
      return std::nullopt;
    }
    if (accept("set", "factory")) return std::nullopt;
    command_.kind = kind();
    while (next_ < words_.size()) option();
    return command_;
  }

 private:
  Kind kind() {
    if (accept("model", "clear")) return Kind::kClearModel;
    if (accept("data", "clear")) return Kind::kClearData;
    if (accept("compile")) return Kind::kCompile;
    if (accept("initialize")) return Kind::kInitialize;
    if (accept("update") || accept("adapt")) return with_number(Kind::kUpdate, 0);
    if (accept("set", "seed")) return with_number(Kind::kSeed, 0);
    if (accept("model", "in")) return with_subject(Kind::kModel, "a file");
    if (accept("data", "in")) return with_subject(Kind::kData, "a file");
    if (accept("parameters", "in") || accept("inits", "in")) return with_subject(Kind::kInits, "a file");
    if (accept("cd")) return with_subject(Kind::kFolder, "a folder");
    if (accept("monitor", "clear")) return with_subject(Kind::kUnmonitor, "a variable");
    if (accept("monitor", "set") || accept("monitor")) return with_subject(Kind::kMonitor, "a variable");
    if (accept("coda")) return with_subject(Kind::kCoda, "a variable or `*`");
    const text::Span name = words_.size() > 1 && words_[1].text() == "to" ? words_[0].through(words_[1]) : words_[0];
    text::fail(name, fmt::format("the command `{}` is not supported", name.text()),
               {.help = "scripts may read, compile, update and monitor a model, and write CODA files"});
  }

  /// `name(value)`
  void option() {
    const text::Span name = words_[next_];
    const auto is = [&](std::string_view word, Kind kind) { return command_.kind == kind && accept(word, "("); };
    if (is("nchains", Kind::kCompile) || is("thin", Kind::kMonitor)) {
      with_number(command_.kind, 1);
    } else if (is("stem", Kind::kCoda)) {
      command_.stem = take("a stem");
    } else if (is("by", Kind::kUpdate) || is("chain", Kind::kInits)) {
      take("a number");
    } else if (!is("type", Kind::kMonitor)) {
      text::fail(name, fmt::format("this command takes no `{}`", name.text()));
    } else if (take("a type") != "trace") {
      text::fail(words_[next_ - 1], "only monitors of the type `trace` are supported",
                 {.help = "the summary has every mean and sd"});
    }
    if (!accept(")")) text::fail(name, "expected `)` after this option's value");
  }

  Kind with_subject(Kind kind, std::string_view what) {
    command_.subject = take(what);
    return kind;
  }

  Kind with_number(Kind kind, std::int64_t least) {
    const std::string word = take("a number");
    const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), command_.number);
    if (error != std::errc{} || stop != word.data() + word.size() || command_.number < least ||
        command_.number > INT32_MAX)
      text::fail(words_[next_ - 1], fmt::format("expected a whole number from {} to {}", least, INT32_MAX));
    return kind;
  }

  template <class... Words>
  bool accept(Words... expected) {
    std::size_t at = next_;
    if (!((at < words_.size() && words_[at++].text() == expected) && ...)) return false;
    next_ = at;
    return true;
  }

  std::string take(std::string_view what) {
    if (next_ == words_.size()) text::fail(words_.back(), fmt::format("expected {} after this", what));
    const std::string_view word = words_[next_++].text();
    return std::string(word[0] == '"' ? word.substr(1, word.size() - 2) : word);
  }

  const std::vector<text::Span>& words_;
  std::size_t next_ = 0;
  Command command_;
};

}  // namespace

std::vector<Command> parse_script(const text::Source& source) {
  std::vector<Command> commands;
  for (const std::vector<text::Span>& words : split_words(source)) {
    if (words[0].text() == "exit") break;
    if (std::optional<Command> command = LineParser(words).parse()) commands.push_back(std::move(*command));
  }
  return commands;
}

}  // namespace manychain::script
