#include "host/engine/backend/cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "host/engine/backend/digest.hpp"
#include "host/engine/backend/embedded_headers.hpp"
#include "host/engine/backend/files.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

namespace fs = std::filesystem;

// An entry is the binary, then its digest. With the digest last, the loader can map the entry as it is.
constexpr std::string_view kFormat = "manychain kernel cache 1";

std::string key_of(const std::string& source, const std::string& toolchain) {
  std::string parts = digest(kFormat) + digest(source) + digest(toolchain);
  for (const EmbeddedHeader& header : embedded_headers()) parts += digest(header.name) + digest(header.text);
  return digest(parts);
}

std::optional<std::string> verified_binary(std::string_view entry) {
  if (entry.size() < kDigestLength) return std::nullopt;
  const std::string_view binary = entry.substr(0, entry.size() - kDigestLength);
  if (digest(binary) != entry.substr(binary.size())) return std::nullopt;
  return std::string(binary);
}

// Renaming is atomic, so other processes see a whole entry or none, and need no lock.
void store(const fs::path& file, const std::string& binary) {
  const system::TemporaryFolder staging(file.parent_path());
  write_file(staging.path() / "entry", binary + digest(binary));
  std::error_code error;
  fs::rename(staging.path() / "entry", file, error);
  if (error) throw MachineError(fmt::format("cannot write {}: {}", file.string(), error.message()));
}

}  // namespace

// Entries are code that gets run, so nobody else may be able to put one there.
fs::path open_cache_folder() { return system::open_private_cache("manychain"); }

std::vector<fs::path> cache_entries() {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(open_cache_folder())) {
    if (entry.path().extension() == ".kernel") entries.push_back(entry.path());
  }
  return entries;
}

// Other processes may remove any entry at any time.
void prune_cache(std::uintmax_t most_bytes) {
  std::error_code gone;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::path& file : cache_entries()) entries.emplace_back(fs::last_write_time(file, gone), file);
  std::ranges::sort(entries, std::greater{});
  std::uintmax_t bytes = 0;
  for (const auto& [time, file] : entries) {
    const std::uintmax_t size = fs::file_size(file, gone);
    if (!gone && (bytes += size) > most_bytes) fs::remove(file, gone);
  }
}

CacheEntry::CacheEntry(const std::string& source, const std::string& toolchain, Messages messages)
    : messages_(std::move(messages)) {
  try {
    file_ = open_cache_folder() / (key_of(source, toolchain) + ".kernel");
  } catch (const MachineError& error) {
    warn(fmt::format("the kernel cache is not used: {}", error.what()));
  }
}

void CacheEntry::warn(const std::string& text) const {
  if (messages_) messages_("warning: " + text);
}

std::optional<Binary> CacheEntry::read() const {
  const std::optional<std::string> entry = file_ ? read_file(*file_) : std::nullopt;
  if (!entry || !file_) return std::nullopt;
  std::optional<std::string> binary = verified_binary(*entry);
  if (!binary) {
    warn(fmt::format("the cached kernel {} is damaged, and is compiled again", file_->string()));
    return std::nullopt;
  }
  std::error_code ignored;
  fs::last_write_time(*file_, fs::file_time_type::clock::now(), ignored);
  return Binary{std::move(*binary), file_};
}

Binary CacheEntry::write(std::string bytes) const {
  if (!file_) return {std::move(bytes), std::nullopt};
  try {
    store(*file_, bytes);
    prune_cache();
  } catch (const std::runtime_error& error) {
    warn(fmt::format("the kernel cache is not used: {}", error.what()));
    return {std::move(bytes), std::nullopt};
  }
  return {std::move(bytes), file_};
}

}  // namespace manychain::backend
