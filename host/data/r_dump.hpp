#pragma once

#include "host/data/arrays.hpp"

namespace manychain::data {

/// Reads assignments as R's `dump` writes them. A later assignment replaces an earlier one, as it would in R.
/// Throws InputError at the first thing that it does not understand.
[[nodiscard]] Arrays read_r_dump(const text::SourcePtr& source);

}  // namespace manychain::data
