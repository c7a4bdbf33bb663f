#include "host/text/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <numeric>
#include <system_error>
#include <utility>

#include "host/system/file.hpp"
#include "manychain/errors.hpp"

namespace manychain::text {
namespace {

constexpr std::size_t kBlockBytes = 1024;

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

std::size_t count_characters(std::string_view utf8) { return std::ranges::count_if(utf8, starts_character); }

std::size_t line_start(const Span& span) {
  return span.offset == 0 ? 0 : span.source->text.rfind('\n', span.offset - 1) + 1;
}

std::string heading(const Span& span, std::string_view severity, const std::string& message) {
  const std::size_t start = line_start(span);
  const std::size_t column = count_characters(std::string_view(span.source->text).substr(start, span.offset - start));
  return fmt::format("{}:{}: {}: {}", span.place(), column + 1, severity, message);
}

/// The line with a mark under the span. A data file may be one huge line, so only a window of it is shown.
std::string quote(const Span& span) {
  constexpr std::size_t kReach = 80;
  const std::string_view text = span.source->text;
  std::size_t start = std::max(line_start(span), span.offset - std::min(span.offset, kReach));
  std::size_t end = std::min({text.find('\n', span.offset), text.size(), span.offset + kReach});
  while (start < span.offset && !starts_character(text[start])) ++start;
  while (end > span.offset && end < text.size() && !starts_character(text[end])) --end;
  std::string line(text.substr(start, end - start));
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  const std::size_t indent = count_characters(text.substr(start, span.offset - start));
  const std::size_t marked = count_characters(text.substr(span.offset, std::min(span.length, end - span.offset)));
  return fmt::format("\n{:5} | {}\n      | {}^{}", span.line(), line, std::string(indent, ' '),
                     std::string(std::max<std::size_t>(marked, 1) - 1, '~'));
}

std::string closing(const Advice& advice) {
  return (advice.note.empty() ? "" : "\nnote: " + advice.note) + (advice.help.empty() ? "" : "\nhelp: " + advice.help);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char from : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(from) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      const std::size_t best = std::min({diagonal + (same ? 0 : 1), row[j] + 1, row[j - 1] + 1});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

SourcePtr make_source(std::string name, std::string text) {
  if (text.find('\0') != std::string::npos) {
    throw InputError(fmt::format(
        "{}: error: the file has NUL bytes, so it is not UTF-8 text\n"
        "help: save it as UTF-8, a workbook as \"CSV UTF-8\" and R's objects with dump(); unpack an archive",
        name));
  }
  std::size_t kept = 0;
  for (std::size_t i = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  std::vector<std::size_t> lines{0};
  for (std::size_t end = kBlockBytes; end <= text.size(); end += kBlockBytes)
    lines.push_back(lines.back() +
                    std::ranges::count(std::string_view(text).substr(end - kBlockBytes, kBlockBytes), '\n'));
  return std::make_shared<const Source>(Source{std::move(name), std::move(text), std::move(lines)});
}

std::string read_bytes(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("{}: error: cannot read the file: {}", path.string(), cause));
  };
  const std::string too_large = fmt::format("it is larger than the limit of {} MiB", kMaxFileBytes >> 20);
  std::error_code no_size;  // a pipe has none
  if (std::filesystem::file_size(path, no_size) > kMaxFileBytes && !no_size) refuse(too_large);

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(system::open_to_read(path), std::fclose);
  if (!file) refuse(std::generic_category().message(errno));
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    text.append(chunk.data(), size);
    if (text.size() > kMaxFileBytes) refuse(too_large);
  }
  if (std::ferror(file.get()) != 0) refuse(std::generic_category().message(errno));
  return text;
}

SourcePtr read_source(const std::filesystem::path& path) { return make_source(path.string(), read_bytes(path)); }

std::size_t Span::line() const {
  const std::vector<std::size_t>& before = source->lines_before_block;
  const std::size_t block = offset / kBlockBytes < before.size() ? offset / kBlockBytes : 0;
  const std::string_view rest = std::string_view(source->text).substr(0, offset).substr(block * kBlockBytes);
  return 1 + (block > 0 ? before[block] : 0) + std::ranges::count(rest, '\n');
}

std::string Span::place() const { return fmt::format("{}:{}", source->name, line()); }

void fail(const Span& span, const std::string& message, const Advice& advice) {
  throw InputError(heading(span, "error", message) + quote(span) + closing(advice));
}

void fail(const std::string& message, const Advice& advice) { throw InputError("error: " + message + closing(advice)); }

std::string warning(const Span& span, const std::string& message) { return heading(span, "warning", message); }

std::string did_you_mean(std::string_view name, const std::vector<std::string_view>& candidates) {
  constexpr std::size_t kLongestName = 64;
  if (name.size() > kLongestName) return "";
  std::string_view nearest;
  std::size_t limit = 1 + (name.size() + 1) / 3;
  for (const std::string_view candidate : candidates) {
    const std::size_t distance = candidate == name ? limit : edit_distance(name, candidate.substr(0, 2 * kLongestName));
    if (distance < limit) {
      limit = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : fmt::format("did you mean `{}`?", nearest);
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::ptrdiff_t kShown = 6;
  const std::ptrdiff_t shown = std::min(std::ssize(names), kShown);
  const std::string text = fmt::format("{}", fmt::join(names.begin(), names.begin() + shown, ", "));
  return shown == std::ssize(names) ? text : fmt::format("{} and {} more", text, std::ssize(names) - shown);
}

}  // namespace manychain::text
