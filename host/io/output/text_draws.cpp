// CSV, and what it shares with CODA.
#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "host/io/output/draws.hpp"

namespace manychain::output {

void append_number(std::string& line, double x) {
  if (std::isfinite(x)) {
    fmt::format_to(std::back_inserter(line), "{}", x);
  } else {
    line += std::isnan(x) ? "NaN" : x > 0 ? "Inf" : "-Inf";
  }
}

void write_about(std::ostream& stream, const About& about, std::string_view prefix) {
  for (const auto& [key, value] : about) stream << prefix << key << ": " << value << '\n';
}

/// A name starts with a letter and holds no quote, so it needs only quotes around its commas.
void write_csv(StagedFiles& files, const std::filesystem::path& file, const Draws& draws) {
  files.write(file, [&](std::ostream& stream) {
    write_about(stream, draws.about, "# ");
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

}  // namespace manychain::output
