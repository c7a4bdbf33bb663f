#include "host/system/folders.hpp"

#include "host/system/paths.hpp"
#include "host/system/windows/win32.hpp"
#include "manychain/errors.hpp"

namespace manychain::system {

namespace fs = std::filesystem;

std::optional<fs::path> home_of(const std::string& user) {
  const std::optional<std::string> home = environment_variable("USERPROFILE");
  return home && user.empty() ? std::optional(path_from(*home)) : std::nullopt;
}

/// The user's profile is closed to other users.
fs::path open_private_cache(const std::string& name) {
  const std::optional<std::string> root = environment_variable("LOCALAPPDATA");
  if (!root) throw MachineError("LOCALAPPDATA is not set");
  fs::path folder = path_from(*root) / name;
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw MachineError("cannot create " + folder.string() + ": " + error.message());
  return folder;
}

fs::path temporary_root() {
  const std::wstring root = filled_by([](wchar_t* buffer, DWORD size) { return GetTempPathW(size, buffer); });
  if (!open_existing(root, 0)) throw MachineError("cannot use the temporary folder that TMP names, " + to_utf8(root));
  return root;
}

fs::path make_unique_folder(const fs::path& parent, const std::string& prefix) {
  fs::path folder = random_name(parent, prefix);
  if (CreateDirectoryW(folder.c_str(), nullptr) != 0) return folder;
  const std::string cause = cause_of(GetLastError());
  throw MachineError("cannot create a temporary folder in " + parent.string() + ": " + cause);
}

}  // namespace manychain::system
