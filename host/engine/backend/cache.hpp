// The per-user cache of compiled kernels.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "host/engine/backend/device.hpp"

namespace manychain::backend {

/// Both create the folder, and throw MachineError if it cannot be used.
[[nodiscard]] std::filesystem::path open_cache_folder();
[[nodiscard]] std::vector<std::filesystem::path> cache_entries();

struct Binary {
  std::string bytes;
  std::optional<std::filesystem::path> file;  // the cache's entry, which begins with those bytes
};

/// The entries that were used longest ago are removed to keep within this.
constexpr std::uintmax_t kCacheBytes = 256 << 20;
void prune_cache(std::uintmax_t most_bytes = kCacheBytes);

/// The place of one source in the cache. Trouble with the cache is a warning, never an error.
class CacheEntry {
 public:
  /// `toolchain` must name all that the binary depends on besides the source and the embedded headers: compiler, flags
  /// and target.
  CacheEntry(const std::string& source, const std::string& toolchain, Messages messages);

  /// Nothing unless it is there and sound.
  [[nodiscard]] std::optional<Binary> read() const;
  [[nodiscard]] Binary write(std::string bytes) const;

 private:
  void warn(const std::string& text) const;

  Messages messages_;
  std::optional<std::filesystem::path> file_;
};

}  // namespace manychain::backend
