// The files that a command reads and writes, so that it writes over none of them.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "host/system/paths.hpp"

namespace manychain::output {

/// Two paths are one file if they lead to it by any symbolic or hard link. Claim the inputs first.
class Claims {
 public:
  void read(const std::filesystem::path& file);

  /// Throws InputError if the file cannot be written, is claimed already, or takes this process's own output.
  void write(const std::filesystem::path& file);

  /// Likewise for all CODA files under the stem, with any number of chains.
  void write_coda(const std::filesystem::path& stem);

  /// The two parts of `write` that compare files, for outputs so many that trying each would be slow.
  [[nodiscard]] bool is_input(const std::filesystem::path& file) const;
  /// False if it is an output already.
  [[nodiscard]] bool add_output(const std::filesystem::path& file);

 private:
  std::set<system::FileId> inputs_;
  std::set<system::FileId> old_outputs_;
  std::map<std::string, std::filesystem::path> new_outputs_;  // their real paths, by comparable name
  std::vector<std::filesystem::path> stems_;                  // in their real folders
};

}  // namespace manychain::output
