#pragma once

#include <vector>

#include "host/compiler/bugs/syntax.hpp"

namespace manychain::bugs {

/// Parses a model in any dialect. Names are not looked up yet. Throws InputError at the first syntax error.
[[nodiscard]] Program parse_model(text::SourcePtr source, Dialect dialect = Dialect::kUnstated);

/// Parses a list such as `a, b[1, 2:3]`.
[[nodiscard]] std::vector<Expression> parse_variables(const text::Source& source);

/// For the compiler's own texts, in which backticks spell the names that a model cannot.
[[nodiscard]] Definitions parse_built_in_definitions(const text::Source& source);
[[nodiscard]] Expression parse_built_in_expression(const text::Source& source);

}  // namespace manychain::bugs
