#pragma once

#include "host/data/arrays.hpp"
#include "manychain/model.hpp"

namespace manychain::data {

/// Reads assignments as R's `dump` writes them. A later assignment replaces an earlier one, as it would in R.
/// A `list(...)` from `dput` or WinBUGS, bare or as the only assignment, gives its members, and a note says in which
/// order their arrays were read. Throws InputError at the first thing that it does not understand.
[[nodiscard]] Arrays read_r_dump(const text::SourcePtr& source, ArrayOrder order, std::vector<std::string>& notes);

}  // namespace manychain::data
