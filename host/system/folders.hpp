// The user's folders, and temporary ones. Failures are thrown as MachineError.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "host/system/process.hpp"

namespace manychain::system {

/// An empty name stands for this user.
[[nodiscard]] std::optional<std::filesystem::path> home_of(const std::string& user);

/// Makes the folder `name` among the user's caches, and refuses one that other users can write to.
[[nodiscard]] std::filesystem::path open_private_cache(const std::string& name);

[[nodiscard]] bool belongs_to_user(const std::filesystem::path& file);

[[nodiscard]] std::filesystem::path temporary_root();

constexpr const char* kTemporaryPrefix = "manychain-";

/// Only the user can enter it, but on Windows it has the permissions of its parent.
[[nodiscard]] std::filesystem::path make_unique_folder(const std::filesystem::path& parent, const std::string& prefix);

/// Such a folder, removed with its contents.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = temporary_root(),
                           const std::string& prefix = kTemporaryPrefix)
      : path_(make_unique_folder(parent, prefix)) {}
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    if (owner_ == process_id()) std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int owner_ = process_id();  // a fork of it leaves the folder alone
};

}  // namespace manychain::system
