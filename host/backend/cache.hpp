// The per-user cache of compiled kernels, in $XDG_CACHE_HOME/manychain or ~/.cache/manychain.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "host/backend/device.hpp"

namespace manychain::backend {

/// Both create the folder, and throw MachineError if it cannot be used.
[[nodiscard]] std::filesystem::path open_cache_folder();
[[nodiscard]] std::vector<std::filesystem::path> cache_entries();

struct Binary {
  std::string bytes;
  std::optional<std::filesystem::path> file;  // the cache's entry, which begins with those bytes
};

/// The result of `compile`, which is called only if the cache has no sound entry. `toolchain` must name all that the
/// result depends on besides the source and the embedded headers: compiler, flags and target. Trouble with the cache
/// is a warning, never an error.
[[nodiscard]] Binary compile_through_cache(const std::string& source, const std::string& toolchain,
                                           const std::function<std::string()>& compile, const Messages& messages);

}  // namespace manychain::backend
