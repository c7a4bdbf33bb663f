#include "host/backend/cache.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "host/backend/digest.hpp"
#include "host/backend/embedded_headers.hpp"
#include "host/backend/files.hpp"
#include "host/backend/machine.hpp"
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

// The XDG specification says to ignore a relative path.
fs::path user_cache_root() {
  if (const auto root = environment_variable("XDG_CACHE_HOME"); root && root->starts_with('/')) return *root;
  if (const auto home = environment_variable("HOME")) return fs::path(*home) / ".cache";
  throw MachineError("neither XDG_CACHE_HOME nor HOME is set");
}

std::optional<std::string> verified_binary(std::string_view entry) {
  if (entry.size() < kDigestLength) return std::nullopt;
  const std::string_view binary = entry.substr(0, entry.size() - kDigestLength);
  if (digest(binary) != entry.substr(binary.size())) return std::nullopt;
  return std::string(binary);
}

// Renaming is atomic, so other processes see a whole entry or none, and need no lock.
void store(const fs::path& file, const std::string& binary) {
  const TemporaryFolder staging(file.parent_path());
  write_file(staging.path() / "entry", binary + digest(binary));
  std::error_code error;
  fs::rename(staging.path() / "entry", file, error);
  if (error) throw MachineError(fmt::format("cannot write {}: {}", file.string(), error.message()));
}

}  // namespace

// Entries are code that gets run, so nobody else may be able to put one there.
fs::path open_cache_folder() {
  fs::path folder = user_cache_root() / "manychain";
  std::error_code reported_by_mkdir;
  fs::create_directories(folder.parent_path(), reported_by_mkdir);
  struct stat status {};
  if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) || stat(folder.c_str(), &status) != 0) {
    throw MachineError(fmt::format("cannot create {}: {}", folder.string(), std::generic_category().message(errno)));
  }
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw MachineError(fmt::format("other users can write to {}", folder.string()));
  }
  return folder;
}

std::vector<fs::path> cache_entries() {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(open_cache_folder())) {
    if (entry.path().extension() == ".kernel") entries.push_back(entry.path());
  }
  return entries;
}

Binary compile_through_cache(const std::string& source, const std::string& toolchain,
                             const std::function<std::string()>& compile, const Messages& messages) {
  const auto warn = [&](const std::string& text) {
    if (messages) messages("warning: " + text);
  };

  fs::path file;
  try {
    file = open_cache_folder() / (key_of(source, toolchain) + ".kernel");
  } catch (const MachineError& error) {
    warn(fmt::format("the kernel cache is not used: {}", error.what()));
    return {compile(), std::nullopt};
  }

  if (const std::optional<std::string> entry = read_file(file)) {
    if (std::optional<std::string> binary = verified_binary(*entry)) return {std::move(*binary), file};
    warn(fmt::format("the cached kernel {} is damaged, and is compiled again", file.string()));
  }

  std::string binary = compile();
  try {
    store(file, binary);
  } catch (const MachineError& error) {
    warn(fmt::format("the kernel cache is not used: {}", error.what()));
    return {std::move(binary), std::nullopt};
  }
  return {std::move(binary), file};
}

}  // namespace manychain::backend
