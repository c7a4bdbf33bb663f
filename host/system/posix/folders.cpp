#include "host/system/folders.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "host/system/posix/extensions.hpp"

namespace manychain::system {
namespace {

namespace fs = std::filesystem;

// The XDG specification says to ignore a relative path.
fs::path cache_root() {
  if (const auto root = environment_variable("XDG_CACHE_HOME"); root && root->starts_with('/')) return *root;
  if (const auto home = environment_variable("HOME")) return caches_in(*home);
  throw MachineError("neither XDG_CACHE_HOME nor HOME is set");
}

}  // namespace

std::optional<fs::path> home_of(const std::string& user) {
  if (const std::optional<std::string> home = environment_variable("HOME"); home && user.empty()) return *home;
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> room(1 << 14);
  if (user.empty()) {
    getpwuid_r(getuid(), &entry, room.data(), room.size(), &found);
  } else {
    getpwnam_r(user.c_str(), &entry, room.data(), room.size(), &found);
  }
  return found == nullptr ? std::nullopt : std::optional<fs::path>(found->pw_dir);
}

fs::path open_private_cache(const std::string& name) {
  fs::path folder = cache_root() / name;
  std::error_code reported_by_mkdir;
  fs::create_directories(folder.parent_path(), reported_by_mkdir);
  struct stat status {};
  if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) || stat(folder.c_str(), &status) != 0) {
    const std::string cause = cause_of(errno);
    throw MachineError("cannot create " + folder.string() + ": " + cause);
  }
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    throw MachineError("other users can write to " + folder.string());
  return folder;
}

bool belongs_to_user(const fs::path& file) {
  struct stat status {};
  return lstat(file.c_str(), &status) == 0 && status.st_uid == geteuid();
}

fs::path temporary_root() {
  std::error_code error;
  fs::path root = fs::temp_directory_path(error);
  if (error) throw MachineError("cannot use the temporary folder that TMPDIR names: " + error.message());
  return root;
}

fs::path make_unique_folder(const fs::path& parent, const std::string& prefix) {
  std::string name = parent / (prefix + "XXXXXX");
  if (mkdtemp(name.data()) != nullptr) return name;
  const std::string cause = cause_of(errno);
  throw MachineError("cannot create a temporary folder in " + parent.string() + ": " + cause);
}

}  // namespace manychain::system
