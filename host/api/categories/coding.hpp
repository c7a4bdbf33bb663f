// Gives text its codes. Factors that index one extent share their levels, as the home and away teams of matches do.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/compiler/bugs/syntax.hpp"
#include "host/text/arrays.hpp"

namespace manychain::categories {

/// As `ModelFiles::levels`.
using StatedLevels = std::map<std::string, std::vector<std::string>>;

constexpr const char* kOnStating = "state the levels in their order with --levels";

/// Factors whose codes mean the same.
struct Group {
  std::vector<std::string> members;
  std::vector<std::string> levels;  // none if members that came with their own levels disagree
};

/// Throws InputError for what no data could make right.
void check_levels(const StatedLevels& stated, const data::Names& used);

/// Turns the text that the model uses into codes, and its calls of `nlevels` into data. Text that seems to be mistyped
/// numbers keeps its fault. Adds to `notes` which codes it gave. Throws InputError where a code could be misread.
[[nodiscard]] std::vector<Group> code_factors(bugs::Program& program, data::Arrays& data, const StatedLevels& stated,
                                              std::vector<std::string>& notes);

}  // namespace manychain::categories
