// Putting a new file in the place of an old one, whole or not at all. Failures are thrown as MachineError.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "host/system/folders.hpp"

namespace manychain::system {

/// What is wrong with the file that is there, if anything. Throws filesystem_error.
[[nodiscard]] std::optional<std::string> why_not_replaceable(const std::filesystem::path& file);

/// A file that is written in a folder beside its target. It gets the permissions that the target has at the start.
class Replacement {
 public:
  /// `target` is a real path, and `prefix` begins the folder's name.
  Replacement(std::filesystem::path target, const std::string& prefix);

  [[nodiscard]] const std::filesystem::path& target() const { return target_; }
  /// Where to write.
  [[nodiscard]] std::filesystem::path staged() const { return folder_.path() / "file"; }

  /// Does all that is likely to fail, once the file is written and closed. It is flushed, or else a power cut could
  /// leave the name on a file that has no contents yet.
  void prepare() const;
  void commit() const;

 private:
  struct Permissions;

  std::filesystem::path target_;
  TemporaryFolder folder_;
  std::shared_ptr<const Permissions> old_;  // null if there are none to pass on
};

}  // namespace manychain::system
