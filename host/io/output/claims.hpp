// The files that a command reads and writes, so that it writes over none of them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace manychain::output {

/// Two paths are one file if they lead to it by any symbolic or hard link. Claim the inputs first.
class Claims {
 public:
  void read(const std::filesystem::path& file);

  /// Throws InputError if the file cannot be written, is claimed already, or takes this process's own output.
  void write(const std::filesystem::path& file);

  /// Likewise for all CODA files under the stem, with any number of chains.
  void write_coda(const std::filesystem::path& stem);

 private:
  std::vector<std::filesystem::path> files_;  // with their links followed
  std::vector<std::filesystem::path> stems_;  // in their real folders
};

}  // namespace manychain::output
