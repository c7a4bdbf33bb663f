// From any dialect to the one language that the graph is built from.
#pragma once

#include "host/compiler/bugs/syntax.hpp"

namespace manychain::dialects {

/// Parses a model, and leaves it with no named argument, no alias that the catalog lacks and no censoring but by
/// `dinterval`. Throws InputError for a syntax error and for what is known and not supported.
[[nodiscard]] bugs::Program read_model(text::SourcePtr source, Dialect dialect);

}  // namespace manychain::dialects
