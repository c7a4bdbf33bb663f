#pragma once

#include <string>
#include <vector>

#include "host/ir/program.hpp"

namespace manychain::codegen {

/// One source for both back ends, and the two buffers that hold its tables. See kernels::Launch.
struct Code {
  std::string source;
  std::vector<double> reals;
  std::vector<int> indices;
};

/// Prints each value once, right after the innermost binder that it depends on. No name or text from a model reaches
/// the source. Throws InputError if the tables are too large to index.
[[nodiscard]] Code generate(const ir::Program& program);

/// The same source with a warp for each chain.
[[nodiscard]] std::string for_teams(const std::string& source);

}  // namespace manychain::codegen
