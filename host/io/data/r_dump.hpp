#pragma once

#include "host/text/arrays.hpp"
#include "manychain/model.hpp"

namespace manychain::data {

/// Reads assignments as R's `dump` writes them. A later assignment replaces an earlier one, as it would in R.
/// A `list(...)` from `dput` or WinBUGS, bare or as the only assignment, gives its members, and a note says in which
/// order their arrays were read. A data frame that the model uses is a matrix. A value of any other kind keeps its
/// fault for whoever uses it. Throws InputError if the file is no list of such values.
[[nodiscard]] Arrays read_r_dump(const text::SourcePtr& source, ArrayOrder order, const Usage& usage,
                                 std::vector<std::string>& notes);

}  // namespace manychain::data
