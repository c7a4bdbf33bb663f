// CODA files: an index, a file for each chain, and one about the run, all named by a stem.
#pragma once

#include <functional>
#include <map>

#include "host/io/output/draws.hpp"

namespace manychain::output {

[[nodiscard]] std::filesystem::path index_file(const std::filesystem::path& stem);
[[nodiscard]] std::filesystem::path about_file(const std::filesystem::path& stem);
[[nodiscard]] std::filesystem::path chain_file(const std::filesystem::path& stem, int chain);

/// With the links to its folder followed.
[[nodiscard]] std::filesystem::path real_stem(const std::filesystem::path& stem);
/// Which chain has that very path under the stem, if any.
[[nodiscard]] std::optional<int> chain_number(const std::filesystem::path& stem, const std::filesystem::path& file);
/// Those that are there, by number.
[[nodiscard]] std::map<int, std::filesystem::path> chain_files(const std::filesystem::path& stem);

/// One value's draws, and the iterations that they are called.
struct Series {
  std::string name;
  std::int64_t draws = 0;
  std::int64_t first_iteration = 1;
  std::int64_t thin = 1;
  std::function<double(std::int64_t draw, int chain)> at;
};

/// Also removes the further chains of an earlier run, which every reader would take for a part of this one.
void write_coda(StagedFiles& files, const std::filesystem::path& stem, int chains, const std::vector<Series>& series,
                const About& about);

}  // namespace manychain::output
