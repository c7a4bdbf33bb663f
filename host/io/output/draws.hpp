// Saved draws, and their formats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "host/engine/run/recorder.hpp"
#include "host/io/output/staged.hpp"

namespace manychain::output {

constexpr int kDrawsFormat = 1;

/// The version, seed and settings.
using About = std::vector<std::pair<std::string, std::string>>;

struct Draws {
  std::vector<std::string> names;
  run::Selection selection;
  std::span<const double> numbers;  // [draw][chain][value], perhaps with more values than names
  About about;

  [[nodiscard]] double at(std::int64_t draw, int chain, std::size_t value) const {
    return numbers[(draw * selection.chains + chain) * selection.values + value];
  }
};

/// Whether some of the values that mix worst in the summary are near to failing the checks of other tools, or fail
/// them.
[[nodiscard]] bool falls_short(const Draws& draws, const Summary& summary);

void write_csv(StagedFiles& files, const std::filesystem::path& file, const Draws& draws);

/// The shortest digits that read back exactly, or R's words.
void append_number(std::string& line, double x);
void write_about(std::ostream& stream, const About& about, std::string_view prefix);

/// What keeps this machine from writing NetCDF, if anything. The library is opened on first use.
[[nodiscard]] std::optional<std::string> why_no_netcdf();
void write_netcdf(StagedFiles& files, const std::filesystem::path& file, const Draws& draws);

}  // namespace manychain::output
