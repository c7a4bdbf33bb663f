// Files that appear whole or not at all. Failures are thrown as MachineError.
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <ostream>
#include <vector>

#include "host/system/replacement.hpp"
#include "manychain/errors.hpp"

namespace manychain::output {

[[nodiscard]] inline MachineError write_error(const std::filesystem::path& file, const std::string& cause) {
  return MachineError("cannot write " + file.string() + ": " + cause);
}

/// Calls `step`, and turns the bare cause of its failure into that error.
template <class Step>
auto writing(const std::filesystem::path& file, const Step& step) {
  try {
    return step();
  } catch (const std::runtime_error& error) {
    throw write_error(file, error.what());
  }
}

/// Throws InputError unless a regular file could be written there.
void require_writable(const std::filesystem::path& file);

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
  std::list<system::Replacement> replacements_;
  std::vector<std::filesystem::path> obsolete_;
};

}  // namespace manychain::output
