// Enough of R's grammar to find the end of any value, without understanding it.
#pragma once

#include <optional>

#include "host/text/arrays.hpp"
#include "host/text/lexer.hpp"

namespace manychain::data {

/// Moves past one expression, such as a function, a formula or the `<environment>` of a dump. It ends at a line's end,
/// unless it stands in brackets. Returns those of the `used` names that name its own members, and not attributes, or
/// nothing if it is cut short, malformed, or assigns to another name.
[[nodiscard]] std::optional<Names> skip_expression(text::Lexer& tokens, bool in_brackets, const Names& used = {});

}  // namespace manychain::data
