#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace manychain::output {

/// One value's draws, as [chain][draw]. All its chains are equally long.
struct Column {
  std::string name;
  std::vector<std::vector<double>> chains;
};

/// From a table, or from CODA files if the name ends in `index.txt`. Throws InputError for a fault in them.
[[nodiscard]] std::vector<Column> read_draws(const std::filesystem::path& file);

}  // namespace manychain::output
