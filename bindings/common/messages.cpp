#include "bindings/common/messages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <regex>

#include "bindings/common/arguments.hpp"
#include "manychain/errors.hpp"

namespace manychain::bindings {
namespace {

template <class Replacement>
std::string replaced(const std::string& text, const std::regex& pattern, const Replacement& replacement) {
  std::string result;
  auto rest = text.begin();
  for (std::sregex_iterator match(text.begin(), text.end(), pattern), end; match != end; ++match) {
    result += match->prefix().str() + replacement(*match);
    rest = (*match)[0].second;
  }
  return result.append(rest, text.end());
}

/// `next` is the word after the flag with its space, and may be its value. None if there is no such flag.
std::optional<std::string> as_argument(std::string flag, const std::string& next, Language language) {
  const bool is_r = language == Language::kR;
  const bool is_negated = flag.starts_with("no-");
  if (is_negated) flag.erase(0, 3);
  std::ranges::replace(flag, '-', '_');
  if (flag == "data" || flag == "inits" || flag == "monitor" || flag == "rows" || flag == "at" || flag == "response")
    return fmt::format("`{}`{}", flag, next);
  const auto with = [&](const std::string& value) { return fmt::format("`{}{}{}`", flag, is_r ? " = " : "=", value); };
  const std::string word = boost::trim_copy(next);
  std::optional<std::string> result;
  Request any;
  for_each_argument(any, [&]<class Member>(std::string_view name, Member& member) {
    if (name != flag) return;
    result = fmt::format("`{}`{}", flag, word == "FILE" ? "" : next);
    if constexpr (std::is_same_v<Member, bool>) {
      const std::string truth = is_negated ? "False" : "True";
      result = with(is_r ? boost::to_upper_copy(truth) : truth) + next;
    } else if constexpr (std::is_enum_v<Member>) {
      if (std::ranges::count(detail::words_of(member), word) > 0) result = with('"' + word + '"');
    } else if (!word.empty() && boost::all(word, boost::is_digit())) {
      result = with(word);
    }
  });
  return result;
}

std::string with_arguments(const std::string& line, Language language) {
  static const std::regex flag(R"((^| )--([a-z-]{1,20})(:1:\d{1,9})?( \w{1,20})?)");
  static const std::regex in_memory(R"((at )?<(data|inits|state|at)(?: (\d{1,9}))?>:1(:\d{1,9})?)");
  const char* const on_levels = language == Language::kR ? "by making it a factor" : "by making it a Categorical";
  const std::string worded =
      replaced(boost::replace_all_copy(line, "with --levels", on_levels), flag, [&](const std::smatch& match) {
        const std::optional<std::string> argument = as_argument(match[2], match[4], language);
        return argument ? match[1].str() + *argument : match.str();
      });
  return replaced(worded, in_memory, [](const std::smatch& match) {
    const std::string set = match[3].matched && match[3] != "1" ? fmt::format(" (set {})", match[3].str()) : "";
    return fmt::format("{}`{}`{}", match[1].matched ? "in " : "", match[2].str(), set);
  });
}

std::string without_files(std::string line, bool has_source) {
  boost::replace_all(line, "<model>:", "model:");
  boost::replace_all(line, "<model>", "the model");
  boost::replace_all(line, "to a data file", "to `data`");
  if (!has_source) boost::erase_all(line, " from this file");
  return line;
}

bool is_routine(const std::string& note) {
  return note.starts_with("note: using the") || note.starts_with("note: staying on the") ||
         note.starts_with("note: resuming from");
}

}  // namespace

std::string reworded(const std::string& message, Language language) {
  static const std::regex severity("(^|: )(error|warning|note): ");
  static const std::regex quoted(R"(^ {0,5}\d{0,9} \| )");
  std::vector<std::string> lines;
  boost::split(lines, message, boost::is_any_of("\n"));
  // Arrays in memory have no line to quote.
  const bool has_source =
      !message.starts_with("<data>") && !message.starts_with("<inits ") && !message.starts_with("<at>");
  lines[0] = std::regex_replace(lines[0], severity, "$1", std::regex_constants::format_first_only);
  std::vector<std::string> result;
  for (const std::string& line : lines) {
    if (!std::regex_search(line, quoted)) {
      result.push_back(without_files(with_arguments(line, language), has_source));
    } else if (has_source) {
      result.push_back(line);
    }
  }
  return boost::join(result, "\n");
}

std::vector<std::string> reworded(std::vector<std::string> messages, Language language) {
  for (std::string& message : messages) message = reworded(message, language);
  return messages;
}

Listener sorting_messages(const Request& request, Listener warn) {
  return [&request, warn = std::move(warn)](const std::string& message) {
    if (!message.starts_with("note: ")) return warn(reworded(message, request.language));
    if (request.options.on_message && !is_routine(message))
      request.options.on_message(reworded(message, request.language));
  };
}

Failure current_failure(Language language) {
  static const std::regex place(
      R"(^(?!<data>|<inits |<at>|--monitor|--at|--response)[^\n]{1,1000}?:(\d{1,9}):\d{1,9}: error: )");
  try {
    throw;
  } catch (const InputError& error) {
    const std::string message = error.what();
    Failure failure{true, reworded(message, language)};
    if (std::smatch match; std::regex_search(message, match, place)) failure.line = std::stoi(match[1]);
    return failure;
  } catch (const Error& error) {
    return {false, reworded(error.what(), language)};
  } catch (const std::bad_alloc&) {
    return {false, "out of memory"};
  } catch (const std::exception& error) {
    return {false, std::string("a fault in manychain itself: ") + error.what()};
  }
}

}  // namespace manychain::bindings
