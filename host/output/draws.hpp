// Saved draws, and their formats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "host/output/staged.hpp"
#include "host/run/recorder.hpp"

namespace manychain::output {

constexpr int kDrawsFormat = 1;

struct Draws {
  std::vector<std::string> names;
  run::Selection selection;
  std::span<const double> numbers;                         // [draw][chain][value]
  std::vector<std::pair<std::string, std::string>> about;  // the version, seed and settings

  [[nodiscard]] double at(std::int64_t draw, int chain, std::size_t value) const {
    return numbers[(draw * selection.chains + chain) * names.size() + value];
  }
};

void write_csv(StagedFiles& files, const std::filesystem::path& file, const Draws& draws);

/// Some of one value's draws, and the iterations that they are called.
struct Series {
  std::size_t value = 0;
  std::int64_t first = 0;
  std::int64_t stride = 1;
  std::int64_t first_iteration = 1;
};
void write_coda(StagedFiles& files, const std::filesystem::path& stem, const Draws& draws,
                const std::vector<Series>& series);

/// What keeps this machine from writing NetCDF, if anything. The library is opened on first use.
[[nodiscard]] std::optional<std::string> why_no_netcdf();
void write_netcdf(StagedFiles& files, const std::filesystem::path& file, const Draws& draws);

}  // namespace manychain::output
