// Files that appear whole or not at all. Failures are thrown as MachineError.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <ostream>
#include <vector>

#include "host/engine/backend/files.hpp"
#include "manychain/errors.hpp"

namespace manychain::output {

[[nodiscard]] inline MachineError write_error(const std::filesystem::path& file, const std::string& cause) {
  return MachineError("cannot write " + file.string() + ": " + cause);
}

/// Throws InputError unless a regular file could be written there.
void require_writable(const std::filesystem::path& file);

/// The real path of what writing there would make, with every link followed, even one that leads to nothing yet.
[[nodiscard]] std::filesystem::path target_of(const std::filesystem::path& file);

/// Whether it stands for a descriptor, as /dev/stdout and /dev/fd/3 do.
[[nodiscard]] bool names_open_file(const std::filesystem::path& file);

/// The folder that really holds a file, which may be a link.
[[nodiscard]] std::filesystem::path folder_of(const std::filesystem::path& file);

/// Removes what runs that were killed had staged for the file.
void remove_leftovers(const std::filesystem::path& file);

/// Files that belong together. None replaces an old one before all are complete, and each gets the old one's
/// permissions.
class StagedFiles {
 public:
  /// Where to write what is to become `file`.
  [[nodiscard]] std::filesystem::path stage(const std::filesystem::path& file);
  void write(const std::filesystem::path& file, const std::function<void(std::ostream&)>& fill);
  /// At the commit.
  void remove(const std::filesystem::path& file) { obsolete_.push_back(file); }
  void commit();

 private:
  struct Entry {
    explicit Entry(const std::filesystem::path& target);

    void pass_on_permissions() const;

    std::filesystem::path file;
    backend::TemporaryFolder folder;
    std::optional<struct stat> old;
    std::string old_acl;
  };

  std::list<Entry> entries_;
  std::vector<std::filesystem::path> obsolete_;
};

}  // namespace manychain::output
