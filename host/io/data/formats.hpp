// The way in for data and initial values, whatever their format.
#pragma once

#include "host/text/arrays.hpp"
#include "manychain/model.hpp"

namespace manychain::data {

/// Tells the format from the content. Adds to `notes` whatever it assumes. Only the values that the model uses have a
/// say in how others are read. A value that cannot be read keeps its fault; a damaged file throws InputError.
[[nodiscard]] Arrays read_arrays(const text::SourcePtr& source, ArrayOrder order, const Usage& usage,
                                 std::vector<std::string>& notes);

/// Whether `read_arrays` would take it for a table.
[[nodiscard]] bool is_table(const text::Source& source);

}  // namespace manychain::data
