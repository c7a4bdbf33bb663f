#include "host/io/output/coda.hpp"

#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <sstream>

#include "host/io/data/cells.hpp"
#include "host/system/paths.hpp"

namespace manychain::output {
namespace {

namespace fs = std::filesystem;

/// Whether its first line is an iteration and a value. A file that only has a chain's name is not ours to remove.
bool holds_a_chain(const fs::path& file) {
  std::ifstream stream(file);
  std::string line;
  std::getline(stream, line);
  std::istringstream words(line);
  std::int64_t iteration = 0;
  std::string value;
  return words >> iteration >> value && (data::is_number(value) || data::is_missing(value)) && !(words >> value);
}

}  // namespace

fs::path index_file(const fs::path& stem) { return stem.string() + "index.txt"; }
fs::path about_file(const fs::path& stem) { return stem.string() + "about.txt"; }
fs::path chain_file(const fs::path& stem, int chain) { return fmt::format("{}chain{}.txt", stem.string(), chain); }

fs::path real_stem(const fs::path& stem) try {
  return system::real_parent(index_file(stem)) / stem.filename();
} catch (const fs::filesystem_error&) {
  return stem;
}

std::optional<int> chain_number(const fs::path& stem, const fs::path& file) {
  const std::string prefix = system::comparable_name(stem.string() + "chain");
  const std::string name = system::comparable_name(file);
  if (!name.starts_with(prefix)) return std::nullopt;
  int chain = 0;
  std::from_chars(name.data() + prefix.size(), name.data() + name.size(), chain);
  return chain > 0 && system::comparable_name(chain_file(stem, chain)) == name ? std::optional(chain) : std::nullopt;
}

std::map<int, fs::path> chain_files(const fs::path& stem) {
  const fs::path real = real_stem(stem);
  std::map<int, fs::path> files;
  std::error_code unlisted;
  for (const fs::directory_entry& entry : fs::directory_iterator(index_file(real).parent_path(), unlisted)) {
    if (const std::optional<int> chain = chain_number(real, entry.path())) files[*chain] = chain_file(stem, *chain);
  }
  return files;
}

void write_coda(StagedFiles& files, const fs::path& stem, int chains, const std::vector<Series>& series,
                const About& about) {
  for (int chain = 0; chain < chains; ++chain) {
    files.write(chain_file(stem, chain + 1), [&](std::ostream& stream) {
      for (const Series& one : series) {
        for (std::int64_t i = 0; i < one.draws && stream; ++i) {
          std::string line = fmt::format("{}  ", one.first_iteration + i * one.thin);
          append_number(line, one.at(i, chain));
          stream << line << '\n';
        }
      }
    });
  }
  files.write(index_file(stem), [&](std::ostream& stream) {
    std::int64_t lines = 0;
    for (const Series& one : series) {
      stream << fmt::format("{} {} {}\n", one.name, lines + 1, lines + one.draws);
      lines += one.draws;
    }
  });
  // Readers of CODA take no comments.
  files.write(about_file(stem), [&](std::ostream& stream) { write_about(stream, about, ""); });
  for (const auto& [chain, file] : chain_files(stem)) {
    if (chain > chains && holds_a_chain(file)) files.remove(file);
  }
}

}  // namespace manychain::output
