// Files that appear whole or not at all. Failures are thrown as WriteError.
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <ostream>

#include "host/backend/files.hpp"
#include "manychain/errors.hpp"

namespace manychain::output {

class WriteError : public MachineError {
 public:
  WriteError(const std::filesystem::path& file, const std::string& cause)
      : MachineError("cannot write " + file.string() + ": " + cause) {}
};

/// Throws InputError unless a regular file could be written there.
void require_writable(const std::filesystem::path& file);

/// The folder that really holds a file, which may be a link.
[[nodiscard]] std::filesystem::path folder_of(const std::filesystem::path& file);

/// Removes what runs that were killed had staged for the file.
void remove_leftovers(const std::filesystem::path& file);

/// Files that belong together. None replaces an old one before all are complete.
class StagedFiles {
 public:
  /// Where to write what is to become `file`.
  [[nodiscard]] std::filesystem::path stage(const std::filesystem::path& file);
  void write(const std::filesystem::path& file, const std::function<void(std::ostream&)>& fill);
  void commit();

 private:
  struct Entry {
    explicit Entry(const std::filesystem::path& target);

    std::filesystem::path file;
    backend::TemporaryFolder folder;
  };

  std::list<Entry> entries_;
};

}  // namespace manychain::output
