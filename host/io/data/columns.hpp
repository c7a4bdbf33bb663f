#pragma once

#include "host/text/arrays.hpp"

namespace manychain::data {

/// One vector for each named column of a table. Columns named `x[,1]`, `x[,2]`, ..., as in WinBUGS, make one array.
/// A column that is not all numbers keeps its fault for whoever uses it. Throws InputError if the file is no table.
[[nodiscard]] Arrays read_columns(const text::SourcePtr& source, const Usage& usage, std::vector<std::string>& notes);

}  // namespace manychain::data
