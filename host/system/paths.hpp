// Which file a path means. A path's `string()` is UTF-8 on Windows, and the bytes of the name elsewhere.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace manychain::system {

/// For a name that was read from a file. On Windows, text that is not UTF-8 is taken to be in the system's code page.
[[nodiscard]] std::filesystem::path path_from(std::string_view text);

/// Whether the name of a file should not hold that character.
[[nodiscard]] bool is_reserved_in_names(char character);

/// The folder that has the name, from the root and with every link followed. Throws filesystem_error.
[[nodiscard]] std::filesystem::path real_parent(const std::filesystem::path& file);

/// The real path of what writing there would make, even through a link to nothing yet. Throws filesystem_error.
[[nodiscard]] std::filesystem::path target_of(const std::filesystem::path& file);

/// The same text for all spellings of a real path that its file system takes for one, as where it ignores case.
[[nodiscard]] std::string comparable_name(const std::filesystem::path& real);

/// A device and a file on it. All links to a file give the same.
using FileId = std::pair<std::uint64_t, std::uint64_t>;
/// Nothing if there is no such file.
[[nodiscard]] std::optional<FileId> id_of(const std::filesystem::path& file);

/// Whether this process prints to it, or it stands for a descriptor, as /dev/fd/3 does.
[[nodiscard]] bool is_own_stream(const std::filesystem::path& file);

}  // namespace manychain::system
