#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/io/output/draws.hpp"
#include "manychain/output.hpp"

namespace manychain::output {

/// One value's draws, as [chain][draw]. All its chains are equally long.
struct Column {
  std::string name;
  std::vector<std::vector<double>> chains;
};

/// From a table, or from CODA files if the name ends in `index.txt`. Throws InputError for a fault in them.
/// `about` gets what the files say of their run.
[[nodiscard]] std::vector<Column> read_draws(const std::filesystem::path& file, About* about = nullptr);

/// `quantiles` are the probabilities of its chosen ones.
[[nodiscard]] DrawsSummary::Row summarise(const Column& column, const std::vector<double>& quantiles);

}  // namespace manychain::output
