// Input text, places in it, and messages that point at them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace manychain::text {

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;

struct Source {
  std::string name;
  std::string text;  // lines end in '\n'
  /// The line ends before each block of the text, so that a place is found without reading all before it.
  std::vector<std::size_t> lines_before_block = {};
};
using SourcePtr = std::shared_ptr<const Source>;

/// Drops a byte-order mark and makes all line ends '\n'.
[[nodiscard]] SourcePtr make_source(std::string name, std::string text);

/// Throws InputError if the file cannot be read or is larger than kMaxFileBytes.
[[nodiscard]] SourcePtr read_source(const std::filesystem::path& path);
/// The same as it is, even if it is no text.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& path);

/// A stretch of a source, which must outlive it.
struct Span {
  const Source* source = nullptr;
  std::size_t offset = 0;
  std::size_t length = 0;

  [[nodiscard]] std::string_view text() const { return std::string_view(source->text).substr(offset, length); }
  [[nodiscard]] Span through(const Span& last) const { return {source, offset, last.offset + last.length - offset}; }
  [[nodiscard]] std::size_t line() const;
  /// "FILE:LINE"
  [[nodiscard]] std::string place() const;
};

struct Advice {
  std::string note = {};  // NOLINT(readability-redundant-string-init): lets callers name only one member
  std::string help = {};  // NOLINT(readability-redundant-string-init)
};

/// Throws InputError with the place, the message, the quoted line and the advice.
[[noreturn]] void fail(const Span& span, const std::string& message, const Advice& advice = {});

/// Throws InputError for a fault that has no place in a file.
[[noreturn]] void fail(const std::string& message, const Advice& advice = {});

[[nodiscard]] std::string warning(const Span& span, const std::string& message);

/// "did you mean `x`?" for the nearest candidate, or "" if none is near.
[[nodiscard]] std::string did_you_mean(std::string_view name, const std::vector<std::string_view>& candidates);

/// "1 element", "5 elements"
[[nodiscard]] std::string counted(std::size_t count, std::string_view one, std::string_view many = {});

/// The first few names, and how many more there are.
[[nodiscard]] std::string listed(const std::vector<std::string>& names);

}  // namespace manychain::text
