#include "host/api/script/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "host/system/folders.hpp"
#include "host/system/paths.hpp"

namespace manychain::script {
namespace {

namespace fs = std::filesystem;
using Kind = Command::Kind;

/// A bare word runs to a space or a comma outside square brackets. A keyword may touch a quote or a `*`.
std::size_t end_of_word(std::string_view all, std::size_t start) {
  constexpr std::array<std::string_view, 6> kKeywords{"in", "cd", "run", "load", "unload", "coda"};
  std::size_t end = start + 1;
  for (; end < all.size() && !all.substr(end).starts_with("/*"); ++end) {
    if (std::string_view(" \t\n,;()[#<>").find(all[end]) != std::string_view::npos) break;
    if (std::string_view("\"'*").find(all[end]) != std::string_view::npos &&
        std::ranges::count(kKeywords, all.substr(start, end - start)) > 0)
      break;
  }
  const std::size_t next = all.find_first_not_of(" \t", end);
  return next != std::string_view::npos && all[next] == '[' ? next : end;
}

/// Words, by line, up to an `exit`. A word is quoted, a bracket, or bare. JAGS passes over the `<` and `>` that its
/// manual puts around a file.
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
    } else if (std::string_view(" \t\v\f,;<>").find(all[at]) == std::string_view::npos) {
      if (all[at] == '"' || all[at] == '\'') {
        end = through(at + 1, all.substr(at, 1));
      } else if (all[at] != '(' && all[at] != ')') {
        end = end_of_word(all, at);
        if (end < all.size() && all[end] == '[') end = through(end, "]");
      }
      lines.back().push_back({&source, at, end - at});
      if (lines.back()[0].text() == "exit") break;
    }
  }
  std::erase_if(lines, [](const auto& words) { return words.empty(); });
  return lines;
}

/// What the lines so far have led to.
struct Reading {
  Script script;
  fs::path folder;
  int depth = 0;  // of scripts that run others
  bool has_exited = false;
};

void read_lines(const fs::path& file, Reading& reading);

class LineParser {
 public:
  LineParser(const std::vector<text::Span>& words, Reading& reading) : words_(words), reading_(reading) {
    command_.span = words[0].through(words.back());
  }

  void parse() {
    if (accept("set", "factory") || accept("list") || accept("pwd") || accept("dir") || accept("ls")) return;
    if (accept("exit")) {
      reading_.has_exited = true;
    } else if (accept("load") || accept("unload")) {
      constexpr std::array<std::string_view, 7> kStandard{"basemod", "bugs", "dic", "glm", "lecuyer", "mix", "msm"};
      if (std::ranges::count(kStandard, take("a module")) == 0)
        text::fail(words_[1], "only JAGS's standard modules can be loaded");
    } else if (accept("cd")) {
      reading_.folder = take_last_path("a folder");
    } else if (accept("run")) {
      constexpr std::size_t kMostScripts = 10'000;
      constexpr int kDeepest = 20;
      if (reading_.depth == kDeepest || reading_.script.sources.size() == kMostScripts)
        text::fail(command_.span, "these scripts run each other without end");
      read_lines(take_last_path("a file"), reading_);
    } else {
      command_.kind = kind();
      if (command_.kind == Kind::kCoda) command_.file = reading_.folder / "CODA";
      while (next_ < words_.size()) option();
      reading_.script.commands.push_back(std::move(command_));
    }
  }

 private:
  Kind kind() {
    if (accept("model", "clear")) return Kind::kClearModel;
    if (accept("data", "clear")) return Kind::kClearData;
    if (accept("compile")) return Kind::kCompile;
    if (accept("initialize")) return Kind::kInitialize;
    if (accept("update") || accept("adapt") || accept("autoadapt") || accept("forceadapt"))
      return with_number(Kind::kUpdate, 0);
    if (accept("set", "seed")) return with_number(Kind::kSeed, 0);
    if (accept("model", "in")) return with_file(Kind::kModel);
    if (accept("data", "in")) return with_file(Kind::kData);
    if (accept("parameters", "in") || accept("inits", "in")) return with_file(Kind::kInits);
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
      command_.file = take_path("a stem");
    } else if (is("by", Kind::kUpdate) || is("chain", Kind::kInits)) {
      take("a number");
    } else if (!is("type", Kind::kMonitor) && !is("type", Kind::kUnmonitor)) {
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

  Kind with_file(Kind kind) {
    command_.file = take_path("a file");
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
    return std::string(word[0] == '"' || word[0] == '\'' ? word.substr(1, word.size() - 2) : word);
  }

  /// `~` is the user's home, and `~NAME` that of another.
  fs::path take_path(std::string_view what) {
    const std::string word = take(what);
    const std::size_t slash = std::min(word.find_first_of("/\\"), word.size());
    std::optional<fs::path> home = word.starts_with('~') ? system::home_of(word.substr(1, slash - 1)) : std::nullopt;
    if (!home) return reading_.folder / system::path_from(word);
    return *home += system::path_from(slash < word.size() ? word.substr(slash) : "/");
  }

  fs::path take_last_path(std::string_view what) {
    fs::path path = take_path(what);
    if (next_ < words_.size()) option();  // which refuses it
    return path;
  }

  const std::vector<text::Span>& words_;
  Reading& reading_;
  std::size_t next_ = 0;
  Command command_;
};

void read_lines(const fs::path& file, Reading& reading) {
  const text::SourcePtr source = reading.script.sources.emplace_back(text::read_source(file));
  ++reading.depth;
  for (const std::vector<text::Span>& words : split_words(*source)) {
    if (!reading.has_exited) LineParser(words, reading).parse();
  }
  --reading.depth;
}

}  // namespace

Script read_script(const fs::path& file) {
  Reading reading;
  read_lines(file, reading);
  return std::move(reading.script);
}

}  // namespace manychain::script
