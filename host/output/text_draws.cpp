// CSV and CODA.
#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "host/output/draws.hpp"

namespace manychain::output {
namespace {

/// The shortest digits that read back exactly, or R's words.
void append_number(std::string& line, double x) {
  if (std::isfinite(x)) {
    fmt::format_to(std::back_inserter(line), "{}", x);
  } else {
    line += std::isnan(x) ? "NaN" : x > 0 ? "Inf" : "-Inf";
  }
}

void write_about(std::ostream& stream, const Draws& draws, std::string_view prefix) {
  for (const auto& [key, value] : draws.about) stream << prefix << key << ": " << value << '\n';
}

}  // namespace

/// A name starts with a letter and holds no quote, so it needs only quotes around its commas.
void write_csv(StagedFiles& files, const std::filesystem::path& file, const Draws& draws) {
  files.write(file, [&](std::ostream& stream) {
    write_about(stream, draws, "# ");
    stream << fmt::format(".chain,.iteration,.draw,\"{}\"\n", fmt::join(draws.names, "\",\""));
    const std::int64_t each = draws.selection.draws;
    for (std::int64_t row = 0; row < each * draws.selection.chains && stream; ++row) {
      std::string line = fmt::format("{},{},{}", row / each + 1, row % each + 1, row + 1);
      for (std::size_t value = 0; value < draws.names.size(); ++value)
        append_number(line += ',', draws.at(row % each, static_cast<int>(row / each), value));
      stream << line << '\n';
    }
  });
}

void write_coda(StagedFiles& files, const std::filesystem::path& stem, const Draws& draws,
                const std::vector<Series>& series) {
  const auto count = [&](const Series& one) {
    return (draws.selection.draws - one.first + one.stride - 1) / one.stride;
  };
  for (int chain = 0; chain < draws.selection.chains; ++chain) {
    files.write(fmt::format("{}chain{}.txt", stem.string(), chain + 1), [&](std::ostream& stream) {
      for (const Series& one : series) {
        for (std::int64_t i = 0; i < count(one) && stream; ++i) {
          std::string line = fmt::format("{}  ", one.first_iteration + i * one.stride * draws.selection.thin);
          append_number(line, draws.at(one.first + i * one.stride, chain, one.value));
          stream << line << '\n';
        }
      }
    });
  }
  files.write(stem.string() + "index.txt", [&](std::ostream& stream) {
    std::int64_t lines = 0;
    for (const Series& one : series) {
      stream << fmt::format("{} {} {}\n", draws.names[one.value], lines + 1, lines + count(one));
      lines += count(one);
    }
  });
  // Readers of CODA take no comments.
  files.write(stem.string() + "about.txt", [&](std::ostream& stream) { write_about(stream, draws, ""); });
}

}  // namespace manychain::output
