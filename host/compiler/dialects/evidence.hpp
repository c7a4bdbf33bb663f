// Where no dialect is stated, a model is read as JAGS reads it, but never in silence if it was meant otherwise.
#pragma once

#include <string>
#include <vector>

#include "host/compiler/bugs/syntax.hpp"

namespace manychain::dialects {

/// Throws InputError if the text shows a dialect that would read another model in it. Where it is only likely to, or
/// where only the form of its files shows the dialect, it adds a warning.
void check_reading(const bugs::Program& program, bool files_show_winbugs, std::vector<std::string>& warnings);

}  // namespace manychain::dialects
