#pragma once

#include <vector>

#include "host/compiler/bugs/syntax.hpp"

namespace manychain::bugs {

/// Parses a model in the JAGS dialect. Names are not looked up yet. Throws InputError at the first syntax error.
[[nodiscard]] Program parse_model(text::SourcePtr source);

/// Parses a list such as `a, b[1, 2:3]`.
[[nodiscard]] std::vector<Expression> parse_variables(const text::Source& source);

}  // namespace manychain::bugs
